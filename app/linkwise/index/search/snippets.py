"""Cut out the part of a passage that shows best why it matched, and mark the words that did."""

from typing import TypeAlias

import cython
import numpy as np
from cython.cimports.cpython.unicode import (
    PyUnicode_4BYTE_KIND,
    PyUnicode_AsUCS4,
    PyUnicode_FromKindAndData,
)
from cython.cimports.linkwise.arrays.arena import zero_i32s, zero_i64s
from cython.cimports.linkwise.arrays.native import I32s, OutI32s, OutI64s, f64, i32, i64, u64
from cython.cimports.linkwise.index.search.columns import Pages
from cython.cimports.linkwise.index.search.occurrences import Occurrences

Span: TypeAlias = tuple[int, int]
Shown: TypeAlias = tuple[str, bytes | None, list[Span], list[Span]]
"""A snippet, its section's id and title as JSON, and the title's and the snippet's highlights."""

_LENGTH = cython.declare(i64, 200)
_LEAD = cython.declare(i64, 60)  # characters before the match
_LONGEST_CUT_WORD = cython.declare(i64, 20)
_FEW_MARKS = cython.declare(i64, 64)  # sorted as they come, which is quadratic


@cython.final
@cython.cclass
class Marker:
    """A *mark* is an occurrence as one number: its position, its word of the query, and its span
    plus 128, in 16, 8 and 8 bits. Marks come in ascending order."""

    _found: Occurrences
    # Of the document in hand
    _document: i64
    _pages: Pages
    _number: i32
    _first: i64
    """Its first token."""
    # Of what was last laid out
    _text: OutI32s
    _marks: OutI64s
    _mark_count: i64
    _count: i64
    """Of its tokens, and for each:"""
    _sources: OutI32s
    _starts: OutI32s
    _ends: OutI32s
    """Its offset in the text; and its bounds once white space and boilerplate are collapsed."""
    _characters: OutI32s

    def __init__(self, found: Occurrences) -> None:
        self._found, self._characters = found, zero_i32s(_LENGTH + 2)

    def shown(
        self, document: i64, passage: i64, stop: i64, title: str, section: bytes | None
    ) -> Shown:
        """`passage` is counted from the segment's first, and ends before the position `stop`."""
        self._document, self._pages = document, self._found.pages(document)
        self._number = self._found.number(document)
        self._first = self._pages.token_offsets[self._number]
        snippet, marked = self._snippet(
            self._pages.passages[passage], self._pages.firsts[passage], stop
        )
        return snippet, section, self._title(title), marked

    @cython.cfunc
    def _title(self, title: str) -> list[Span]:
        length: i64 = self._pages.title_lengths[self._number]
        if not self._mark(0, length):
            return []
        self._lay_out(title, 0, length, False)
        token: i64
        for token in range(length):  # a title is shown as it is
            self._ends[token] += self._sources[token] - self._starts[token]
            self._starts[token] = self._sources[token]
        return self._highlights(0, 0, length, 0, len(title))

    @cython.cfunc
    def _snippet(self, text: str, start: i64, stop: i64) -> tuple[str, list[Span]]:
        """Of a passage, which lies between two positions."""
        self._mark(start, stop)
        total: i64 = self._lay_out(text, start, stop, True)
        count: i64 = self._count
        if not total:
            return "", []
        anchor: i64 = self._anchor(start) if total > _LENGTH else 0
        low: i64 = max(min(self._starts[anchor] - _LEAD, total - _LENGTH), 0)
        first: i64 = anchor
        while first and self._starts[first - 1] >= low:
            first -= 1
        token: i64 = first
        while token < anchor and self._is_joined(token):
            token += 1
        if self._starts[token] - self._starts[first] < _LONGEST_CUT_WORD:
            first = token
        while self._starts[first] == self._ends[first] and first + 1 < count:
            first += 1
        low = self._starts[first]
        end: i64 = max(first, anchor) + 1
        while end < count and self._ends[end] <= low + _LENGTH:
            end += 1
        token = end
        while anchor + 1 < token < count and self._is_joined(token):
            token -= 1
        if token > first and self._ends[end - 1] - self._ends[token - 1] < _LONGEST_CUT_WORD:
            end = token
        high: i64 = min(self._ends[end - 1], low + _LENGTH)
        opens: i64 = start + first > self._pages.title_lengths[self._number]
        is_last: cython.bint = self._first + stop == self._pages.token_offsets[self._number + 1]
        shown = self._written(first, end, high, opens, high < total or not is_last)
        return shown, self._highlights(start, first, end, low - opens, high)

    @cython.cfunc
    def _mark(self, start: i64, stop: i64) -> i64:
        """Note the occurrences between two positions, and count them."""
        found = self._found
        count: i64 = 0
        at: i64
        place: i64
        for at in range(found.offsets[self._document], found.offsets[self._document + 1]):
            run = found.runs + at
            for place in range(run.count):
                position: i64 = run.positions[place]
                if position >= stop:
                    break
                if position < start:
                    continue
                if count == len(self._marks):
                    grown: OutI64s = zero_i64s(4 * count + 32)
                    if count:
                        grown[:count] = self._marks
                    self._marks = grown
                mark: i64 = position << 16 | run.word << 8 | (run.span + 128)
                slot: i64 = count
                while 0 < slot < _FEW_MARKS and self._marks[slot - 1] > mark:
                    self._marks[slot] = self._marks[slot - 1]
                    slot -= 1
                self._marks[slot], count = mark, count + 1
        if count > _FEW_MARKS:
            np.asarray(self._marks[:count]).sort()
        self._mark_count = count
        return count

    @cython.cfunc
    def _lay_out(self, text: str, start: i64, stop: i64, is_passage: cython.bint) -> i64:
        """Returns the collapsed length. A passage's boilerplate takes no room, and it is laid out
        only as far as a snippet could reach."""
        if len(text) >= len(self._text):
            self._text = zero_i32s(2 * len(text) + 1)
        PyUnicode_AsUCS4(
            text, cython.cast("Py_UCS4 *", cython.address(self._text[0])), len(self._text), True
        )
        count: i64 = stop - start
        if count > len(self._starts):
            self._sources, self._starts = zero_i32s(2 * count), zero_i32s(2 * count)
            self._ends = zero_i32s(2 * count)
        pages = self._pages
        # Locals let the compiler keep the arrays' addresses in registers.
        tokens: I32s = pages.tokens[self._first + start : self._first + stop]
        characters, lengths = self._text, self._found.scope.form_lengths
        sources, starts, ends = self._sources, self._starts, self._ends
        first_span: i64 = pages.span_offsets[self._number]
        spans_end: i64 = pages.span_offsets[self._number + 1] if is_passage else first_span
        span: i64 = first_span
        last_mark: i64 = self._marks[self._mark_count - 1] >> 16 if self._mark_count else start
        last_mark = last_mark - start if is_passage else count
        at: i64 = 0
        out: i64 = 0
        has_gap: cython.bint = False
        token: i64 = 0
        while token < count and (token <= last_mark or out <= ends[last_mark] + 2 * _LENGTH):
            while cython.cast(cython.Py_UCS4, characters[at]).isspace():
                at, has_gap = at + 1, True
            while span < spans_end and pages.spans[span] <= start + token:
                span += 1
            length: i64 = lengths[tokens[token]]
            sources[token], at = at, at + length
            if (span - first_span) & 1:
                starts[token] = ends[token] = out
                has_gap = True
            else:
                out += has_gap and out > 0
                starts[token], ends[token] = out, out + length
                out, has_gap = out + length, False
            token += 1
        self._count = token
        return out

    @cython.cfunc
    def _anchor(self, start: i64) -> i64:
        """The token of the first mark after which the weightiest set of words stands."""
        best: i64 = 0
        most: f64 = -1  # sums of this precision are exact, so the order of words decides nothing
        at: i64
        later: i64
        for at in range(self._mark_count):
            mark: i64 = self._marks[at]
            token: i64 = (mark >> 16) - start
            if self._starts[token] == self._ends[token]:
                continue
            seen: u64 = 0
            one: u64 = 1
            weight: f64 = 0
            for later in range(at, self._mark_count):
                mark = self._marks[later]
                if self._ends[(mark >> 16) - start] - self._starts[token] > _LENGTH - _LEAD:
                    break
                word: i32 = mark >> 8 & 255
                if not seen & one << (word & 63):
                    seen |= one << (word & 63)
                    weight += self._found.weights[word] or 1  # a quoted phrase has none of its own
            if weight > most:
                best, most = token, weight
        return best

    @cython.cfunc
    @cython.inline
    def _is_joined(self, token: i64) -> cython.bint:
        return token > 0 and self._starts[token] == self._ends[token - 1]

    @cython.cfunc
    def _written(self, first: i64, end: i64, high: i64, opens: i64, closes: cython.bint) -> str:
        shift: i64 = opens - self._starts[first]
        characters, text = self._characters, self._text
        characters[: high + shift] = 32
        token: i64
        at: i64
        for token in range(first, end):
            source: i64 = self._sources[token]
            target: i64 = self._starts[token] + shift
            for at in range(min(self._ends[token], high) - self._starts[token]):
                characters[target + at] = text[source + at]
        if opens:
            self._characters[0] = ord("…")
        self._characters[high + shift] = ord("…")
        written: str = PyUnicode_FromKindAndData(
            PyUnicode_4BYTE_KIND, cython.address(self._characters[0]), high + shift + closes
        )
        return written

    @cython.cfunc
    def _highlights(self, start: i64, first: i64, end: i64, shift: i64, high: i64) -> list[Span]:
        """In order, and none overlaps another."""
        found: list[Span] = []
        low: i64 = -1
        reach: i64 = -1
        at: i64
        for at in range(self._mark_count):
            mark: i64 = self._marks[at]
            token: i64 = (mark >> 16) - start
            if not first <= token < end or self._starts[token] == self._ends[token]:
                continue
            last: i64 = token
            span: i64 = (mark & 255) - 128
            left: i64 = max(span, -span) - 1
            while left and last + 1 < end:
                last += 1
                form: i32 = self._pages.tokens[self._first + start + last]
                left -= span < 0 or self._found.scope.form_terms[form] >= 0
            if self._starts[token] >= reach:
                if reach >= 0:
                    found.append((low - shift, reach - shift))
                low = self._starts[token]
            reach = max(reach, min(self._ends[last], high))
        if reach >= 0:
            found.append((low - shift, reach - shift))
        return found
