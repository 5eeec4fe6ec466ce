"""Cut a text that is too long for the encoder into passages that it reads whole."""

import re
from bisect import bisect_right
from typing import NamedTuple

import xxhash

MOST_PASSAGES = 400
# In bytes of UTF-8, which follow a model's tokens more closely than characters do.
WHOLE_UP_TO = 1000
_SHORTEST, LONGEST = 400, 800
_WIDE_GAP = re.compile(r"\s{3,}")
_BREAKS = [re.compile(gap) for gap in (r"\n\n", r"[.!?]\s+|[。！？]\s*", r"\n\s*", r"\s+")]


class Passage(NamedTuple):
    start: int
    """An offset in the text."""
    text: str


def later_passages(text: str) -> list[Passage]:
    """All but the first, which the page's own vector covers. Of too many, an even spread."""
    places, shifts = [0], [0]

    def narrowed(gap: re.Match[str]) -> str:
        shifts.append(shifts[-1] + len(gap[0]) - 2)
        places.append(gap.end() - shifts[-1])
        return "\n\n" if gap[0].count("\n") != 1 else " \n"

    narrow = _WIDE_GAP.sub(narrowed, text).rstrip()  # boilerplate leaves wide gaps
    if (size := len(narrow.encode())) <= WHOLE_UP_TO:
        return []
    shortest, longest = (limit * len(narrow) // size for limit in (_SHORTEST, LONGEST))
    cuts = [0]
    while len(narrow) - cuts[-1] > longest:
        last = min(cuts[-1] + longest, len(narrow) - shortest // 2)
        cuts.append(_cut(narrow, cuts[-1] + shortest, last))
    spans = list(zip(cuts[1:], [*cuts[2:], len(narrow)], strict=True))
    if len(spans) > MOST_PASSAGES:
        spans = [spans[n * (len(spans) - 1) // (MOST_PASSAGES - 1)] for n in range(MOST_PASSAGES)]
    return [
        Passage(start + shifts[bisect_right(places, start) - 1], narrow[start:end].rstrip())
        for start, end in spans
    ]


def _cut(text: str, first: int, last: int) -> int:
    """The widest break. Among equals the words after it decide, and not its place, so that an edit
    moves only the cuts near it."""
    for pattern in _BREAKS:
        if ends := [gap.end() for gap in pattern.finditer(text, first, last)]:
            return min(ends, key=lambda end: xxhash.xxh32_intdigest(text[end : end + 24].encode()))
    return last
