"""Cosine similarity of TF-IDF vectors, and what else a query's words share with a document's."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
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

from linkwise.arrays import Floats, Ints
from linkwise.arrays.scratch import borrow, give_back
from linkwise.arrays.top import first_by_score
from linkwise.index.selection import Selection
from linkwise.index.words.index import Words

OVERLAP = (
    *("cosine", "top", "coverage", "rarity", "title", "title-share", "title-rarest"),
    *("own-title-share", "both-titles", "length", "title-weight"),
)
"""The rows of `TfidfQuery.overlap`."""

_POSTINGS = 20_000
_POSTINGS_PER_RESULT = 100
_MOST_WIDENING = 16
_LOW_HALF = cython.declare(i64, (1 << 32) - 1)


@cython.final
@cython.cclass
class TfidfQuery:
    """`weights` is a TF-IDF vector over the distinct `terms`. Those of weight 0 play no part."""

    _words: Words
    _terms: I32s
    _weights: F32s
    _idf: F32s

    def __init__(self, words: Words, terms: Ints, weights: Floats) -> None:
        self._words, self._idf = words, words.idf
        self._terms = np.ascontiguousarray(terms, np.int32)
        self._weights = np.ascontiguousarray(weights, np.float32)

    def nearest(self, selection: Selection, count: int) -> Ints:
        """About the `count` most similar documents, among those that share a word."""
        return self.estimates(selection, count)[0]

    def estimates(self, selection: Selection, count: int) -> tuple[Ints, Floats]:
        """The `nearest` documents with their cosines, which may leave out common words.

        It reads a budget of postings that does not grow with the collection, the heaviest first.
        """
        words = self._words
        budget = max(_POSTINGS, _POSTINGS_PER_RESULT * count)
        if not selection.is_filtered:
            rows, scores = self._read_postings(selection, budget)
        else:  # a filter drops most of what is read
            widening = min(words.count // max(selection.scope.count, 1), _MOST_WIDENING)
            if selection.count * words.mean_length <= 2 * budget * max(widening, 2):
                scores = self.scores(selection.rows)
                rows, scores = selection.rows[scores > 0], scores[scores > 0]
            else:
                rows, scores = self._read_postings(selection, budget * widening)
        order = first_by_score(rows, scores, None, count)
        return rows.take(order), scores.take(order)

    def scores(self, wanted: Ints) -> Floats:
        """Exact cosines with live rows."""
        rows: I32s = np.ascontiguousarray(wanted, np.int32)
        found = np.zeros(len(rows), np.float32)
        out: OutF32s = found
        scratch = self._spread()
        dense: OutF32s = scratch
        bags = _Bags(self._words)
        at: i64
        place: i64
        for at in range(len(rows)):
            bags.turn_to(rows[at])
            total: f64 = 0
            for place in range(bags.pick(dense)):
                term: i32 = bags.terms[bags.picked[place]]
                total += dense[term] * self._idf[term] * bags.frequencies[bags.picked[place]]
            out[at] = min(total * bags.inverse_norm, 1)  # the norms of a large base may lag
        self._return(scratch)
        return found

    def overlap(self, wanted: Ints, title: Ints) -> Floats:
        """(`OVERLAP`, rows). `title` has the terms of the query's title, and negative others."""
        rows: I32s = np.ascontiguousarray(wanted, np.int32)
        title_terms: I32s = title
        users: I32s = self._words.own_counts
        found = np.zeros((len(OVERLAP), len(rows)), np.float32)
        out: OutF32Table = found
        scratch = self._spread()
        dense: OutF32s = scratch
        own_title: f64 = 1e-6
        at: i64
        for at in range(len(title_terms)):  # a negative weight marks a word of the title
            if title_terms[at] >= 0 and dense[title_terms[at]] > 0:
                dense[title_terms[at]] *= -1
                own_title += self._idf[title_terms[at]]
        bags = _Bags(self._words)
        place: i64
        for at in range(len(rows)):
            bags.turn_to(rows[at])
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
            for place in range(bags.pick(dense)):
                entry: i64 = bags.picked[place]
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
            out[0, at], out[1, at] = min(cosine * bags.inverse_norm, 1), top * bags.inverse_norm
            out[2, at], out[3, at] = coverage, rarity
            out[4, at] = title_product / sqrt(whole_title + 1)
            out[5, at], out[6, at] = shared_title / (whole_title + 1e-6), rarest
            out[7, at] = in_own_title / own_title
            out[8, at] = in_both / sqrt(own_title * whole_title + 1e-6)
            out[9, at], out[10, at] = bags.length, whole_title
        self._return(scratch)
        return found

    def cosines_with_lists(self, owners: Ints, terms: Ints, count: i64) -> Floats:
        """With `count` short lists of terms, given as pairs. A repeat counts by its square root."""
        pairs: I64s = np.sort(owners << 32 | terms)
        products: OutF32s = np.zeros(count, np.float32)
        squares: OutF32s = np.ones(count, np.float32)
        scratch = self._spread()
        dense: OutF32s = scratch
        repeats: i64 = 0
        at: i64
        for at in range(len(pairs)):
            repeats += 1
            if at + 1 == len(pairs) or pairs[at + 1] != pairs[at]:
                term: i64 = min(pairs[at] & _LOW_HALF, len(self._idf) - 1)
                weight: f32 = sqrt(repeats) * self._idf[term]
                products[pairs[at] >> 32] += weight * dense[term]
                squares[pairs[at] >> 32] += weight * weight
                repeats = 0
        self._return(scratch)
        return np.asarray(np.asarray(products) / np.sqrt(squares))

    def heaviest_users(self, each: i64, total: i64) -> tuple[Ints, Floats]:
        """The documents that make most of its rarest terms, up to `each` a term and about `total`
        in all: (terms, each) rows, padded with -1, and the terms' weights."""
        words = self._words
        holders: I32s = words.document_counts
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
        impacts: OutF32s = np.zeros(count * each, np.float32)
        weights = np.empty(count, np.float32)
        out_weights: OutF32s = weights
        postings = _Postings(words)
        posting: i64
        for segment in range(len(words.segments)):
            postings.turn_to(segment)
            lengths: F32s = words.segments[segment].word_counts
            for at in range(count):
                out_weights[at] = self._weights[by_rarity[at] & _LOW_HALF]
                postings.seek(self._terms[by_rarity[at] & _LOW_HALF])
                for posting in range(postings.first, postings.end):
                    number: i32 = postings.numbers[posting]
                    impact: f32 = postings.frequencies[posting] / sqrt(lengths[number] + 1)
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
    def _spread(self) -> Floats:
        """Its weights by term, in an array to `_return`."""
        scratch = borrow(len(self._idf))
        dense: OutF32s = scratch
        at: i64
        for at in range(len(self._terms)):
            dense[self._terms[at]] = self._weights[at]
        return scratch

    @cython.cfunc
    def _return(self, scratch: Floats) -> i32:
        dense: OutF32s = scratch
        at: i64
        for at in range(len(self._terms)):
            dense[self._terms[at]] = 0
        give_back(scratch)
        return 0

    @cython.cfunc
    def _read_postings(self, selection: Selection, budget: i64) -> tuple[Ints, Floats]:
        words = self._words
        mask: U8s = selection.mask.view(np.uint8)
        starts: OutI64s = np.zeros(len(self._terms), np.int64)
        lengths: OutI64s = np.zeros(len(self._terms), np.int64)
        scratch = borrow(len(mask))
        sums: OutF32s = scratch
        postings = _Postings(words)
        all_rows, all_scores = [], []
        at: i64
        posting: i64
        for segment in range(len(words.segments)):
            postings.turn_to(segment)
            total: i64 = 0
            for at in range(len(self._terms)):
                lengths[at] = 0
                if self._weights[at] > 0:
                    postings.seek(self._terms[at])
                    starts[at], lengths[at] = postings.first, postings.end - postings.first
                    total += lengths[at]
            # Later segments are small, and reading them whole keeps replicas in agreement.
            if not segment and total > budget:
                total = self._share_out(lengths, budget)
            rows, scores = np.empty(total, np.int32), np.empty(total, np.float32)
            out_rows: OutI32s = rows
            out: OutF32s = scores
            numbers: I32s = postings.numbers
            frequencies: F32s = postings.frequencies
            count: i64 = 0
            for at in range(len(self._terms)):
                weight: f32 = self._weights[at] * self._idf[self._terms[at]]
                for posting in range(starts[at], starts[at] + lengths[at]):
                    number: i32 = numbers[posting]
                    before: f32 = sums[number]
                    after: f32 = before + weight * frequencies[posting]
                    sums[number], out_rows[count] = after, number
                    count += (before <= 0) & (after > 0)
            inverse_norms: F32s = postings.inverse_norms
            segment_rows: I32s = postings.rows
            kept: i64 = 0
            for at in range(count):
                number = out_rows[at]
                score: f32 = sums[number] * inverse_norms[number]
                row: i32 = segment_rows[number]
                out[kept], out_rows[kept], sums[number] = score, row, 0
                kept += (score > 0) & (mask[row] != 0)
            all_rows.append(rows[:kept])
            all_scores.append(scores[:kept])
        give_back(scratch)
        if len(all_rows) == 1:
            return all_rows[0], all_scores[0]
        return np.concatenate(all_rows), np.concatenate(all_scores)

    @cython.cfunc
    def _share_out(self, lengths: OutI64s, budget: i64) -> i64:
        """Cut the lists by their terms' weights. A short one leaves its share to the others."""
        level: f64 = 0
        share: f64
        at: i64
        while True:
            whole: f64 = 0
            shares: f64 = 0
            for at in range(len(lengths)):
                share = (self._weights[at] * self._idf[self._terms[at]]) ** 2 + 1e-12
                if lengths[at] <= level * share:
                    whole += lengths[at]
                else:
                    shares += share
            if not shares or (budget - whole) / shares <= level:
                break
            level = (budget - whole) / shares
        total: i64 = 0
        for at in range(len(lengths)):
            share = (self._weights[at] * self._idf[self._terms[at]]) ** 2 + 1e-12
            lengths[at] = min(lengths[at], cython.cast(i64, min(level * share, budget)) + 1)
            total += lengths[at]
        return total


