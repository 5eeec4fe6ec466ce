"""Read the postings of a word's variants, and work out what the word gives each holder, by BM25F.

A hidden document is passed over as its posting is read, so it has no part in what matches, in
what is corrected, or in how rare a word is.
"""

from collections.abc import Callable
from typing import TypeAlias

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.linkwise.arrays.memory import prefetch
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I32s,
    I64s,
    OutF32Table,
    OutI32s,
    OutU64s,
    f32,
    f64,
    i32,
    i64,
    u64,
)
from cython.cimports.linkwise.index.search.columns import Lists, Scope
from cython.cimports.linkwise.index.search.holders import Holders
from cython.cimports.linkwise.index.search.rowsets import RowSet, bit_count, first_from, lowest_bit

from linkwise.arrays import Ints

Variant: TypeAlias = tuple[Lists, Ints]
"""Some lists, and the choices of words that their `Vocabulary` gave."""

_K1 = cython.declare(f32, 1.8)
_TEXT_B = cython.declare(f32, 0.6)
_TITLE_B = cython.declare(f32, 0.5)
_TITLE_WEIGHT = cython.declare(f32, 4)
_FOR_A_LABEL = cython.declare(f32, 1.8)
_CODE_FLOOR = cython.declare(f32, 0.6)  # a rare code need only be there, however long the page
_LONG_LIST = cython.declare(i64, 5000)  # for which other threads are let run
_SLOW_POSTINGS = 300_000  # about two milliseconds
_KEPT_TABLES = 4
_MOST_POSTINGS = cython.declare(i64, (1 << 31) - 1)
_AHEAD = cython.declare(i64, 8)  # words or postings that are fetched from memory meanwhile

# A row's columns. They are reached through the row's address, so one bounds check serves them all.
_FREQUENCY = cython.declare(i32, 0)
_IN_LABEL = cython.declare(i32, 1)
_IN_TITLE = cython.declare(i32, 2)
_LAST_POSTING = cython.declare(i32, 3)  # an integer
_ONE = cython.declare(u64, 1)

