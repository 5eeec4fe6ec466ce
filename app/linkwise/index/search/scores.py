"""Add up what a query's words give each document.

Matches are counted from bits, so a total is exact. They are scored a block of 64 rows at a time,
and only where the block's highest values could reach the results that are asked for. That is
MaxScore with block maxima, and it gives the very results that scoring every match would.
"""

from typing import NamedTuple, TypeAlias

import cython
import numpy as np
from cython.cimports.linkwise.arrays.arena import zero_f32s, zero_i32s, zero_u64s
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I32s,
    OutF32s,
    OutI32s,
    OutU64s,
    U64s,
    f32,
    f64,
    i32,
    i64,
    u64,
)
from cython.cimports.linkwise.arrays.top import Top
from cython.cimports.linkwise.index.search.columns import Scope
from cython.cimports.linkwise.index.search.rowsets import RowSet, bit_count, lowest_bit

from linkwise.arrays import Floats, Ints, Mask

Need: TypeAlias = list[list[list[RowSet]]]
"""A row meets it by one of its ways. A way lists groups, and a row must be in a set of each."""

_BY_RELEVANCE = cython.declare(f32, 0.5)  # the best passage is the other half
_FEW_MATCHES = cython.declare(i64, 500)  # which take less time to score than to bound
_MARGIN = cython.declare(f32, 1.0001)  # a bound is summed in another order than a score
_ONE = cython.declare(u64, 1)
# The columns of the sums, which are by row of one block; and of the bounds, which are by block.
_RELEVANCE = cython.declare(i32, 0)
_QUERY_IN_TITLE = cython.declare(i32, 1)
_NAMING = cython.declare(i32, 2)
_TITLE_IN_QUERY = cython.declare(i32, 3)
_BOUND = cython.declare(i32, 0)  # the whole of a block's, which takes the place of its relevance


class Factors(NamedTuple):
    """What scores are multiplied by. None is negative."""

    by_row: Floats
    by_block: Floats
    """The highest of each."""

    @classmethod
    def of(cls, by_row: Floats) -> "Factors":
        return cls(by_row, np.maximum.reduceat(by_row, np.arange(0, len(by_row), 64)))


@cython.final
@cython.cclass
class Shortlist:
    """The best matches, the best first, and what is known of each before it is read."""

    rows = cython.declare(OutI32s, visibility="readonly")
    ranks = cython.declare(OutI32s, visibility="readonly")
    """By their ids."""
    scores = cython.declare(OutF32s, visibility="readonly")
    relevance = cython.declare(OutF32s, visibility="readonly")
    naming = cython.declare(OutF32s, visibility="readonly")
    support = cython.declare(OutF32s, visibility="readonly")
    """What it gains from the matches that link to it."""


@cython.final
@cython.cclass
class _Word:
    rows: RowSet
    titles: RowSet
    weight: f32
    naming: f32


