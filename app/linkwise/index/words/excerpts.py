"""The stretches of stored texts around some terms, found without copying the whole texts."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import (
    I8s,
    I32s,
    I64s,
    OutI32s,
    OutI64s,
    U8s,
    i32,
    i64,
)

from linkwise.arrays import Ints
from linkwise.index.words.index import Words
from linkwise.text.lexicon import UNSEEN


class Excerpts(NamedTuple):
    """The texts end to end, each cut after the last line that a stretch touches."""

    forms: Ints
    terms: Ints
    """As `Words.own_tokens` gives them."""
    bounds: Ints
    """Text `i` has its title in section `2 * i`, and the rest in the next."""
    lines: Ints
    """The first token of each title and line, and the end of the last."""
    # By stretch
    sections: Ints
    firsts: Ints
    lengths: Ints


@cython.final
@cython.cclass
class _Text:
    """Reads the tokens of one live row after another, whichever segments hold them."""

    forms: I32s
    first: i64
    length: i64
    title_length: i64
    line_count: i64
    spans: I32s
    span: i64
    spans_end: i64
    _words: Words
    _segment_of: I8s
    _number_of: I32s
    _segment: i32
    _offsets: I64s
    _title_lengths: I32s
    _lines: I32s
    _line_offsets: I64s
    _first_line: i64
    _span_offsets: I64s

    def __init__(self, words: Words) -> None:
        self._words, self._segment = words, -1
        self._segment_of, self._number_of = words.map.segment_of, words.map.number_of

    @cython.cfunc
    def turn_to(self, row: i32) -> i32:
        if self._segment_of[row] != self._segment:
            self._segment = self._segment_of[row]
            segment = self._words.segments[self._segment]
            texts, spans = segment.texts, segment.boilerplate
            self._offsets, self.forms = texts.forms.offsets, texts.forms.values
            self._line_offsets, self._lines = texts.lines.offsets, texts.lines.values
            self._span_offsets, self.spans = spans.offsets, spans.values
            self._title_lengths = texts.title_lengths
        number: i32 = self._number_of[row]
        self.first, self._first_line = self._offsets[number], self._line_offsets[number]
        self.length = self._offsets[number + 1] - self.first
        self.title_length = self._title_lengths[number]
        self.line_count = (self._line_offsets[number + 1] - self._first_line) // 2
        self.span, self.spans_end = self._span_offsets[number], self._span_offsets[number + 1]
        return 0

    @cython.cfunc
    @cython.inline
    def line_start(self, line: i64) -> i64:
        start: i64 = self._lines[self._first_line + 2 * line]
        return start

    @cython.cfunc
    def is_boilerplate(self, token: i64) -> cython.bint:
        """Tokens are asked about in order."""
        while self.span < self.spans_end and self.spans[self.span + 1] <= token:
            self.span += 2
        return bool(self.span < self.spans_end and self.spans[self.span] <= token)


def find_excerpts(
    words: Words, wanted: Ints, terms: Ints, reach: tuple[int, int], most: i64, read: i64
) -> Excerpts:
    """A stretch covers `reach` tokens before and from one of the first `most` uses of `terms` in a
    section. Those that meet are joined. Only the first `read` tokens of a text count."""
    rows: I32s = np.ascontiguousarray(wanted, np.int32)
    before: i64 = reach[0]
    after: i64 = reach[1]
    marks = np.zeros(terms.max(initial=0) + 2, np.uint8)
    marks[terms[terms >= 0]] = 1
    is_wanted: U8s = marks
    none: i32 = len(is_wanted) - 1
    form_terms: I32s = words.lexicon.form_terms
    all_bounds = np.zeros(2 * len(rows) + 1, np.int64)
    stretches = np.empty((3, 2 * most * len(rows)), np.int64)
    bounds: OutI64s = all_bounds
    sections: OutI64s = stretches[0]
    firsts: OutI64s = stretches[1]
    lengths: OutI64s = stretches[2]
    text = _Text(words)
    count: i64 = 0
    line_count: i64 = 1
    at: i64
    part: i64
    token: i64
    for at in range(len(rows)):
        text.turn_to(rows[at])
        forms: I32s = text.forms
        first: i64 = text.first
        start: i64 = bounds[2 * at]
        size: i64 = min(text.length, read)
        title: i64 = min(text.title_length, size)
        needed: i64 = 0
        for part in range(2):
            low: i64 = title if part else 0
            high: i64 = size if part else title
            uses: i64 = 0
            for token in range(low, high):
                term: i32 = form_terms[forms[first + token]]
                if not is_wanted[term if 0 <= term < none else none] or text.is_boilerplate(token):
                    continue
                opens: i64 = max(token - before, low)
                if not uses or opens > needed:
                    sections[count], firsts[count] = 2 * at + part, start + opens
                    count += 1
                needed = min(token + after, high)
                lengths[count - 1] = start + needed - firsts[count - 1]
                uses += 1
                if uses == most:
                    break
        line: i64 = 0
        while line < text.line_count and text.line_start(line) < needed:
            line += 1
        if needed and line < text.line_count:
            size = min(text.line_start(line), size)
        bounds[2 * at + 1] = start + (title if needed else 0)
        bounds[2 * at + 2] = start + (size if needed else 0)
        line_count += line + 2
    copied = _copied(text, rows, bounds, form_terms, line_count)
    return Excerpts(copied[0], copied[1], all_bounds, copied[2], *stretches[:, :count])


@cython.cfunc
def _copied(
    text: _Text, rows: I32s, bounds: OutI64s, form_terms: I32s, line_count: i64
) -> tuple[Ints, Ints, Ints]:
    all_forms, all_terms = np.empty((2, bounds[len(bounds) - 1]), np.int32)
    all_lines = np.empty(line_count, np.int64)
    out_forms: OutI32s = all_forms
    out_terms: OutI32s = all_terms
    lines: OutI64s = all_lines
    unseen: i32 = UNSEEN
    count: i64 = 0
    at: i64
    token: i64
    for at in range(len(rows)):
        start: i64 = bounds[2 * at]
        size: i64 = bounds[2 * at + 2] - start
        if not size:
            continue
        text.turn_to(rows[at])
        forms: I32s = text.forms
        first: i64 = text.first
        for token in range(size):
            form: i32 = forms[first + token]
            out_forms[start + token], out_terms[start + token] = form, form_terms[form]
        span: i64
        for span in range(text.span, text.spans_end, 2):
            for token in range(text.spans[span], min(text.spans[span + 1], size)):
                out_terms[start + token] = unseen
        lines[count], lines[count + 1] = start, bounds[2 * at + 1]
        count += 2
        line: i64 = 0
        while line < text.line_count and text.line_start(line) < size:
            lines[count] = start + text.line_start(line)
            count, line = count + 1, line + 1
    lines[count] = len(out_forms)
    return all_forms, all_terms, all_lines[: count + 1]
