"""Which language and version of a site each page belongs to."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from linkwise.readers.sites.site import Site

_PLAIN = "ar|bg|bn|da|de|el|en|es|fa|fi|fr|he|hi|hu|ja|jp|ko|nl|pl|pt|ro|ru|sv|th|tr|uk|vi|zh|cn"
# These are also words and abbreviations, so they count only beside another language.
_DOUBTFUL = "ca|cs|et|eu|hr|id|it|lt|lv|ms|nb|no|sk|sl|sr|ta"
_REGION = r"(?:[-_](?:[a-z]{2}|hans|hant|latn))"
_LANGUAGE = re.compile(rf"(?P<plain>(?:{_PLAIN}){_REGION}?)|(?:{_DOUBTFUL}){_REGION}?", re.I)
_VERSION = re.compile(
    r"(?:v|version[-_]?v?)\d+(?:[._][\dx]+)*|\d+(?:\.[\dx]+)+|latest|next|stable|current|dev", re.I
)
_TAGGED = re.compile(r"[^/]+?[._-]([A-Za-z]{2}(?:[-_][A-Za-z]{2,4})?)\.\w+")


def editions(site: Site, ids: Collection[str]) -> dict[str, str]:
    """By id: a name that the pages of one language and version share."""
    known, siblings = set(ids), defaultdict[tuple[str, str], set[str]](set)
    marks = {id: list(_marks(id)) for id in ids}
    for id, found in marks.items():
        for kind, above, name, without in found:
            siblings[kind, above].add(name)
            # A twin that lacks the mark belongs to the default edition. Any folder has an index.
            if without in known and not re.fullmatch(
                r"(?i)_?index\.\w+|readme\.\w+", id[len(above) + len(name) + 1 :]
            ):
                siblings[kind, above].add("")

    def edition(id: str) -> str:
        stated = site.edition(id)
        names = (
            name.lower()
            for kind, above, name, _ in marks[id]
            if (stated is None or kind == "version")
            and (len(siblings[kind, above]) > 1 or (kind == "language" and _is_plain(name)))
        )
        return "/".join([stated or "", *names])

    return {id: edition(id) for id in ids}


def _marks(id: str) -> Iterator[tuple[str, str, str, str]]:
    """Each folder or tag that may name an edition: its kind, place and name, and the id less it."""
    *folders, file = id.split("/")
    for at, name in enumerate(folders):
        kind = "language" if _LANGUAGE.fullmatch(name) else _VERSION.fullmatch(name) and "version"
        if kind:
            above = "".join(f"{folder}/" for folder in folders[:at])
            yield kind, above, name, above + id[len(above) + len(name) + 1 :]
    if (tag := _TAGGED.fullmatch(file)) and _LANGUAGE.fullmatch(tag[1]):
        stem = id[: len(id) - len(file) + tag.start(1) - 1]
        is_dotted = file[tag.start(1) - 1] == "."
        yield "language" if is_dotted else "tag", stem, tag[1], stem + file[tag.end(1) :]


def _is_plain(name: str) -> bool:
    return bool((match := _LANGUAGE.fullmatch(name)) and match["plain"])
