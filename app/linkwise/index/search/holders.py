"""Read the postings of a word's variants, and work out what the word gives each holder, by BM25F.

A hidden document is passed over as its posting is read, so it has no part in what matches, in
what is corrected, or in how rare a word is.
"""

from typing import TYPE_CHECKING, Any, TypeAlias

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I8s,
    I32s,
    I64s,
    OutF32Table,
    OutI32s,
    OutI64s,
    OutU64s,
    U8s,
    U64s,
    f32,
    f64,
    i32,
    i64,
    u64,
)
from cython.cimports.linkwise.index.search.rowsets import (
    RowSet,
    bit_count,
    first_from,
    lowest_bit,
    prefetch,
)

from linkwise.arrays import Floats, Ints, Mask

if TYPE_CHECKING:
    from linkwise.index.search.census import Census
    from linkwise.index.search.index import SearchIndex
    from linkwise.index.search.labels import LabelSegment
    from linkwise.index.search.postings import Postings

Variant: TypeAlias = tuple[bool, int, Any, Ints]
"""Whether it is of texts; a segment; its `Postings`, or else its `LabelSegment`; and the choices
of words that their `Vocabulary` gave."""

_K1 = cython.declare(f32, 1.8)
_TEXT_B = cython.declare(f32, 0.6)
_TITLE_B = cython.declare(f32, 0.5)
_TITLE_WEIGHT = cython.declare(f32, 4)
_FOR_A_LABEL = cython.declare(f32, 1.8)
_CODE_FLOOR = cython.declare(f32, 0.6)  # a rare code need only be there, however long the page
_LONG_LIST = cython.declare(i64, 5000)  # for which other threads are let run
_KEPT_TABLES = 4
_OBJECT_BYTES = 1500
_AHEAD = cython.declare(i64, 8)  # words whose postings are fetched from memory meanwhile

# A row's columns. They are reached through the row's address, so one bounds check serves them all.
_FREQUENCY = cython.declare(i32, 0)
_IN_LABEL = cython.declare(i32, 1)
_IN_TITLE = cython.declare(i32, 2)
_LAST_POSTING = cython.declare(i32, 3)  # an integer
_ONE = cython.declare(u64, 1)

_spare: list["_Table"] = []


@cython.final
@cython.cclass
class Holders:
    """The visible documents that hold one word of a query. It never changes, so queries share it.

    The postings that were read from texts are numbered from 1, one variant's after another's.
    """

    rows = cython.declare(RowSet, visibility="readonly")
    """Each with its share of the word's weight, and as its tag the number of its last posting."""
    titles = cython.declare(RowSet, visibility="readonly")
    """Those that have it in their titles, each tagged with its title's length. None if none has."""
    earlier = cython.declare(object, visibility="readonly")
    """By a posting's number: that of the same document's posting before it, or 0."""
    lists = cython.declare(object, visibility="readonly")
    """Five numbers for each word of a variant of texts: its first posting's number, that posting,
    the variant's place, the word's span, and its weight in thousandths."""
    variants = cython.declare(list, visibility="readonly")
    passages = cython.declare(i64, visibility="readonly")
    weakest = cython.declare(f32, visibility="readonly")
    total_share = cython.declare(f64, visibility="readonly")
    is_code = cython.declare(cython.bint, visibility="readonly")
    size = cython.declare(i64, visibility="readonly")
    """About the bytes that it takes."""


@cython.final
@cython.cclass
class _Table:
    """Sums by row. It is all zeros between words, which costs only the rows that were used."""

    cells: OutF32Table
    title_lengths: OutI32s
    marks: OutU64s
    title_marks: OutU64s
    """By block: a bit for each row that is in use, and for each that has the word in its title."""
    blocks: OutI32s
    """Those that have a mark."""

    def __init__(self, span: i64) -> None:
        self.cells = np.zeros((64 * span, 4), np.float32)
        self.title_lengths = np.empty(64 * span, np.int32)
        self.marks, self.title_marks = np.zeros((2, span), np.uint64)
        self.blocks = np.empty(span + 1, np.int32)


