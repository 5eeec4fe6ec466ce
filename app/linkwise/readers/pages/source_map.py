"""From a page's text and links back to the characters that its author wrote.

It is the one account of where a link may go: an import stores it for the suggestions, and the
writer of links asks it again.
"""

from __future__ import annotations

import html
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, islice
from operator import itemgetter
from typing import NamedTuple

import cython
from cython.cimports.cpython.unicode import PyUnicode_READ_CHAR
from cython.cimports.linkwise.arrays.native import i64

from linkwise.readers.pages.fragile import fragile_in_source, fragile_in_text
from linkwise.readers.pages.page import Page
from linkwise.readers.pages.rewriting import Rewritten, Span
from linkwise.readers.pages.writer import PageWriter
from linkwise.records import is_linkable, stretches

_MOST_PIECES = 200_000
_VISIBLE = re.compile(r"\S")
_WORD = re.compile(r"\w+|\S")


class Places(NamedTuple):
    """What a document keeps of a `SourceMap`."""

    link_spans: dict[int, Span]
    unlinkable: list[int]


class SourceMap:
    def __init__(self, source: str, rewritten: Rewritten, page: Page, writer: PageWriter) -> None:
        """`writer` wrote the page from the rewritten source, with positions."""
        self.page, self._source, self._rewritten, self._writer = page, source, rewritten, writer

    @cached_property
    def references(self) -> list[Span | None]:
        """Where each of `Page.all_references` is written. None for one in the front matter."""
        spans = [*self._writer.reference_spans, *(span for _, span in self._writer.extras)]
        return [span and self._rewritten.source_span(*span) for span in spans]

    @property
    def kept(self) -> Places | None:
        """None if they would take too much memory to work out unasked."""
        is_huge = len(self._writer.pieces) > _MOST_PIECES
        return None if is_huge else Places(self.link_spans, self.unlinkable)

    @cached_property
    def link_spans(self) -> dict[int, Span]:
        """By its number in `Page.references`: the place in the text of each link that has words."""
        pieces: _Pieces = self._pieces
        return {n: span for n, link in pieces.links.items() if (span := pieces.in_text(link))}

    @cached_property
    def unlinkable(self) -> list[int]:
        """For `is_linkable`: code, headings, links, what a template made, and edges of markup."""
        pieces: _Pieces = self._pieces
        text, cut = self.page.text, pieces.cut
        spans = [(max(a - cut, 0), b - cut) for a, b in self._writer.laid_out.added if b > cut]
        done = 0
        for start, end, _ in pieces.prose:
            spans.append((done, start))
            done = end
        closed = stretches([*spans, (done, len(text)), *fragile_in_text(text)])
        last = len(closed) - 2
        return closed[2 * (closed[1] == 0) : last if closed[last] == len(text) else None]

    def span(self, start: int, end: int) -> Span | None:
        """Where a span of the text stands in the source, if a link may be put around it there."""
        if not is_linkable(self.page.text, self.unlinkable, start, end):
            return None
        pieces: _Pieces = self._pieces
        _, _, offset = pieces.prose[bisect_right(pieces.prose, start, key=itemgetter(0)) - 1]
        text, cut = pieces.text, pieces.cut
        before = _count(text[pieces.aligned[offset][1] + cut : start + cut])
        shown = (found.start() for found in _VISIBLE.finditer(pieces.joined, offset))
        offsets = list(islice(shown, before, before + _count(text[start + cut : end + cut])))
        first, last = self._rewritten.source_span(*pieces.origin(offsets[0], max(offsets) + 1))
        return first - (self._source[first - 1 : first] == "\\"), last  # with its escape

    @cached_property
    def _pieces(self) -> _Pieces:
        return _Pieces(self._source, self._rewritten, self._writer, len(self.page.text))


