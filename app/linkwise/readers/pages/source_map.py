"""From a page's text and links back to the characters that its author wrote.

It is the one account of where a link may go: an import stores it for the suggestions, and the
writer of links asks it again.
"""

import html
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, chain, islice

from linkwise.readers.pages.fragile import fragile_in_source, fragile_in_text
from linkwise.readers.pages.page import Page
from linkwise.readers.pages.rewriting import Rewritten, Span
from linkwise.readers.pages.writer import PageWriter
from linkwise.records import is_linkable, stretches

_MOST_PIECES = 200_000
_VISIBLE = re.compile(r"\S")
_WORD = re.compile(r"\w+|\S")

_Run = tuple[int, int, int, int]
"""Its start and end in the writer's pieces, taken as one string, and then in the parser's input."""


class SourceMap:
    def __init__(self, source: str, rewritten: Rewritten, page: Page, writer: PageWriter) -> None:
        """`writer` wrote the page from the rewritten source, with positions."""
        self.page, self._source, self._rewritten, self._writer = page, source, rewritten, writer
        self.is_huge = len(writer.pieces) > _MOST_PIECES
        """Whether all its places would take too much memory to work out unasked."""

    @cached_property
    def references(self) -> list[Span | None]:
        """Where each of `Page.all_references` is written. None for one in the front matter."""
        spans = [*self._writer.reference_spans, *(span for _, span in self._writer.extras)]
        return [span and self._rewritten.source_span(*span) for span in spans]

    @cached_property
    def link_spans(self) -> dict[int, Span]:
        """By its number in `Page.references`: the place in the text of each link that has words."""
        return {n: span for n, link in self._links.items() if (span := self._in_text(*link))}

    @cached_property
    def unlinkable(self) -> list[int]:
        """For `is_linkable`: code, headings, links, what a template made, and edges of markup."""
        text, cut = self.page.text, self._cut
        edges = [0, *chain.from_iterable(span for span, _ in self._prose), len(text)]
        gaps = [*zip(edges[::2], edges[1::2], strict=True)]
        marks = ((max(a - cut, 0), b - cut) for a, b in self._writer.laid_out.added if b > cut)
        closed = stretches([*gaps, *marks, *fragile_in_text(text)])
        return closed[2 * (closed[1] == 0) : -2 if closed[-2] == len(text) else None]

    def span(self, start: int, end: int) -> Span | None:
        """Where a span of the text stands in the source, if a link may be put around it there."""
        if not is_linkable(self.page.text, self.unlinkable, start, end):
            return None
        _, piece_start = self._prose[bisect_right(self._prose, start, key=_start) - 1]
        text, cut = self._whole_text, self._cut
        before = _count(text[self._aligned[piece_start][1] + cut : start + cut])
        own = _count(text[start + cut : end + cut])
        shown = (found.start() for found in _VISIBLE.finditer(self._pieces, piece_start))
        offsets = list(islice(shown, before, before + own))
        origin = self._origin(offsets[0])[0], self._origin(offsets[-1])[1]
        first, last = self._rewritten.source_span(*origin)
        return first - (self._source[first - 1 : first] == "\\"), last  # with its escape

    def _origin(self, offset: int) -> Span:
        number = bisect_right(self._starts, offset) - 1
        start, end = self._writer.origins[number]
        if end - start != len(self._writer.pieces[number]):  # an entity
            return start, end
        start += offset - self._starts[number]
        return start, start + 1

    @cached_property
    def _prose(self) -> list[tuple[Span, int]]:
        """The stretches of the text that no markup parts, each with its start in the pieces."""
        return [
            (span, start) for start, end, _, _ in self._runs if (span := self._in_text(start, end))
        ]

    @cached_property
    def _links(self) -> dict[int, Span]:
        starts = self._starts
        return {
            n: (starts[first], starts[last]) for n, (first, last) in self._writer.linked.items()
        }

    @cached_property
    def _runs(self) -> list[_Run]:
        """Pieces of prose join where only spaces, or an escape, stand between them."""
        parsed, pieces, starts = self._rewritten.text, self._writer.pieces, self._starts
        runs: list[_Run] = []
        for number, (start, end) in self._writer.origins.items():
            piece = pieces[number]
            if end - start != len(piece) and html.unescape(parsed[start:end]) != piece:
                continue
            run = runs[-1] if runs else None
            if run and run[3] <= start and parsed[run[3] : start].strip() in ("", "\\"):
                runs[-1] = run[0], starts[number + 1], run[2], end
            else:
                runs.append((starts[number], starts[number + 1], start, end))
        return [part for run in runs for part in self._as_written(run)]

    def _as_written(self, run: _Run) -> list[_Run]:
        """The parts of it that the author wrote so, where a link does no harm."""
        if run[2] == run[3] or self._is_plain(run[2], run[3]):
            return [run]
        words = [word.span() for word in _WORD.finditer(self._pieces, run[0], run[1])]

        def parts(first: int, last: int) -> list[tuple[int, int]]:
            """By halves: most of a run is sound."""
            if is_plain(first, last):
                return [(first, last)]
            if first == last:
                return []
            middle = (first + last) // 2
            left, right = parts(first, middle), parts(middle + 1, last)
            if left and right and left[-1][1] + 1 == right[0][0] and is_plain(middle, middle + 1):
                return [*left[:-1], (left[-1][0], right[0][1]), *right[1:]]
            return left + right

        def as_run(first: int, last: int) -> _Run:
            start, end = words[first][0], words[last][1]
            return start, end, self._origin(start)[0], self._origin(end - 1)[1]

        def is_plain(first: int, last: int) -> bool:
            return self._is_plain(*as_run(first, last)[2:])

        return [as_run(*part) for part in parts(0, len(words) - 1)] if words else []

    def _is_plain(self, start: int, end: int) -> bool:
        first, last = self._rewritten.source_span(start, end)
        written, parsed = self._source[first:last], self._rewritten.text[start:end]
        after = bisect_right(self._fragile, first)
        return (
            (written == parsed or written.split() == parsed.split())
            and not after % 2
            and (after == len(self._fragile) or last <= self._fragile[after])
            # A bracket would open a picture after `!`, and be a label after `]`.
            and (self._source[first - 1 : first] not in ("!", "]") or written[:1].isspace())
        )

    def _in_text(self, start: int, end: int) -> Span | None:
        """From the pieces to the text, without the spaces at either end."""
        start, end = max(self._aligned[start][1], 0), self._aligned[end][0]
        return (start, end) if start < end else None

    @cached_property
    def _aligned(self) -> dict[int, Span]:
        """For each end of a run or a link in the pieces: the spaces that stand there in the text.

        The two differ only in their spaces, and in a title at their start.
        """
        pieces, text, cut = self._pieces, self._whole_text, self._cut
        points = {point for span in (*self._runs, *self._links.values()) for point in span[:2]}
        aligned, done, at, following = {}, 0, 0, len(text) - len(text.lstrip())
        for point in sorted(points):
            if words := pieces[done:point].split():
                if text.startswith(line := " ".join(words), following):
                    at = following + len(line)
                else:
                    at, wanted = following, len(line) - len(words) + 1
                    while wanted and at < len(text):
                        at, wanted = at + wanted, wanted - _count(text[at : at + wanted])
                following = found.start() if (found := _VISIBLE.search(text, at)) else at
            aligned[point], done = (at - cut, following - cut), point
        return aligned

    @cached_property
    def _pieces(self) -> str:
        return "".join(self._writer.pieces)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self._writer.pieces))]

    @cached_property
    def _whole_text(self) -> str:
        """With its title, and with spaces for the marks of lists and tables."""
        return self._writer.laid_out.own_text()

    @cached_property
    def _cut(self) -> int:
        return len(self._writer.laid_out.text) - len(self.page.text)

    @cached_property
    def _fragile(self) -> list[int]:
        return stretches(fragile_in_source(self._source))


def _start(run: tuple[Span, int]) -> int:
    return run[0][0]


def _count(text: str) -> int:
    return len("".join(text.split()))
