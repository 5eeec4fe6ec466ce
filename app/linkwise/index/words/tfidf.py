"""Cosine similarity of TF-IDF vectors, and what else a query's words share with a document's."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.linkwise.arrays.arena import zero_f32s, zero_i32s, zero_i64s
from cython.cimports.linkwise.arrays.memory import prefetch
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I8s,
    I32s,
    I64s,
    OutF32s,
    OutF32Table,
    OutI32s,
    OutI64s,
    U8s,
    f32,
    f64,
    i32,
    i64,
)
from cython.cimports.linkwise.arrays.top import Top
from cython.cimports.linkwise.index.selection import Selection

from linkwise.arrays import Floats, Ints
from linkwise.arrays.scratch import borrow, give_back
from linkwise.index.words.index import Words

OVERLAP = (
    *("cosine", "top", "coverage", "rarity", "title", "title-share", "title-rarest"),
    *("own-title-share", "both-titles", "length", "title-weight"),
)
"""The rows of `TfidfQuery.overlap`."""

_POSTINGS = cython.declare(i64, 20_000)
_POSTINGS_PER_RESULT = cython.declare(i64, 100)
_MOST_WIDENING = 16
_LOW_HALF = cython.declare(i64, (1 << 32) - 1)


@cython.cfunc
@cython.inline
@cython.exceptval(-1)
def _expect(keys: I32s, values: F32s, first: i64, end: i64) -> i32:
    """Have the processor fetch the start of a list that will soon be read."""
    at: i64
    for at in range(first, min(end, first + 1024), 16):
        prefetch(cython.address(keys[at]))
        prefetch(cython.address(values[at]))
    return 0


@cython.final
@cython.cclass
class _Bags:
    """The terms of one segment's documents."""

    offsets: I64s
    terms: I32s
    frequencies: F32s
    title_counts: U8s
    inverse_norms: F32s
    lengths: F32s

    def __init__(self, words: Words, number: int) -> None:
        segment = words.segments[number]
        self.offsets, self.terms = segment.offsets, segment.terms
        self.frequencies, self.title_counts = segment.frequencies, segment.title_counts
        self.inverse_norms, self.lengths = words.inverse_norms[number], segment.word_counts

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def pick(self, number: i32, weights: OutF32s, picked: OutI32s) -> i64:
        """Put in `picked` the places in a document's bag of its title's terms and of those that
        have a weight, and count them. It has no branch, since that cannot be foretold."""
        first: i64 = self.offsets[number]
        count: i64 = 0
        entry: i64
        for entry in range(first, self.offsets[number + 1]):
            picked[count] = entry - first
            count += (weights[self.terms[entry]] != 0) | (self.title_counts[entry] != 0)
        return count


@cython.final
@cython.cclass
class _Postings:
    """The documents of one segment's terms."""

    numbers: I32s
    frequencies: F32s
    rows: I32s
    inverse_norms: F32s
    word_counts: F32s
    _terms: I32s
    _offsets: I64s

    def __init__(self, words: Words, number: int) -> None:
        segment = words.segments[number]
        self._terms, self._offsets = segment.posted_terms, segment.posting_offsets
        self.numbers, self.frequencies = segment.posting_numbers, segment.posting_frequencies
        self.rows, self.inverse_norms = words.map.rows[number], words.inverse_norms[number]
        self.word_counts = segment.word_counts

    @cython.cfunc
    def seek(self, terms: I32s, starts: OutI64s, lengths: OutI64s) -> i32:
        """Write where each term's postings are, and have the processor fetch the first."""
        at: i64
        for at in range(len(terms)):
            low: i64 = 0
            high: i64 = len(self._terms)
            if terms[at] < high and self._terms[terms[at]] == terms[at]:  # a base has every term
                low = high = terms[at]
            while low < high:
                middle: i64 = (low + high) >> 1
                if self._terms[middle] < terms[at]:
                    low = middle + 1
                else:
                    high = middle
            starts[at], lengths[at] = self._offsets[low], 0
            if low < len(self._terms) and self._terms[low] == terms[at]:
                lengths[at] = self._offsets[low + 1] - starts[at]
                _expect(self.numbers, self.frequencies, starts[at], starts[at] + 1)
        return 0