_spare: list["_Table"] = []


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

    _scope: Scope
    _on_slow: Callable[[], None] | None
    _text_slope: f32
    _title_slope: f32
    # Of the word in hand
    _table: _Table
    _holders: Holders
    _block_count: i64
    _numbered: i64
    _lists: Lists
    _label_weights: F32s

    def __init__(self, scope: Scope, on_slow: Callable[[], None] | None) -> None:
        self._scope, self._on_slow = scope, on_slow
        self._text_slope = _TEXT_B / scope.census.text
        self._title_slope = _TITLE_B / scope.census.title

    def add(self, variants: list[Variant]) -> Holders:
        """Returns their holders, counted. Until they are taken, they have no rows."""
        sources = []
        lists: Lists
        choices: I64s
        words: i64 = 0
        postings: i64 = 0
        at: i64
        for lists, choices in variants:
            sources.append(lists)
            words += len(choices)
            for at in range(len(choices) if lists.is_text else 0):
                word: i64 = choices[at] >> 16
                postings += max(lists.offsets[word + 1] - lists.offsets[word], 0)
        if postings >= _MOST_POSTINGS:
            raise IndexError("A word has more postings than can be numbered")
        if postings > _SLOW_POSTINGS and self._on_slow:
            self._on_slow()
        self._begin()
        holders = self._holders = Holders(sources, words, postings)
        self._numbered = 1
        for at, (self._lists, choices) in enumerate(variants):
            if not self._lists.is_text:
                self._label_weights = self._lists.frequencies
            self._add_words(choices, at)
        holders.count = self._count(self._table.marks)
        return holders

    def take(self, is_code: cython.bint) -> None:
        table, holders, span = self._table, self._holders, self._scope.span
        rows: RowSet = RowSet(span, self._block_count, holders.count)
        if in_titles := self._count(table.title_marks):
            holders.titles = RowSet(span, min(self._block_count, in_titles), in_titles)
            holders.size += holders.titles.size
        holders.rows, holders.is_code = rows, is_code
        holders.size += rows.size
        if rows.size < _LONG_LIST:
            self._pour(holders)
        else:
            with cython.nogil:
                self._pour(holders)
        self._end()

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
        labels: Lists
        for labels in self._scope.lists:
            for key in () if labels.is_text else keys:
                at: i64 = first_from(labels.keys, key)
                end: i64 = at
                while key and end < len(labels.keys) and labels.keys[end] == key:
                    end += 1
                if end > at:
                    self._begin()
                    self._lists, self._label_weights = labels, labels.namings
                    self._add_labels(labels.by_key, at, end, 1)
        if self._table is None:
            return None
        table = self._table
        rows: RowSet = RowSet(self._scope.span, self._block_count, self._count(table.marks))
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
                self._table = _Table(1)  # even an empty collection takes the address of a row
            if len(self._table.marks) < self._scope.span:
                self._table = _Table(self._scope.span + self._scope.span // 8)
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
    def _add_words(self, choices: I64s, source: i32) -> i32:
        lists, holders = self._lists, self._holders
        is_held: i32
        at: i64
        for at in range(len(choices)):
            if at + _AHEAD < len(choices):
                coming: i64 = lists.offsets[choices[at + _AHEAD] >> 16]
                prefetch(cython.address(lists.documents[coming]))
                if lists.is_text:
                    prefetch(cython.address(lists.position_offsets[coming]))
                    prefetch(cython.address(lists.title_counts[coming]))
                    prefetch(cython.address(lists.passage_counts[coming]))
            listed = holders.words + holders.word_count
            holders.word_count += 1
            listed.word, listed.source = choices[at] >> 16, source
            listed.number, listed.first = self._numbered, lists.offsets[listed.word]
            end: i64 = lists.offsets[listed.word + 1]
            weight: f32 = (choices[at] & 0xFFFF) / cython.cast(f32, 1000)
            if end - listed.first < _LONG_LIST:
                is_held = self._add_postings(listed.first, end, weight)
            else:
                with cython.nogil:
                    is_held = self._add_postings(listed.first, end, weight)
            listed.weight = choices[at] & 0xFFFF if is_held else 0
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def _add_postings(self, first: i64, end: i64, weight: f32) -> i32:
        """Returns whether any is of a visible document."""
        if self._lists.is_text:
            return self._add_texts(first, end, weight)
        return self._add_labels(self._lists.documents, first, end, weight)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _add_texts(self, first: i64, end: i64, weight: f32) -> i32:
        if not 0 <= first < end:
            return 0
        # With both ends checked, the postings are read through pointers, which stay in registers.
        documents = cython.address(self._lists.documents[end - 1]) - (end - 1)
        offsets = cython.address(self._lists.position_offsets[end]) - end
        title_counts = cython.address(self._lists.title_counts[end - 1]) - (end - 1)
        passage_counts = cython.address(self._lists.passage_counts[end - 1]) - (end - 1)
        cells, marks = cython.address(self._table.cells[0, 0]), cython.address(self._table.marks[0])
        marked, earlier = cython.address(self._table.blocks[0]), self._holders.earlier
        size: u64 = len(self._scope.visible)
        is_whole_base: cython.bint = self._scope.is_whole_base
        text_slope: f32 = self._text_slope
        blocks: i64 = self._block_count
        shift: i64 = self._numbered - first
        passages: i64 = 0
        is_held: i32 = 0
        posting: i64
        for posting in range(first, end):
            document: i64 = documents[posting]
            row: i64 = document
            if not is_whole_base:
                row = self._lists.rows[document]
                if not self._scope.visible[row]:
                    continue
                if self._scope.text_segments[row] != self._lists.segment:
                    continue
            if cython.cast(u64, row) >= size:
                with cython.gil:
                    raise IndexError("A posting lies outside the collection")
            prefetch(cells + 4 * cython.cast(i64, documents[min(posting + 2 * _AHEAD, end - 1)]))
            in_title: i32 = title_counts[posting]
            norm: f32 = 1 - _TEXT_B + text_slope * self._lists.lengths[document]
            frequency: f32 = (offsets[posting + 1] - offsets[posting] - in_title) / norm
            sums = cells + 4 * row
            marked[blocks] = row >> 6
            blocks += marks[row >> 6] == 0
            marks[row >> 6] |= _ONE << (row & 63)
            is_held = 1
            if in_title:
                words: i32 = max(self._lists.title_lengths[document], 1)
                frequency += _TITLE_WEIGHT * in_title / (1 - _TITLE_B + self._title_slope * words)
                sums[_IN_TITLE] = max(sums[_IN_TITLE], weight)
                self._table.title_lengths[row] = words
                self._table.title_marks[row >> 6] |= _ONE << (row & 63)
            sums[_FREQUENCY] += weight * frequency
            last = cython.cast("i32 *", sums) + _LAST_POSTING
            earlier[posting + shift], last[0] = last[0], posting + shift
            passages += passage_counts[posting]
        self._block_count = blocks
        self._numbered += end - first
        self._holders.passages += passages
        return is_held

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _add_labels(self, labels: I32s, first: i64, end: i64, weight: f32) -> i32:
        """A page's labels repeat one another, so a word counts where it weighs most."""
        is_held: i32 = 0
        posting: i64
        for posting in range(first, end):
            if posting + _AHEAD < end:
                prefetch(cython.address(self._lists.rows[labels[posting + _AHEAD]]))
                prefetch(cython.address(self._label_weights[labels[posting + _AHEAD]]))
            label: i32 = labels[posting]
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
        unsearched: u64 = self._scope.unsearched
        if unsearched and unsearched >> (self._lists.fields[label] & 63) & 1:
            return -1
        row: i32 = self._scope.resolved[self._lists.rows[label]]
        if self._scope.is_whole_base:
            return max(row, -1)
        if row < 0 or not self._scope.visible[row]:
            return -1
        at: i64
        for at in range(self._lists.source_offsets[label], self._lists.source_offsets[label + 1]):
            source: i32 = self._lists.sources[at]
            is_current: cython.bint = self._scope.label_segments[source] == self._lists.segment
            if is_current and self._scope.visible[source]:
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
        cells, member = cython.address(self._table.cells[0, 0]), holders.rows.members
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
            while in_titles:
                row: i64 = block << 6 | lowest_bit(in_titles)
                holders.titles.add(sqrt(cells[4 * row + _IN_TITLE]), self._table.title_lengths[row])
                in_titles &= in_titles - 1
            holders.rows.count += bit_count(bits)
            most: f32 = 0
            while bits:
                sums = cells + 4 * (block << 6 | lowest_bit(bits))
                frequency: f32 = sums[_FREQUENCY] + sums[_IN_LABEL]
                share: f32 = frequency / (frequency + _K1)
                total, weakest = total + share, min(weakest, share)
                member.tag = cython.cast("i32 *", sums)[_LAST_POSTING]
                # Where it is in a label alone, no passage will add to it.
                member.value = (floor + (1 - floor) * share) * (1 if member.tag else _FOR_A_LABEL)
                most = max(most, member.value)
                sums[0] = sums[1] = sums[2] = sums[3] = 0
                member += 1
                bits &= bits - 1
            holders.rows.blocks[at + 1].most = most
        holders.total_share, holders.weakest = total, weakest
        return 0