def likeness_to_others(words: Words, wanted: Ints, by_row: Floats) -> Floats:
    """For each of some live rows: its TF-IDF cosines with the others, summed by their shares."""
    rows: I32s = np.ascontiguousarray(wanted, np.int32)
    shares: F32s = by_row
    idf: F32s = words.idf
    found = np.zeros(len(rows), np.float32)
    out: OutF32s = found
    scratch = borrow(len(idf))
    lent: OutF32s = scratch
    bags = _Bags(words)
    step: i32
    at: i64
    entry: i64
    for step in range(3):  # lend, collect, and clear
        for at in range(len(rows)):
            if step != 1 and not shares[at]:
                continue
            bags.turn_to(rows[at])
            total: f64 = 0
            for entry in range(bags.first, bags.end):
                term: i32 = bags.terms[entry]
                if step == 2:
                    lent[term] = 0
                elif step == 0 or lent[term]:
                    value: f32 = bags.frequencies[entry] * idf[term] * bags.inverse_norm
                    if step == 0:
                        lent[term] += value * shares[at]
                    else:
                        total += value * max(lent[term] - value * shares[at], 0)
            out[at] += total
    give_back(scratch)
    return found


@cython.final
@cython.cclass
class _Bags:
    """Reads the terms of one live row after another, whichever segments hold them."""

    terms: I32s
    frequencies: F32s
    title_counts: U8s
    first: i64
    end: i64
    inverse_norm: f32
    length: f32
    picked: OutI64s
    _words: Words
    _segment_of: I8s
    _number_of: I32s
    _segment: i32
    _offsets: I64s
    _inverse_norms: F32s
    _lengths: F32s

    def __init__(self, words: Words) -> None:
        self._words, self._segment = words, -1
        self._segment_of, self._number_of = words.map.segment_of, words.map.number_of

    @cython.cfunc
    def turn_to(self, row: i32) -> i32:
        if self._segment_of[row] != self._segment:
            self._segment = self._segment_of[row]
            segment = self._words.segments[self._segment]
            self._offsets, self.terms = segment.offsets, segment.terms
            self.frequencies, self.title_counts = segment.frequencies, segment.title_counts
            self._inverse_norms = self._words.inverse_norms[self._segment]
            self._lengths = segment.word_counts
        number: i32 = self._number_of[row]
        self.first, self.end = self._offsets[number], self._offsets[number + 1]
        self.inverse_norm, self.length = self._inverse_norms[number], self._lengths[number]
        return 0

    @cython.cfunc
    def pick(self, weights: OutF32s) -> i64:
        """Put in `picked` the entries of the title and of terms that have a weight, and count them.
        It has no branch, since which terms two texts share cannot be foretold."""
        if self.end - self.first > len(self.picked):
            self.picked = np.empty(2 * (self.end - self.first), np.int64)
        terms: I32s = self.terms
        title_counts: U8s = self.title_counts
        picked: OutI64s = self.picked
        count: i64 = 0
        entry: i64
        for entry in range(self.first, self.end):
            picked[count] = entry
            count += (weights[terms[entry]] != 0) | (title_counts[entry] != 0)
        return count