@cython.final
@cython.cclass
class Scores:
    """`add` each word and `name` any pages, and then `finish`, before asking anything."""

    count = cython.declare(i64, visibility="readonly")
    """Of the matches."""
    _scope: Scope
    _span: i64
    _words: list[_Word]
    """The lightest first."""
    _names: list[RowSet]
    _matches: OutU64s
    _by_naming: f32
    _factors: F32s
    _block_factors: F32s
    _has_factors: cython.bint
    _sums: OutF32s

    def __init__(self, scope: Scope, by_naming: f32, factors: Factors | None) -> None:
        self._scope, self._span, self._by_naming = scope, scope.span, by_naming
        self._words, self._names = [], []
        self._matches, self._sums = zero_u64s(self._span), zero_f32s(4 * 64)
        if factors is not None:
            self._has_factors = True
            self._factors, self._block_factors = factors

    def add(self, rows: RowSet, titles: RowSet | None, weight: f32, naming: f32) -> None:
        """A word's holders. `naming` is its weight towards a title's being what was typed."""
        word = _Word()
        word.rows, word.weight, word.naming = rows, weight, naming
        if titles is not None and naming:
            word.titles = titles
        place: i64 = len(self._words)
        while place and self._word(place - 1).weight > weight:
            place -= 1
        self._words.insert(place, word)
        self._admit(rows, True)

    def name(self, rows: RowSet, is_match: cython.bint) -> None:
        """Pages that the whole query is a name of. With `is_match` they match for that alone."""
        self._names.append(rows)
        self._admit(rows, is_match)

    def finish(self, needs: list[Need], admitted: Mask | None, total: f32, naming: f32) -> None:
        """Keep the admitted matches that meet every need. Relevance is a share of `total`, and
        what a title covers of the query is a share of `naming`."""
        word: _Word
        for word in self._words:
            word.weight, word.naming = word.weight / total, word.naming / naming
        if admitted is not None:
            self._matches = self._within(admitted)
        block: i64
        for need in needs:
            for block in range(self._span):
                if self._matches[block]:
                    self._matches[block] &= _meeting(need, block)
        for block in range(self._span):
            self.count += bit_count(self._matches[block])

    def rows(self) -> Ints:
        """The matches, ascending."""
        found = np.empty(self.count, np.int32)
        out: OutI32s = found
        count: i64 = 0
        block: i64
        for block in range(self._span):
            bits: u64 = self._matches[block]
            while bits:
                out[count] = block << 6 | lowest_bit(bits)
                count += 1
                bits &= bits - 1
        return found

    def best(self, count: i64, within: Mask | None = None) -> tuple[Ints, Floats]:
        """The first matches and their scores, ties by id."""
        found = self._best(count, self._matches if within is None else self._within(within))
        return np.asarray(found.rows), np.asarray(found.scores)

    def shortlist(self, count: i64) -> Shortlist:
        found = self._best(count, self._matches)
        count = len(found.rows)
        found.relevance, found.naming = zero_f32s(count), zero_f32s(count)
        found.support = zero_f32s(count)
        self._parts(found.rows, found.relevance, found.naming)
        best: f32 = 0
        at: i64
        for at in range(count):
            best = max(best, found.relevance[at])
        for at in range(count if best else 0):
            found.support[at] = self._support(found.rows[at], best)
        return found

    def signals(self, wanted: Ints) -> Floats:
        """(2, rows): what relevance adds to a score and what naming adds, before any factor.
        Both are 0 where a row is no match."""
        found = np.zeros((2, len(wanted)), np.float32)
        relevance: OutF32s = found[0]
        naming: OutF32s = found[1]
        self._parts(np.ascontiguousarray(wanted, np.int32), relevance, naming)
        at: i64
        for at in range(len(naming)):
            relevance[at], naming[at] = _BY_RELEVANCE * relevance[at], self._for_naming(naming[at])
        return found

    def unmet(self, needs: list[Need], row: i64) -> list[int]:
        """The places of the needs that a row does not meet."""
        if not 0 <= row >> 6 < self._span:
            raise IndexError("A row lies outside the collection")
        places: list[int] = []
        place: i64
        for place in range(len(needs)):
            if not _meeting(needs[place], row >> 6) >> (row & 63) & 1:
                places.append(place)
        return places

    def is_met(self, needs: list[Need]) -> bool:
        """Whether any match meets them all."""
        block: i64
        for block in range(self._span):
            bits: u64 = self._matches[block]
            for need in needs:
                if bits:
                    bits &= _meeting(need, block)
            if bits:
                return True
        return False

    @cython.cfunc
    @cython.inline
    def _word(self, place: i64) -> _Word:
        return cython.cast(_Word, self._words[place])

    @cython.cfunc
    def _admit(self, rows: RowSet, is_match: cython.bint) -> i32:
        if rows.span != self._span:  # its blocks are read through pointers
            raise IndexError("These rows are another view's")
        at: i64
        for at in range(1, rows.block_count if is_match else 0):
            self._matches[rows.blocks[at].number] |= rows.blocks[at].bits
        return 0

    @cython.cfunc
    def _within(self, mask: Mask) -> OutU64s:
        packed = np.packbits(mask, bitorder="little")
        packed.resize(8 * self._span, refcheck=False)
        return packed.view("<u8") & np.asarray(self._matches)  # type: ignore[no-any-return]

    @cython.cfunc
    def _best(self, count: i64, matches: U64s) -> Shortlist:
        """With only its rows, ranks and scores."""
        top: Top = Top(min(count, self.count))
        at: i64
        if self.count > _FEW_MATCHES + 8 * count:
            self._score_likely(matches, top)
        else:
            for at in range(self._span):
                if matches[at]:
                    self._score(at, matches[at], top)
        top.sort()
        found: Shortlist = Shortlist()
        found.rows, found.ranks = zero_i32s(top.count), zero_i32s(top.count)
        found.scores = zero_f32s(top.count)
        for at in range(top.count):
            entry = top.entries + at
            found.rows[at], found.ranks[at], found.scores[at] = entry.item, entry.rank, entry.score
        return found

    @cython.cfunc
    def _parts(self, rows: I32s, relevance: OutF32s, naming: OutF32s) -> i32:
        """Fill in those of the rows that match."""
        at: i64 = 0
        while at < len(rows):
            block: i64 = rows[at] >> 6
            bits: u64 = 0
            end: i64 = at
            while end < len(rows) and rows[end] >> 6 == block:
                bits |= _ONE << (rows[end] & 63)
                end += 1
            bits &= self._matches[block]
            self._sum(block, bits)
            while at < end:
                if bits >> (rows[at] & 63) & 1:
                    sums = cython.address(self._sums[4 * (rows[at] & 63)])
                    relevance[at] = sums[_RELEVANCE]
                    naming[at] = _naming(
                        sums[_NAMING], sums[_QUERY_IN_TITLE], sums[_TITLE_IN_QUERY]
                    )
                at += 1
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def _support(self, row: i32, best: f32) -> f32:
        """By the relevance of the visible pages that link to it, beside the `best`. The pages that
        use a term link to the one that defines it."""
        scope = self._scope
        if row + 1 >= len(scope.link_offsets):
            return 0
        support: f64 = 0
        links: i64 = 0
        link: i64
        for link in range(scope.link_offsets[row], scope.link_offsets[row + 1]):
            source: i32 = scope.link_sources[link]
            links += scope.visible[source]
            if self._matches[source >> 6] >> (source & 63) & 1:
                share: f32 = min(self._relevance(source) / best, 1)
                support += share * share
        return best * support / (support + links + 2)

    @cython.cfunc
    def _score_likely(self, matches: U64s, top: Top) -> i32:
        """The blocks with the highest bounds set the score to beat. Of the other rows, those are
        scored that hold a word without which they could not."""
        table: OutF32s = self._bounds()
        likeliest: Top = Top(top.size)
        block: i64
        for block in range(self._span):
            if matches[block]:
                limits = cython.address(table[3 * block])
                naming: f32 = _naming(limits[_NAMING], limits[_QUERY_IN_TITLE], 1)
                limits[_NAMING] = self._for_naming(naming)
                bound: f32 = _BY_RELEVANCE * limits[_RELEVANCE] + limits[_NAMING]
                limits[_BOUND] = bound * self._block_factor(block)
                if limits[_BOUND] >= likeliest.least:
                    likeliest.offer(limits[_BOUND], block, block)
        likeliest.sort()
        at: i64
        for at in range(likeliest.count):
            block = likeliest.entries[at].item
            self._score_within_reach(block, matches[block], table[3 * block + _NAMING], top)
            table[3 * block + _BOUND] = -1
        for block in range(self._span):
            if matches[block] and table[3 * block + _BOUND] >= max(top.least, 0):
                self._score_within_reach(block, matches[block], table[3 * block + _NAMING], top)
        return 0

    @cython.cfunc
    def _score_within_reach(self, block: i64, matches: u64, for_naming: f32, top: Top) -> i32:
        factor: f32 = self._block_factor(block)
        bound: f32 = for_naming
        bits: u64 = matches if bound * factor >= top.least else 0
        place: i64
        for place in range(len(self._words)):
            word: _Word = self._word(place)
            own = word.rows.blocks + word.rows.places[block]
            bound += _BY_RELEVANCE * word.weight * own.most
            if bound * factor >= top.least:
                bits |= own.bits
        if bits & matches:
            self._score(block, bits & matches, top)
        return 0

    @cython.cfunc
    def _bounds(self) -> OutF32s:
        table: OutF32s = zero_f32s(3 * self._span)
        word: _Word
        rows: RowSet
        at: i64
        for word in self._words:
            for at in range(1, word.rows.block_count):
                own = word.rows.blocks + at
                table[3 * own.number + _RELEVANCE] += word.weight * own.most
            for at in range(1, word.titles.block_count if word.titles is not None else 0):
                own = word.titles.blocks + at
                table[3 * own.number + _QUERY_IN_TITLE] += word.naming * own.most
        for rows in self._names:
            for at in range(1, rows.block_count):
                own = rows.blocks + at
                table[3 * own.number + _NAMING] = max(table[3 * own.number + _NAMING], own.most)
        return table

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def _block_factor(self, block: i64) -> f32:
        factor: f32 = self._block_factors[block] * _MARGIN if self._has_factors else _MARGIN
        return factor

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _for_naming(self, naming: f32) -> f32:
        added: f32 = self._by_naming * naming * (0.6 * naming + 0.4)
        return added

    @cython.cfunc
    def _score(self, block: i64, bits: u64, top: Top) -> i32:
        self._sum(block, bits)
        while bits:
            row: i64 = block << 6 | lowest_bit(bits)
            sums = cython.address(self._sums[4 * (row & 63)])
            score: f32 = _BY_RELEVANCE * sums[_RELEVANCE]
            if sums[_QUERY_IN_TITLE] or sums[_NAMING]:
                score += self._for_naming(
                    _naming(sums[_NAMING], sums[_QUERY_IN_TITLE], sums[_TITLE_IN_QUERY])
                )
            if self._has_factors:
                score *= self._factors[row]
            if score >= top.least:
                top.offer(score, self._scope.id_ranks[row], row)
            bits &= bits - 1
        return 0

    @cython.cfunc
    def _sum(self, block: i64, wanted: u64) -> i32:
        """Fill `_sums` for some rows of a block, which must lie within the span."""
        sums = cython.address(self._sums[0])
        bits: u64 = wanted
        while bits:
            own_sums = sums + 4 * lowest_bit(bits)
            own_sums[0] = own_sums[1] = own_sums[2] = own_sums[3] = 0
            bits &= bits - 1
        place: i64
        for place in range(len(self._words)):
            word: _Word = self._word(place)
            own = word.rows.blocks + word.rows.places[block]
            members, bits = word.rows.members + own.first, own.bits & wanted
            while bits:
                member = members + bit_count(own.bits & (bits - 1) & ~bits)
                sums[4 * lowest_bit(bits) + _RELEVANCE] += word.weight * member.value
                bits &= bits - 1
            if word.titles is not None:
                own = word.titles.blocks + word.titles.places[block]
                members, bits = word.titles.members + own.first, own.bits & wanted
                while bits:
                    member = members + bit_count(own.bits & (bits - 1) & ~bits)
                    own_sums = sums + 4 * lowest_bit(bits)
                    own_sums[_QUERY_IN_TITLE] += word.naming * member.value
                    own_sums[_TITLE_IN_QUERY] += 1 / cython.cast(f32, member.tag)
                    bits &= bits - 1
        rows: RowSet
        for rows in self._names:
            bits = rows.blocks[rows.places[block]].bits & wanted
            while bits:
                own_sums = sums + 4 * lowest_bit(bits)
                named: f32 = rows.find(block << 6 | lowest_bit(bits)).value
                own_sums[_NAMING] = max(own_sums[_NAMING], named)
                bits &= bits - 1
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def _relevance(self, row: i64) -> f32:
        relevance: f32 = 0
        place: i64
        for place in range(len(self._words)):
            word: _Word = self._word(place)
            if member := word.rows.find(row):
                relevance += word.weight * member.value
        return relevance


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _naming(by_label: f32, covered: f32, fit: f32) -> f32:
    """How surely the query names a page: by one of its labels, or since its title covers the
    query and holds little else."""
    covered, fit = min(covered, 1), min(fit, 1)
    return max(by_label, covered * covered * covered * fit * fit)


@cython.cfunc
def _meeting(need: Need, block: i64) -> u64:
    """The rows of a block that meet a need."""
    found: u64 = 0
    way: list[list[RowSet]]
    group: list[RowSet]
    rows: RowSet
    for way in need:
        bits: u64 = ~cython.cast(u64, 0)
        for group in way:
            held: u64 = 0
            for rows in group:
                held |= rows.blocks[rows.places[block]].bits
            bits &= held
        found |= bits
    return found