@cython.final
@cython.cclass
class _Columns:
    """The arrays of some `Words`, typed once for all of a view's queries."""

    words: Words
    idf: F32s
    segment_of: I8s
    number_of: I32s
    _bags: list[_Bags | None]
    _postings: list[_Postings]

    def __init__(self, words: Words) -> None:
        self.words, self.idf = words, words.idf
        self.segment_of, self.number_of = words.map.segment_of, words.map.number_of
        self._bags, self._postings = [None] * len(words.segments), []

    @cython.cfunc
    @cython.inline
    def bags_of(self, row: i32) -> _Bags:
        """Those of the segment that holds a live row."""
        segment: i64 = self.segment_of[row]
        if (bags := self._bags[segment]) is None:
            bags = self._bags[segment] = _Bags(self.words, segment)
        return bags

    @cython.cfunc
    def postings(self) -> list[_Postings]:
        """By segment."""
        if not self._postings:
            self._postings = [_Postings(self.words, at) for at in range(len(self._bags))]
        return self._postings

    @cython.cfunc
    def expect(self, rows: I32s) -> i32:
        """Have the processor fetch the starts of these rows' bags, all at once."""
        at: i64
        for at in range(min(len(rows), 200)):
            bags: _Bags = self.bags_of(rows[at])
            number: i32 = self.number_of[rows[at]]
            prefetch(cython.address(bags.inverse_norms[number]))
            if bags.offsets[number] < len(bags.terms):
                _expect(
                    bags.terms, bags.frequencies, bags.offsets[number], bags.offsets[number + 1]
                )
                prefetch(cython.address(bags.title_counts[bags.offsets[number]]))
        return 0