@cython.final
@cython.cclass
class _Postings:
    """Reads the postings of one term after another, in one segment at a time."""

    numbers: I32s
    frequencies: F32s
    rows: I32s
    inverse_norms: F32s
    first: i64
    end: i64
    _words: Words
    _terms: I32s
    _offsets: I64s

    def __init__(self, words: Words) -> None:
        self._words = words

    @cython.cfunc
    def turn_to(self, number: i32) -> i32:
        segment = self._words.segments[number]
        self._terms, self._offsets = segment.posted_terms, segment.posting_offsets
        self.numbers, self.frequencies = segment.posting_numbers, segment.posting_frequencies
        self.rows, self.inverse_norms = (
            self._words.map.rows[number],
            self._words.inverse_norms[number],
        )
        return 0

    @cython.cfunc
    def seek(self, term: i32) -> i32:
        low: i64 = 0
        high: i64 = len(self._terms)
        if term < high and self._terms[term] == term:  # a base has every term
            low = high = term
        while low < high:
            middle: i64 = (low + high) >> 1
            if self._terms[middle] < term:
                low = middle + 1
            else:
                high = middle
        self.first = self.end = self._offsets[low]
        if low < len(self._terms) and self._terms[low] == term:
            self.end = self._offsets[low + 1]
        return 0
