"""Where a link's words stand in a page's text."""

import re
import unicodedata
from collections.abc import Iterator

from linkwise.readers.pages.rewriting import Span

_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u2e80-\ua4cf\uac00-\ud7af\uf900-\ufaff]")
# As in `kiln-dried`, `kiln.py` or `src/kiln`, where the word is part of something else.
_JOINERS = "-./_@"


def occurrences(text: str, words: str) -> list[Span]:
    """The best first: standing free, in the same case, and early."""
    found = [match.span() for match in _pattern(words).finditer(text)]
    whole = [(start, end) for start, end in found if _is_edge(text, start) and _is_edge(text, end)]
    return sorted(whole, key=lambda span: (_is_joined(text, *span), text[slice(*span)] != words))


def standing_at(text: str, words: str, start: int) -> Span | None:
    match = _pattern(words).match(text, start)
    return match.span() if match else None


def mentions(text: str, names: list[str]) -> Iterator[Span]:
    """The places where one of a target's names stands free, for a link that has no anchor."""
    for name in names:
        yield from (span for span in sorted(occurrences(text, name)) if not _is_joined(text, *span))


def _pattern(words: str) -> re.Pattern[str]:
    forms = dict.fromkeys(unicodedata.normalize(form, words) for form in ("NFC", "NFD"))
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    return re.compile(pattern or "(?!)", re.IGNORECASE)


def _is_edge(text: str, position: int) -> bool:
    pair = text[max(position - 1, 0) : position + 1]
    if len(pair) < 2 or position == 0:
        return True
    if unicodedata.category(pair[1])[0] == "M":
        return False
    is_word = all(unicodedata.category(character)[0] in "LMN" for character in pair)
    return not is_word or bool(_UNSPACED.search(pair))


def _is_joined(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 2, 0) : start][::-1], text[end : end + 2]
    return any(
        len(side) == 2 and side[0] in _JOINERS and side[1].isalnum() for side in (before, after)
    )