@cython.final
@cython.cclass
class TfidfQuery:
    """`weights` is a TF-IDF vector over the distinct `terms`. Those of weight 0 play no part."""

    _columns: _Columns
    _terms: I32s
    _weights: F32s
    _idf: F32s

    def __init__(self, words: Words, everything: Selection, terms: Ints, weights: Floats) -> None:
        """`everything` is the view's, and keeps what its queries share."""
        self._columns = everything.kept(_Columns, words)
        self._idf = self._columns.idf
        self._terms = np.ascontiguousarray(terms, np.int32)
        self._weights = np.ascontiguousarray(weights, np.float32)

    def nearest(self, selection: Selection, count: int) -> Ints:
        """About the `count` most similar documents, among those that share a word."""
        return self.estimates(selection, count)[0]

    def estimates(self, selection: Selection, count: i64) -> tuple[Ints, Floats]:
        """The `nearest` documents with their cosines, which may leave out common words.

        It reads a budget of postings that does not grow with the collection, the heaviest first.
        """
        words = self._columns.words
        budget: i64 = max(_POSTINGS, _POSTINGS_PER_RESULT * count)
        top: Top = Top(min(count, len(self._columns.segment_of)))
        at: i64
        if not selection.is_filtered:
            self._read_postings(selection, budget, top)
        else:  # a filter drops most of what is read
            widening = min(words.count // max(selection.scope.count, 1), _MOST_WIDENING)
            if selection.count * words.mean_length <= 2 * budget * max(widening, 2):
                selected: I32s = np.ascontiguousarray(selection.rows, np.int32)
                cosines: F32s = self.scores(selection.rows)
                for at in range(len(selected)):
                    if cosines[at] > 0 and cosines[at] >= top.least:
                        top.offer(cosines[at], selected[at], selected[at])
            else:
                self._read_postings(selection, budget * widening, top)
        top.sort()
        rows, scores = np.empty(top.count, np.int32), np.empty(top.count, np.float32)
        out_rows: OutI32s = rows
        out: OutF32s = scores
        for at in range(top.count):
            out_rows[at], out[at] = top.entries[at].item, top.entries[at].score
        return rows, scores

    def scores(self, wanted: Ints) -> Floats:
        """Exact cosines with live rows."""
        rows: I32s = np.ascontiguousarray(wanted, np.int32)
        found = np.empty(len(rows), np.float32)
        out: OutF32s = found
        self._columns.expect(rows)
        scratch = borrow(len(self._idf))
        dense: OutF32s = scratch
        at: i64
        entry: i64
        for at in range(len(self._terms)):
            dense[self._terms[at]] = self._weights[at] * self._idf[self._terms[at]]
        for at in range(len(rows)):
            bags: _Bags = self._columns.bags_of(rows[at])
            number: i32 = self._columns.number_of[rows[at]]
            total: f64 = 0
            for entry in range(bags.offsets[number], bags.offsets[number + 1]):
                total += dense[bags.terms[entry]] * bags.frequencies[entry]
            out[at] = min(total * bags.inverse_norms[number], 1)  # a large base's norms may lag
        self._return(scratch, dense)
        return found

    def overlap(self, wanted: Ints, title: Ints) -> Floats:
        """(`OVERLAP`, rows). `title` has the terms of the query's title, and negative others."""
        rows: I32s = np.ascontiguousarray(wanted, np.int32)
        title_terms: I32s = title
        users: I32s = self._columns.words.own_counts
        found = np.empty((len(OVERLAP), len(rows)), np.float32)
        out: OutF32Table = found
        self._columns.expect(rows)
        scratch = borrow(len(self._idf))
        dense: OutF32s = self._spread(scratch)
        own_title: f64 = 1e-6
        at: i64
        for at in range(len(title_terms)):  # a negative weight marks a word of the title
            if title_terms[at] >= 0 and dense[title_terms[at]] > 0:
                dense[title_terms[at]] *= -1
                own_title += self._idf[title_terms[at]]
        picked: OutI32s = zero_i32s(512)
        place: i64
        for at in range(len(rows)):
            bags: _Bags = self._columns.bags_of(rows[at])
            number: i32 = self._columns.number_of[rows[at]]
            first: i64 = bags.offsets[number]
            if bags.offsets[number + 1] - first > len(picked):
                picked = zero_i32s(2 * (bags.offsets[number + 1] - first))
            cosine: f64 = 0
            top: f64 = 0
            coverage: f64 = 0
            rarity: f64 = 0
            whole_title: f64 = 0
            shared_title: f64 = 0
            title_product: f64 = 0
            rarest: f64 = 0
            in_own_title: f64 = 0
            in_both: f64 = 0
            for place in range(bags.pick(number, dense, picked)):
                entry: i64 = first + picked[place]
                term: i32 = bags.terms[entry]
                if bags.title_counts[entry]:
                    whole_title += self._idf[term]
                if not dense[term]:
                    continue
                weight: f64 = abs(dense[term])
                idf: f64 = self._idf[term]
                product: f64 = weight * idf * bags.frequencies[entry]
                cosine, top = cosine + product, max(top, product)
                coverage += weight * weight
                rarity += 1.0 / users[term]
                in_own_title += idf * (dense[term] < 0)
                if bags.title_counts[entry]:
                    shared_title, rarest = shared_title + idf, max(rarest, idf)
                    title_product += weight * idf
                    in_both += idf * (dense[term] < 0)
            inverse_norm: f32 = bags.inverse_norms[number]
            out[0, at], out[1, at] = min(cosine * inverse_norm, 1), top * inverse_norm
            out[2, at], out[3, at] = coverage, rarity
            out[4, at] = title_product / sqrt(whole_title + 1)
            out[5, at], out[6, at] = shared_title / (whole_title + 1e-6), rarest
            out[7, at] = in_own_title / own_title
            out[8, at] = in_both / sqrt(own_title * whole_title + 1e-6)
            out[9, at], out[10, at] = bags.lengths[number], whole_title
        self._return(scratch, dense)
        return found

    def cosines_with_lists(self, all_owners: Ints, all_terms: Ints, count: i64) -> Floats:
        """With `count` short lists of terms, given as pairs. A repeat counts by its square root,
        and a negative term not at all."""
        owners: I64s = all_owners
        terms: I32s = all_terms
        # Each list as a chain through the pairs, which are counted from 1.
        heads: OutI32s = zero_i32s(count)
        following: OutI32s = zero_i32s(len(terms) + 1)
        at: i64
        for at in range(len(terms)):
            if terms[at] >= 0:
                following[at + 1], heads[owners[at]] = heads[owners[at]], at + 1
                prefetch(cython.address(self._idf[min(terms[at], len(self._idf) - 1)]))
        found = np.empty(count, np.float32)
        out: OutF32s = found
        scratch = borrow(len(self._idf))
        dense: OutF32s = self._spread(scratch)
        for at in range(count):
            product: f64 = 0
            square: f64 = 1
            pair: i64 = heads[at]
            while pair:
                repeats: i64 = 1
                other: i64 = pair
                while following[other]:  # take its repeats out of the chain
                    if terms[following[other] - 1] == terms[pair - 1]:
                        repeats, following[other] = repeats + 1, following[following[other]]
                    else:
                        other = following[other]
                term: i64 = min(terms[pair - 1], len(self._idf) - 1)
                weight: f64 = sqrt(repeats) * self._idf[term]
                product, square = product + weight * dense[term], square + weight * weight
                pair = following[pair]
            out[at] = product / sqrt(square)
        self._return(scratch, dense)
        return found

    def heaviest_users(self, each: i64, total: i64) -> tuple[Ints, Floats]:
        """The documents that make most of its rarest terms, up to `each` a term and about `total`
        in all: (terms, each) rows, padded with -1, and the terms' weights."""
        holders: I32s = self._columns.words.document_counts
        keys = np.empty(len(self._terms), np.int64)
        by_rarity: OutI64s = keys
        count: i64 = 0
        at: i64
        for at in range(len(self._terms)):
            if self._weights[at]:
                by_rarity[count] = cython.cast(i64, holders[self._terms[at]]) << 32 | at
                count += 1
        keys[:count].sort()
        read: i64 = 0
        for at in range(count):
            if read >= total:
                count = at
                break
            read += min(by_rarity[at] >> 32, each)
        found = np.full(count * each, -1, np.int32)
        rows: OutI32s = found
        impacts: OutF32s = zero_f32s(count * each)
        weights = np.empty(count, np.float32)
        out_weights: OutF32s = weights
        terms: OutI32s = zero_i32s(count)
        for at in range(count):
            terms[at] = self._terms[by_rarity[at] & _LOW_HALF]
            out_weights[at] = self._weights[by_rarity[at] & _LOW_HALF]
        starts: OutI64s = zero_i64s(count)
        lengths: OutI64s = zero_i64s(count)
        postings: _Postings
        posting: i64
        for postings in self._columns.postings():
            postings.seek(terms, starts, lengths)
            for at in range(count):
                for posting in range(starts[at], starts[at] + min(lengths[at], each)):
                    coming: i32 = postings.numbers[posting]
                    prefetch(cython.address(postings.word_counts[coming]))
                    prefetch(cython.address(postings.inverse_norms[coming]))
                    prefetch(cython.address(postings.rows[coming]))
            for at in range(count):
                for posting in range(starts[at], starts[at] + lengths[at]):
                    number: i32 = postings.numbers[posting]
                    words: f32 = postings.word_counts[number]
                    impact: f32 = postings.frequencies[posting] / sqrt(words + 1)
                    place: i64 = (at + 1) * each - 1
                    if impact <= impacts[place]:
                        break
                    if postings.inverse_norms[number]:  # it is live
                        while place > at * each and impacts[place - 1] < impact:
                            rows[place], impacts[place] = rows[place - 1], impacts[place - 1]
                            place -= 1
                        rows[place], impacts[place] = postings.rows[number], impact
        return found.reshape(count, each), weights

    @cython.cfunc
    def _spread(self, scratch: Floats) -> OutF32s:
        """Its weights by term, in a borrowed array."""
        dense: OutF32s = scratch
        at: i64
        for at in range(len(self._terms)):
            dense[self._terms[at]] = self._weights[at]
        return dense

    @cython.cfunc
    def _return(self, scratch: Floats, dense: OutF32s) -> i32:
        at: i64
        for at in range(len(self._terms)):
            dense[self._terms[at]] = 0
        give_back(scratch)
        return 0

    @cython.cfunc
    def _read_postings(self, selection: Selection, budget: i64, top: Top) -> i32:
        starts: OutI64s = zero_i64s(len(self._terms))
        lengths: OutI64s = zero_i64s(len(self._terms))
        scratch = borrow(len(self._columns.segment_of))
        sums: OutF32s = scratch
        postings: _Postings
        segment: i64
        at: i64
        posting: i64
        for segment, postings in enumerate(self._columns.postings()):
            postings.seek(self._terms, starts, lengths)
            total: i64 = 0
            for at in range(len(self._terms)):
                lengths[at] *= self._weights[at] > 0
                total += lengths[at]
            # Later segments are small, and reading them whole keeps replicas in agreement.
            if not segment and total > budget:
                total = self._share_out(lengths, budget)
            reached: OutI32s = np.empty(min(total, len(postings.rows)) + 1, np.int32)
            numbers: I32s = postings.numbers
            frequencies: F32s = postings.frequencies
            count: i64 = 0
            for at in range(len(self._terms)):
                if at + 1 < len(starts):
                    _expect(numbers, frequencies, starts[at + 1], starts[at + 1] + lengths[at + 1])
                weight: f32 = self._weights[at] * self._idf[self._terms[at]]
                for posting in range(starts[at], starts[at] + lengths[at]):
                    number: i32 = numbers[posting]
                    before: f32 = sums[number]
                    after: f32 = before + weight * frequencies[posting]
                    sums[number], reached[count] = after, number
                    count += (before <= 0) & (after > 0)
            inverse_norms: F32s = postings.inverse_norms
            for at in range(count):
                number = reached[at]
                score: f32 = sums[number] * inverse_norms[number]
                sums[number] = 0
                if score >= top.least and score > 0 and selection.admits(postings.rows[number]):
                    top.offer(score, postings.rows[number], postings.rows[number])
        give_back(scratch)
        return 0

    @cython.cfunc
    def _share_out(self, lengths: OutI64s, budget: i64) -> i64:
        """Cut the lists by their terms' weights. A short one leaves its share to the others."""
        level: f64 = 0
        at: i64
        parts: OutF32s = zero_f32s(len(lengths))
        for at in range(len(lengths)):
            parts[at] = (self._weights[at] * self._idf[self._terms[at]]) ** 2
        while True:
            whole: f64 = 0
            shares: f64 = 0
            for at in range(len(lengths)):
                share: f64 = parts[at] + 1e-12
                if lengths[at] <= level * share:
                    whole += lengths[at]
                else:
                    shares += share
            if not shares or (budget - whole) / shares <= level:
                break
            level = (budget - whole) / shares
        total: i64 = 0
        for at in range(len(lengths)):
            share = parts[at] + 1e-12
            lengths[at] = min(lengths[at], cython.cast(i64, min(level * share, budget)) + 1)
            total += lengths[at]
        return total


def likeness_to_others(words: Words, wanted: Ints, by_row: Floats) -> Floats:
    """For each of some live rows: its TF-IDF cosines with the others, summed by their shares."""
    rows: I32s = np.ascontiguousarray(wanted, np.int32)
    shares: F32s = by_row
    columns: _Columns = _Columns(words)
    columns.expect(rows)
    idf: F32s = columns.idf
    found = np.zeros(len(rows), np.float32)
    out: OutF32s = found
    scratch = borrow(len(idf))
    lent: OutF32s = scratch
    step: i32
    at: i64
    entry: i64
    for step in range(3):  # lend, collect, and clear
        for at in range(len(rows)):
            if step != 1 and not shares[at]:
                continue
            bags: _Bags = columns.bags_of(rows[at])
            number: i32 = columns.number_of[rows[at]]
            total: f64 = 0
            for entry in range(bags.offsets[number], bags.offsets[number + 1]):
                term: i32 = bags.terms[entry]
                if step == 2:
                    lent[term] = 0
                elif step == 0 or lent[term]:
                    value: f32 = bags.frequencies[entry] * idf[term] * bags.inverse_norms[number]
                    if step == 0:
                        lent[term] += value * shares[at]
                    else:
                        total += value * max(lent[term] - value * shares[at], 0)
            out[at] += total
    give_back(scratch)
    return found