@cython.final
@cython.cclass
class _Pieces:
    """A writer's pieces as one string, which leads back to the source and on to the page's text."""

    joined: str
    text: str
    """With its title, and with spaces for the marks of lists and tables."""
    cut: i64
    """The length of that title."""
    links: dict[int, Span]
    aligned: dict[int, Span]
    """For each end of a run or a link in the pieces: the spaces that stand there in the text."""
    prose: list[tuple[int, int, int]]
    """The stretches of the text that no markup parts, each with its start in the pieces."""
    _source: str
    _parsed: str
    _rewritten: Rewritten
    _origins: dict[int, Span]
    _starts: list[int]
    _fragile: list[int]

    def __init__(self, source: str, rewritten: Rewritten, writer: PageWriter, length: i64) -> None:
        self._source, self._rewritten, self._parsed = source, rewritten, rewritten.text
        self._origins, self._fragile = writer.origins, stretches(fragile_in_source(source))
        self.joined, self.text = "".join(writer.pieces), writer.laid_out.own_text()
        self.cut = len(self.text) - length
        self._starts = starts = [0, *accumulate(map(len, writer.pieces))]
        self.links = {n: (starts[a], starts[b]) for n, (a, b) in writer.linked.items()}
        runs = self._runs(writer.pieces)
        self._align(sorted({point for span in [*runs, *self.links.values()] for point in span}))
        self.prose = [(*span, run[0]) for run in runs if (span := self.in_text(run))]

    @cython.cfunc
    def in_text(self, span: Span) -> Span | None:
        """From the pieces to the text, without the spaces at either end."""
        start, end = max(self.aligned[span[0]][1], 0), self.aligned[span[1]][0]
        return (start, end) if start < end else None

    @cython.cfunc
    def origin(self, start: i64, end: i64) -> Span:
        """From the pieces to the parser's input."""
        return self._character(start)[0], self._character(end - 1)[1]

    @cython.cfunc
    def _character(self, offset: i64) -> Span:
        number: i64 = bisect_right(self._starts, offset) - 1
        start: i64
        end: i64
        start, end = self._origins[number]
        first: i64 = self._starts[number]
        if first + end - start != self._starts[number + 1]:  # an entity
            return start, end
        start += offset - first
        return start, start + 1

    @cython.cfunc
    def _runs(self, pieces: list[str]) -> list[Span]:
        """Pieces of prose join where only spaces, or an escape, stand between them."""
        parsed, starts = self._parsed, self._starts
        runs: list[Span] = []
        first: i64 = 0
        last: i64 = 0
        run_start: i64 = -1
        run_end: i64 = 0
        number: i64
        start: i64
        end: i64
        for number, (start, end) in self._origins.items():
            piece = pieces[number]
            if end - start != len(piece) and html.unescape(parsed[start:end]) != piece:
                continue
            if run_start < 0 or run_end > start or parsed[run_end:start].strip() not in ("", "\\"):
                runs += self._as_written(first, last, run_start, run_end)
                first, run_start = starts[number], start
            last, run_end = starts[number + 1], end
        return runs + self._as_written(first, last, run_start, run_end)

    @cython.cfunc
    def _as_written(self, first: i64, last: i64, start: i64, end: i64) -> list[Span]:
        """The plain parts of a run, given by its place in the pieces and in the parser's input."""
        if start < 0:
            return []
        if start == end or self._is_plain((start, end)):
            return [(first, last)]
        words = [word.span() for word in _WORD.finditer(self.joined, first, last)]
        parts = self._plain_parts(words, 0, len(words) - 1) if words else []
        return [(words[left][0], words[right][1]) for left, right in parts]

    @cython.cfunc
    def _plain_parts(self, words: list[Span], first: i64, last: i64) -> list[Span]:
        """Their first and last words. By halves: most of a run is sound."""
        if self._is_plain(self.origin(words[first][0], words[last][1])):
            return [(first, last)]
        if first == last:
            return []
        middle: i64 = (first + last) // 2
        left = self._plain_parts(words, first, middle)
        right = self._plain_parts(words, middle + 1, last)
        if (
            left
            and right
            and left[len(left) - 1][1] + 1 == right[0][0]
            and self._is_plain(self.origin(words[middle][0], words[middle + 1][1]))
        ):
            right[0] = left.pop()[0], right[0][1]
        return left + right

    @cython.cfunc
    def _is_plain(self, span: Span) -> cython.bint:
        """Whether the author wrote that part of the parser's input, and a link does no harm."""
        first: i64
        last: i64
        first, last = self._rewritten.source_span(span[0], span[1])
        after: i64 = bisect_right(self._fragile, first)
        if after % 2 or (after < len(self._fragile) and last > self._fragile[after]):
            return False
        written, parsed = self._source[first:last], self._parsed[span[0] : span[1]]
        # A bracket would open a picture after `!`, and be a label after `]`.
        if first and self._source[first - 1] in "!]" and not written[:1].isspace():
            return False
        return written == parsed or written.split() == parsed.split()

    @cython.cfunc
    def _align(self, points: list[int]) -> None:
        """The pieces and the text differ only in their spaces, and in a title at their start."""
        self.aligned = {}
        done: i64 = 0
        at: i64 = 0
        following: i64 = len(self.text) - len(self.text.lstrip())
        character: cython.Py_UCS4
        for point in points:
            wanted: i64 = 0
            for character in self.joined[done:point]:
                wanted += not character.isspace()
            if wanted:
                at = self._past(following, wanted)
                following = max(self._past(at, 1) - 1, at)
            self.aligned[point], done = (at - self.cut, following - self.cut), point

    @cython.cfunc
    def _past(self, at: i64, wanted: i64) -> i64:
        """The place in the text after so many more visible characters."""
        character: cython.Py_UCS4
        while wanted and at < len(self.text):
            character = PyUnicode_READ_CHAR(self.text, at)
            wanted -= not character.isspace()
            at += 1
        return at


def _count(text: str) -> int:
    return len("".join(text.split()))
