"""Read some documents closely for a query: score each of their passages, from positions alone."""

from typing import TYPE_CHECKING, Any

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import (
    I8s,
    I32s,
    I64s,
    OutF32s,
    OutF32Table,
    OutI32s,
    OutU8s,
    f32,
    i32,
    i64,
)
from cython.cimports.linkwise.index.search.rowsets import RowSet

from linkwise.arrays import Floats, Ints
from linkwise.index.search.snippets import Marker, Shown

if TYPE_CHECKING:
    from linkwise.index.search.holders import Holders
    from linkwise.index.search.match import WordMatch

_K1 = cython.declare(f32, 0.8)
_B = cython.declare(f32, 0.5)
_IN_TITLE = cython.declare(f32, 1)
_IN_HEADING = cython.declare(f32, 1)
"""Uses of a word that a page's title, and a section's heading, lend each passage under them."""
_NEARNESS = cython.declare(f32, 0.4)
_FURTHEST = cython.declare(i32, 4)  # tokens between words that are near
# A run is the positions of one variant in one document. Its columns:
_WORD = cython.declare(i32, 0)
_SPAN = cython.declare(i32, 1)
_START = cython.declare(i32, 2)
_END = cython.declare(i32, 3)
_NEXT = cython.declare(i32, 4)
_WEIGHT = cython.declare(i32, 5)
_RUN = cython.declare(i32, 6)
_WHOLE = cython.declare(f32, 1000)  # weights are kept in thousandths