@cython.final
@cython.cclass
class Gatherer:
    """For each word, `add` its variants, and then `take` its holders or `discard` them."""

    unsearched = cython.declare(u64, visibility="readonly")
    """A bit for each `Worth.field` whose labels do not count."""
    _segment_rows: tuple[Ints, ...]
    _label_pieces: tuple["LabelSegment", ...]
    _span: i64
    _visible: U8s
    _text_segments: I8s
    _label_segments: I8s
    _resolved: I32s
    _text_slope: f32
    _title_slope: f32
    _is_whole_base: cython.bint
    """Whether nothing is hidden or has changed, so that every posting counts."""
    # Of the word in hand
    _table: _Table
    _holders: Holders
    _block_count: i64
    _earlier: OutI32s
    _numbered: i64
    _lists: OutI64s
    _listed: i64
    # Of the postings being read
    _segment: i32
    _documents: I32s
    _position_offsets: I64s
    _title_counts: U8s
    _passage_counts: U8s
    _spans: I8s
    _lengths: I32s
    _title_lengths: I32s
    _rows: I32s
    _label_weights: F32s
    _label_fields: U8s
    _source_offsets: I64s
    _sources: I32s

    def __init__(
        self, index: "SearchIndex", census: "Census", resolved: Ints, visible: Mask, unsearched: u64
    ) -> None:
        self._resolved, self._visible = resolved, visible.view(np.uint8)
        self._span, self.unsearched = (len(self._visible) + 63) >> 6, unsearched
        self._segment_rows, self._label_pieces = index.words.map.rows, index.labels
        self._text_slope, self._title_slope = _TEXT_B / census.text, _TITLE_B / census.title
        is_base = len(index.texts) == len(index.labels) == 1
        self._is_whole_base = is_base and census.documents == len(self._segment_rows[0])
        if not self._is_whole_base:
            self._text_segments = index.words.map.segment_of
            self._label_segments = index.catalogue.map.segment_of

    def add(self, variants: list[Variant]) -> int:
        """Returns how many documents hold them. A word that none holds loses its weight."""
        self._begin()
        holders = self._holders = Holders()
        offsets: I64s
        choices: OutI64s
        words: i64 = 0
        postings: i64 = 1
        at: i64
        for is_text, _, piece, choices in variants:
            if is_text:
                offsets, words = piece.offsets, words + len(choices)
                for at in range(len(choices)):
                    postings += max(
                        offsets[(choices[at] >> 16) + 1] - offsets[choices[at] >> 16], 0
                    )
        self._earlier = holders.earlier = np.empty(postings, np.int32)
        self._lists = holders.lists = np.empty(5 * words, np.int64)
        self._numbered, self._listed = 1, 0
        for at, (is_text, segment, piece, choices) in enumerate(variants):
            if is_text:
                self._read_texts(segment, piece)
                self._add_words(piece.offsets, choices, at)
            else:
                self._documents = piece.postings.documents
                self._read_labels(segment, piece, piece.frequencies)
                self._add_words(piece.postings.offsets, choices, -1)
        holders.variants, holders.size = variants, _OBJECT_BYTES + 4 * postings + 56 * words
        return self._count(self._table.marks)

    def take(self, is_code: cython.bint = False) -> Holders:
        table, holders = self._table, self._holders
        rows: RowSet = RowSet(self._span, self._block_count, self._count(table.marks))
        if in_titles := self._count(table.title_marks):
            holders.titles = RowSet(self._span, min(self._block_count, in_titles), in_titles)
            holders.size += holders.titles.size
        holders.rows, holders.is_code, holders.weakest = rows, is_code, 1
        holders.size += rows.size
        if rows.size < _LONG_LIST:
            self._pour(holders)
        else:
            with cython.nogil:
                self._pour(holders)
        self._end()
        return holders

    def discard(self) -> None:
        table = self._table
        at: i64
        for at in range(self._block_count):
            block: i64 = table.blocks[at]
            bits: u64 = table.marks[block]
            while bits:
                self._clear(block << 6 | lowest_bit(bits))
                bits &= bits - 1
            table.marks[block] = table.title_marks[block] = 0
        self._end()

    def named(self, keys: list[int]) -> RowSet | None:
        """The visible rows that have a label with one of the keys, each with its surest naming."""
        key: u64
        segment: i32
        for segment, labels in enumerate(self._label_pieces):
            known: U64s = labels.keys
            for key in keys:
                at: i64 = first_from(known, key)
                end: i64 = at
                while key and end < len(known) and known[end] == key:
                    end += 1
                if end > at:
                    self._begin()
                    self._documents = labels.by_key
                    self._read_labels(segment, labels, labels.namings)
                    self._add_label_postings(at, end, 1)
        if self._table is None:
            return None
        table = self._table
        rows: RowSet = RowSet(self._span, self._block_count, self._count(table.marks))
        for at in range(self._block_count):
            block: i64 = table.blocks[at]
            bits: u64 = table.marks[block]
            rows.open(block, bits)
            while bits:
                rows.add(table.cells[block << 6 | lowest_bit(bits), _IN_LABEL], 0)
                bits &= bits - 1
        self.discard()
        return rows

    @cython.cfunc
    def _begin(self) -> i32:
        if self._table is None:
            try:
                self._table = _spare.pop()
            except IndexError:
                self._table = _Table(0)
            if len(self._table.marks) < self._span:
                self._table = _Table(self._span + self._span // 8)
        return 0

    @cython.cfunc
    def _end(self) -> i32:
        """Leave the table to the next word. After an exception, nobody gets it."""
        if len(_spare) < _KEPT_TABLES:
            _spare.append(self._table)
        self._table, self._block_count = None, 0  # type: ignore[assignment]
        return 0

    @cython.cfunc
    def _count(self, marks: OutU64s) -> i64:
        count: i64 = 0
        at: i64
        for at in range(self._block_count):
            count += bit_count(marks[self._table.blocks[at]])
        return count

    @cython.cfunc
    def _read_texts(self, segment: i32, postings: "Postings") -> i32:
        self._segment = segment
        if not self._is_whole_base:
            self._rows = self._segment_rows[segment]
        self._documents, self._position_offsets = postings.documents, postings.position_offsets
        self._title_counts, self._passage_counts = postings.title_counts, postings.passage_counts
        self._lengths, self._title_lengths = postings.lengths, postings.title_lengths
        self._spans = postings.spans
        return 0

    @cython.cfunc
    def _read_labels(self, segment: i32, labels: "LabelSegment", weights: Floats) -> i32:
        self._segment, self._label_weights, self._rows = segment, weights, labels.targets
        if self.unsearched:
            self._label_fields = labels.fields
        if not self._is_whole_base:
            self._source_offsets, self._sources = labels.source_offsets, labels.sources
        return 0

    @cython.cfunc
    def _add_words(self, offsets: I64s, choices: OutI64s, variant: i64) -> i32:
        """`variant` is its place, or -1 for labels."""
        is_held: i32
        at: i64
        for at in range(len(choices)):
            if variant >= 0 and at + _AHEAD < len(choices):
                coming: i64 = offsets[choices[at + _AHEAD] >> 16]
                prefetch(cython.address(self._documents[coming]))
                prefetch(cython.address(self._position_offsets[coming]))
                prefetch(cython.address(self._title_counts[coming]))
                prefetch(cython.address(self._passage_counts[coming]))
            word: i64 = choices[at] >> 16
            thousandths: i64 = choices[at] & 0xFFFF
            weight: f32 = thousandths / cython.cast(f32, 1000)
            first: i64 = offsets[word]
            end: i64 = offsets[word + 1]
            if variant >= 0:
                listed = cython.address(self._lists[self._listed + 4]) - 4
                listed[0], listed[1], listed[2] = self._numbered, first, variant
                listed[3], listed[4] = self._spans[word], thousandths
                self._listed += 5
            if end - first < _LONG_LIST:
                is_held = self._add_postings(first, end, weight, variant >= 0)
            else:
                with cython.nogil:
                    is_held = self._add_postings(first, end, weight, variant >= 0)
            if not is_held:
                choices[at] = word << 16
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def _add_postings(self, first: i64, end: i64, weight: f32, is_text: cython.bint) -> i32:
        """Returns whether any is of a visible document."""
        if is_text:
            return self._add_text_postings(first, end, weight)
        return self._add_label_postings(first, end, weight)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _add_text_postings(self, first: i64, end: i64, weight: f32) -> i32:
        # Counting in locals lets the compiler keep the arrays' addresses in registers.
        blocks: i64 = self._block_count
        shift: i64 = self._numbered - first
        passages: i64 = 0
        is_held: i32 = 0
        posting: i64
        for posting in range(first, end):
            document: i32 = self._documents[posting]
            row: i32 = document
            if not self._is_whole_base:
                row = self._rows[document]
                if not self._visible[row] or self._text_segments[row] != self._segment:
                    continue
            in_title: i32 = self._title_counts[posting]
            count: i64 = self._position_offsets[posting + 1] - self._position_offsets[posting]
            norm: f32 = 1 - _TEXT_B + self._text_slope * self._lengths[document]
            frequency: f32 = (count - in_title) / norm
            sums = cython.address(self._table.cells[row, 0])
            blocks = self._mark(row, blocks)
            is_held = 1
            if in_title:
                words: i32 = max(self._title_lengths[document], 1)
                frequency += _TITLE_WEIGHT * in_title / (1 - _TITLE_B + self._title_slope * words)
                sums[_IN_TITLE] = max(sums[_IN_TITLE], weight)
                self._table.title_lengths[row] = words
                self._table.title_marks[row >> 6] |= _ONE << (row & 63)
            sums[_FREQUENCY] += weight * frequency
            last = cython.cast("i32 *", sums) + _LAST_POSTING
            self._earlier[posting + shift], last[0] = last[0], posting + shift
            passages += self._passage_counts[posting]
        self._block_count = blocks
        self._numbered += max(end - first, 0)
        self._holders.passages += passages
        return is_held

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _add_label_postings(self, first: i64, end: i64, weight: f32) -> i32:
        """A page's labels repeat one another, so a word counts where it weighs most."""
        is_held: i32 = 0
        posting: i64
        for posting in range(first, end):
            label: i32 = self._documents[posting]
            row: i32 = self._target(label)
            if row >= 0:
                sums = cython.address(self._table.cells[row, 0])
                self._block_count = self._mark(row, self._block_count)
                is_held = 1
                sums[_IN_LABEL] = max(sums[_IN_LABEL], weight * self._label_weights[label])
        return is_held

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-2)
    def _target(self, label: i32) -> i32:
        """The visible row that a label names; -1 if none, or if no visible page holds it now."""
        if self.unsearched and self.unsearched >> (self._label_fields[label] & 63) & 1:
            return -1
        row: i32 = self._resolved[self._rows[label]]
        if self._is_whole_base:
            return max(row, -1)
        if row < 0 or not self._visible[row]:
            return -1
        at: i64
        for at in range(self._source_offsets[label], self._source_offsets[label + 1]):
            source: i32 = self._sources[at]
            if self._visible[source] and self._label_segments[source] == self._segment:
                return row
        return -1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def _mark(self, row: i32, blocks: i64) -> i64:
        """Takes and returns the count of marked blocks."""
        marks = cython.address(self._table.marks[row >> 6])
        self._table.blocks[blocks] = row >> 6
        is_new: i64 = marks[0] == 0
        marks[0] |= _ONE << (row & 63)
        return blocks + is_new

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def _clear(self, row: i64) -> i32:
        sums = cython.address(self._table.cells[row, 0])
        sums[_FREQUENCY] = sums[_IN_LABEL] = sums[_IN_TITLE] = sums[_LAST_POSTING] = 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _pour(self, holders: Holders) -> i32:
        """Empty the table into the holders' sets."""
        floor: f32 = _CODE_FLOOR if holders.is_code else 0
        total: f64 = 0
        weakest: f32 = 1
        at: i64
        for at in range(self._block_count):
            block: i64 = self._table.blocks[at]
            bits: u64 = self._table.marks[block]
            in_titles: u64 = self._table.title_marks[block]
            self._table.marks[block] = self._table.title_marks[block] = 0
            holders.rows.open(block, bits)
            if in_titles:
                holders.titles.open(block, in_titles)
            while bits:
                row: i64 = block << 6 | lowest_bit(bits)
                sums = cython.address(self._table.cells[row, 0])
                frequency: f32 = sums[_FREQUENCY] + sums[_IN_LABEL]
                share: f32 = frequency / (frequency + _K1)
                total, weakest = total + share, min(weakest, share)
                share = floor + (1 - floor) * share
                last: i32 = cython.cast("i32 *", sums)[_LAST_POSTING]
                # Where it is in a label alone, no passage will add to it.
                holders.rows.add(share if last else share * _FOR_A_LABEL, last)
                if in_titles >> (row & 63) & 1:
                    holders.titles.add(sqrt(sums[_IN_TITLE]), self._table.title_lengths[row])
                self._clear(row)
                bits &= bits - 1
        holders.total_share, holders.weakest = total, weakest
        return 0
