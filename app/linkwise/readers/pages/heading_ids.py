"""The ids that generators give to headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

_NOT_IN_ID = re.compile(r"[^\w\s-]")


def github_slug(title: str) -> str:
    """Keeps combining marks, which `\\w` does not match, and without which Hindi has no vowels."""
    kept = _NOT_IN_ID.sub(lambda m: m[0] * (unicodedata.category(m[0])[0] == "M"), title.lower())
    return re.sub(r"\s", "-", kept)


def with_dashes(words: str) -> str:
    return re.sub("---?", "–", words)


class HeadingIds(NamedTuple):
    """How one generator makes ids of headings."""

    slug: Callable[[str], str] = github_slug
    joiner: str = "-"
    """What stands before the number of a repeated id."""
    counts_all: bool = False
    """Whether repeated ids become `id1`, `id2` and so on, as in docutils."""

    typeset: Callable[[str], str] = str
    """What the site makes of a heading's words, outside code, before it makes the id."""
    sees_pictures: bool = False
    """Whether a picture's description counts among them."""

    def numbering(self, taken: Iterable[str]) -> Callable[[str], str]:
        """From each title of a page in turn to its id."""
        used, counts = {"", *taken}, Counter[str]()

        def next_id(title: str) -> str:
            id = stem = self.slug(title)
            stem, joiner = ("id", "") if self.counts_all else (stem, self.joiner)
            while id in used:
                counts[stem] += 1
                id = f"{stem}{joiner}{counts[stem]}"
            used.add(id)
            return id

        return next_id