@cython.final
@cython.cclass
class Reading:
    """Documents are known by their places in the `rows` that it was given."""

    best_scores = cython.declare(object, visibility="readonly")
    """By document: its best passage's score, from 0 to about 1."""
    _match: Any
    _rows: I32s
    _segments: OutI32s
    _numbers: OutI32s
    _first_runs: OutI32s
    _last_runs: OutI32s
    _best: OutI32s
    """Its best passage that holds a word of the query, counted from its first; or -1."""
    _runs: OutI32s
    _run_count: i64
    _positions: OutI32s
    _position_count: i64
    _weights: OutF32s
    _is_in_line: OutU8s
    _slope: f32
    _marker: Marker
    # Of the postings in hand
    _postings: object
    _position_offsets: I64s
    _all_positions: I32s
    # Of the segment in hand
    _segment: i32
    _token_offsets: I64s
    _title_lengths: I32s
    _passage_offsets: I64s
    _heading_offsets: I64s
    _firsts: I32s
    _heading_ends: I32s
    _sections: I32s
    _span_offsets: I64s
    _spans: I32s
    # Of the document in hand
    _cells: OutF32Table
    """By passage: its score and whether it holds a word; then for the word in hand its frequency,
    its nearness to the word before, and its weight in a heading."""
    _standing: OutU8s
    """By position: one more than the typed word that stands there."""

    def __init__(self, match: "WordMatch", rows: Ints) -> None:
        self._match, self._rows, self._segment = match, rows, -1
        count: i64 = len(self._rows)
        table: OutI32s = np.empty(5 * count, np.int32)
        table[:] = -1
        self._segments, self._numbers = table[:count], table[count : 2 * count]
        self._first_runs, self._last_runs = (
            table[2 * count : 3 * count],
            table[3 * count : 4 * count],
        )
        self._best = table[4 * count :]
        segments = match.index.words.map
        segment_of: I8s = segments.segment_of
        number_of: I32s = segments.number_of
        at: i64
        for at in range(count):
            self._segments[at], self._numbers[at] = (
                segment_of[self._rows[at]],
                number_of[self._rows[at]],
            )
        self._runs, self._positions = np.empty(1536, np.int32), np.empty(2048, np.int32)
        self._weights = np.empty(len(match.words), np.float32)
        self._is_in_line = np.empty(len(match.words), np.uint8)
        self._slope = _B / match.census.passage
        total: f32 = match.passage_total
        for at, (holders, weight, is_in_line) in enumerate(match.words):
            self._weights[at], self._is_in_line[at] = weight / total, is_in_line
            self._collect(at, holders)
        self._cells, self._standing = np.empty((32, 5), np.float32), np.zeros(4096, np.uint8)
        self.best_scores = np.empty(count, np.float32)
        best_scores: OutF32s = self.best_scores
        for at in range(count):
            best_scores[at] = self._score(at)

    def passage_scores(self, document: i64) -> tuple[Floats, Floats]:
        """By passage: its score, and 1 if it or its heading holds a word of the query."""
        self._score(document)
        number: i32 = self._numbers[document]
        count = self._passage_offsets[number + 1] - self._passage_offsets[number]
        cells = np.array(self._cells[:count])
        return cells[:, 0], cells[:, 1]

    def opening(self, document: i64) -> int:
        """Its first passage that is not all boilerplate."""
        self._use(self._segments[document])
        number: i32 = self._numbers[document]
        position: i64 = self._title_lengths[number]
        at: i64
        for at in range(self._span_offsets[number], self._span_offsets[number + 1], 2):
            if self._spans[at] <= position:
                position = max(position, self._spans[at + 1])
        first: i64 = self._passage_offsets[number]
        at = first
        while at + 1 < self._passage_offsets[number + 1] and self._firsts[at + 1] <= position:
            at += 1
        return at - first

    def spelling(self, word: i32) -> str | None:
        """The form that stands best for a word of the query: of equals, the first in the first
        document. The order of a vocabulary, which hidden documents shape, decides nothing."""
        best: i64 = -1
        holder: i64 = -1
        document: i64
        for document in range(len(self._rows)):
            run: i64 = self._first_runs[document]
            while run >= 0:
                if self._runs[run + _WORD] == word:
                    lead: i32 = 1
                    if best >= 0:
                        lead = self._runs[run + _WEIGHT] - self._runs[best + _WEIGHT]
                    if not lead and holder == document:
                        lead = self._first_position(best) - self._first_position(run)
                    if lead > 0:
                        best, holder = run, document
                run = self._runs[run + _NEXT]
        if best < 0:
            return None
        words = self._match.index.words
        forms = words.text(self._rows[holder]).forms
        written: str = words.lexicon.forms[forms[self._first_position(best)]]
        return written

    def share_held(self, document: i64) -> float:
        """Of the query's weight: that of the words that the document holds."""
        share: f32 = 0
        last: i32 = -1
        run: i64 = self._first_runs[document]
        while run >= 0:
            if self._runs[run + _WORD] != last:
                last = self._runs[run + _WORD]
                share += self._weights[last]
            run = self._runs[run + _NEXT]
        return share

    def shown(self, document: i64, title: str, offset: i64 = -1) -> Shown:
        """From its best passage; or from the one at `offset` in its text, if that is given."""
        self._use(self._segments[document])
        index, number = self._match.index, self._numbers[document]
        texts = index.texts[self._segment]
        first: i64 = self._passage_offsets[number]
        end: i64 = self._passage_offsets[number + 1]
        title_length: i64 = self._title_lengths[number]
        passage: i64 = first + self._best[document]
        has_section: cython.bint = passage >= first and not self._is_all_in_title(document)
        if offset >= 0:
            passage = first + texts.starts[first:end].searchsorted(offset, "right") - 1
            has_section = True
        elif passage < first:
            passage = first + self.opening(document)
        tokens: i64 = self._token_offsets[number + 1] - self._token_offsets[number]
        start: i64 = self._firsts[passage]
        stop: i64 = self._firsts[passage + 1] if passage + 1 < end else tokens
        if self._marker is None:
            self._marker = Marker(index.words.lexicon, self._weights)
        self._marker.use(index.words.segments[self._segment].texts, number, title_length)
        spans = [
            self._spans[at]
            for at in range(self._span_offsets[number], self._span_offsets[number + 1])
        ]
        snippet, marked = self._marker.snippet(
            texts.passages[passage], start, stop, self._marks(document, start, stop), spans
        )
        heading: i64 = self._heading_offsets[number] + self._sections[passage]
        has_section = has_section and self._sections[passage] >= 0
        return (
            snippet,
            texts.headings.encoded(heading) if has_section else None,
            self._marker.title(title, self._marks(document, 0, title_length)),
            marked,
        )

    @cython.cfunc
    def _collect(self, word: i32, holders: "Holders") -> i32:
        """Copy out the positions of a word's variants in the documents."""
        rows: RowSet = holders.rows
        earlier: I32s = holders.earlier
        lists: I64s = holders.lists
        variant: i64 = -1
        document: i64
        place: i64
        for document in range(len(self._rows)):
            member = rows.find(self._rows[document])
            number: i64 = member.tag if member else 0
            while number:
                at: i64 = 0
                left: i64 = len(lists) // 5
                while left > 1:  # with no branch to mispredict
                    at += 5 * (left >> 1) * (lists[at + 5 * (left >> 1)] <= number)
                    left -= left >> 1
                if lists[at + 2] != variant:
                    variant = lists[at + 2]
                    if (postings := holders.variants[variant][2]) is not self._postings:
                        self._postings, self._all_positions = postings, postings.positions
                        self._position_offsets = postings.position_offsets
                posting: i64 = lists[at + 1] + number - lists[at]
                first: i64 = self._position_offsets[posting]
                end: i64 = self._position_offsets[posting + 1]
                run: i64 = self._new_run(document, end - first)
                self._runs[run + _WORD], self._runs[run + _SPAN] = word, lists[at + 3]
                self._runs[run + _WEIGHT] = lists[at + 4]
                shift: i64 = self._position_count - first
                for place in range(first, end):
                    self._positions[place + shift] = self._all_positions[place]
                self._position_count += max(end - first, 0)
                number = earlier[number]
        return 0

    @cython.cfunc
    def _new_run(self, document: i64, count: i64) -> i64:
        run: i64 = self._run_count * _RUN
        if run + _RUN > len(self._runs):
            self._runs = _grown(self._runs, 4 * run)
        if self._position_count + count > len(self._positions):
            self._positions = _grown(self._positions, 4 * (self._position_count + count))
        self._run_count += 1
        self._runs[run + _START] = self._position_count
        self._runs[run + _END], self._runs[run + _NEXT] = self._position_count + count, -1
        if self._last_runs[document] < 0:
            self._first_runs[document] = run
        else:
            self._runs[self._last_runs[document] + _NEXT] = run
        self._last_runs[document] = run
        return run

    @cython.cfunc
    @cython.inline
    def _first_position(self, run: i64) -> i32:
        position: i32 = self._positions[self._runs[run + _START]]
        return position

    @cython.cfunc
    def _use(self, segment: i32) -> i32:
        if segment != self._segment:
            index = self._match.index
            words, texts = index.words.segments[segment], index.texts[segment]
            self._segment, self._token_offsets = segment, words.texts.forms.offsets
            self._title_lengths = words.texts.title_lengths
            self._span_offsets, self._spans = words.boilerplate.offsets, words.boilerplate.values
            self._passage_offsets, self._firsts = texts.passage_offsets, texts.firsts
            self._heading_offsets = texts.heading_offsets
            self._heading_ends, self._sections = texts.heading_ends, texts.sections
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def _score(self, document: i64) -> f32:
        """Fill `_cells` with its passages' scores, and return the best."""
        self._use(self._segments[document])
        number: i32 = self._numbers[document]
        first: i64 = self._passage_offsets[number]
        count: i64 = self._passage_offsets[number + 1] - first
        tokens: i64 = self._token_offsets[number + 1] - self._token_offsets[number]
        if count > self._cells.shape[0]:
            self._cells = np.empty((2 * count, 5), np.float32)
        if tokens > len(self._standing):
            self._standing = np.zeros(2 * tokens, np.uint8)
        passage: i64
        column: i32
        for passage in range(count):
            for column in range(5):
                self._cells[passage, column] = 0
        run: i64 = self._first_runs[document]
        while run >= 0:
            word: i32 = self._runs[run + _WORD]
            before: i32 = word - 1
            while before >= 0 and not self._is_in_line[before]:
                before -= 1
            before = before if self._is_in_line[word] else -1
            in_title: f32 = 0
            while run >= 0 and self._runs[run + _WORD] == word:
                in_title = max(in_title, self._count_run(run, number, before))
                run = self._runs[run + _NEXT]
            if self._weights[word]:
                self._add_word(word, before, in_title, first, count, tokens)
        run = self._first_runs[document]
        place: i64
        while run >= 0:
            for place in range(self._runs[run + _START], self._runs[run + _END]):
                self._standing[self._positions[place]] = 0
            run = self._runs[run + _NEXT]
        highest: f32 = 0
        best: i64 = -1
        for passage in range(count):
            highest = max(highest, self._cells[passage, 0])
            if self._cells[passage, 1] and (
                best < 0 or self._cells[passage, 0] > self._cells[best, 0]
            ):
                best = passage
        self._best[document] = best
        return highest

    @cython.cfunc
    @cython.exceptval(-1)
    def _count_run(self, run: i64, number: i32, before: i32) -> f32:
        """Add its positions to their passages. Returns its weight if it is in the title."""
        word: i32 = self._runs[run + _WORD]
        if not self._weights[word]:
            return 0
        weight: f32 = self._runs[run + _WEIGHT] / _WHOLE
        first: i64 = self._passage_offsets[number]
        end: i64 = self._passage_offsets[number + 1]
        in_title: f32 = 0
        passage: i64 = first
        span: i64 = self._span_offsets[number]
        place: i64
        gap: i32
        for place in range(self._runs[run + _START], self._runs[run + _END]):
            position: i32 = self._positions[place]
            if position < self._firsts[first]:
                in_title = weight
                continue
            while span < self._span_offsets[number + 1] and self._spans[span] <= position:
                span += 1
            if (span - self._span_offsets[number]) & 1:  # in boilerplate
                continue
            while passage + 1 < end and self._firsts[passage + 1] <= position:
                passage += 1
            self._cells[passage - first, 2] += weight
            if position < self._heading_ends[passage]:
                self._cells[passage - first, 4] = max(self._cells[passage - first, 4], weight)
            if self._is_in_line[word]:
                self._standing[position] = word + 1
            if before >= 0:
                for gap in range(1, min(_FURTHEST, position) + 1):
                    if self._standing[position - gap] == before + 1:
                        self._cells[passage - first, 3] += weight / gap
                        break
        return in_title

    @cython.cfunc
    def _add_word(
        self, word: i32, before: i32, in_title: f32, first: i64, count: i64, tokens: i64
    ) -> i32:
        weight: f32 = self._weights[word]
        nearness: f32 = _NEARNESS * min(weight, self._weights[before]) if before >= 0 else 0
        in_heading: f32 = 0
        by_title: f32 = weight * (_IN_TITLE * in_title) / (_IN_TITLE * in_title + _K1)
        passage: i64
        for passage in range(count):
            at: i64 = first + passage
            if not passage or self._sections[at] != self._sections[at - 1]:
                in_heading = self._cells[passage, 4]
            frequency: f32 = self._cells[passage, 2]
            if frequency:
                length: i64 = (
                    self._firsts[at + 1] if passage + 1 < count else tokens
                ) - self._firsts[at]
                frequency /= 1 - _B + self._slope * length
                self._cells[passage, 0] += nearness * min(self._cells[passage, 3], 1)
                self._cells[passage, 2] = self._cells[passage, 3] = self._cells[passage, 4] = 0
            frequency += _IN_HEADING * in_heading
            if frequency:
                self._cells[passage, 1] = 1
                frequency += _IN_TITLE * in_title
                self._cells[passage, 0] += weight * frequency / (frequency + _K1)
            else:
                self._cells[passage, 0] += by_title
        return 0

    @cython.cfunc
    def _marks(self, document: i64, start: i64, stop: i64) -> list[int]:
        """The occurrences between two positions, as `Marker` takes them."""
        marks = []
        place: i64
        run: i64 = self._first_runs[document]
        while run >= 0:
            for place in range(self._runs[run + _START], self._runs[run + _END]):
                position: i64 = self._positions[place]
                if position >= stop:
                    break
                if position >= start:
                    kind: i64 = self._runs[run + _WORD] << 8 | (self._runs[run + _SPAN] + 128)
                    marks.append(position << 16 | kind)
            run = self._runs[run + _NEXT]
        marks.sort()
        return marks

    @cython.cfunc
    def _is_all_in_title(self, document: i64) -> cython.bint:
        """Whether its title has every word of the query that its text has."""
        title_length: i32 = self._title_lengths[self._numbers[document]]
        run: i64 = self._first_runs[document]
        while run >= 0:
            word: i32 = self._runs[run + _WORD]
            is_in_title: cython.bint = False
            while run >= 0 and self._runs[run + _WORD] == word:
                is_in_title |= self._first_position(run) < title_length
                run = self._runs[run + _NEXT]
            if not is_in_title:
                return False
        return True


def _grown(values: OutI32s, size: i64) -> Ints:
    grown = np.empty(size, np.int32)
    grown[: len(values)] = values
    return grown
