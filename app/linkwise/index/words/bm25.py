"""BM25F over titles and texts, with the statistics of the live collection."""

from functools import cached_property

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.index.selection import Selection, best
from linkwise.index.words.index import Words
from linkwise.index.words.postings import read_postings
from linkwise.index.words.segment import Segment
from linkwise.ragged import NO_ROWS, span_positions, sum_by_row
from linkwise.text.lexicon import PUNCTUATION

K1 = 1.2
B = 0.5
TITLE_WEIGHT = 4
MOST_TERMS = 32
_POSTINGS = 50_000
_POSTINGS_PER_RESULT = 100
_SPARE = 5  # sums over cut lists misorder the candidates, so more are kept


class Bm25Query:
    """Scores run from 0 to 1: they are shares of what a perfect match would get."""

    def __init__(self, words: Words, terms: Ints) -> None:
        """`terms` are a query's, as `Words.read` gives them."""
        self._words = words
        written = [term for term in dict.fromkeys(terms.tolist()) if term != PUNCTUATION]
        stop, counts = words.lexicon.stop, words.document_counts
        wanted = [term for term in written if term < 0 or not stop[term]] or written
        known = [term for term in wanted if term >= 0 and counts[term]]
        self.known_share = len(known) / max(len(wanted), 1)
        self.terms: Ints = np.array(sorted(known, key=counts.item)[:MOST_TERMS], np.int32)
        """The rarest first. Stop words count only in a query that has no other word."""
        self.document_counts: Ints = counts.take(self.terms)
        idf = np.log((words.count + 1) / (self.document_counts + 0.5))
        self.weights: Floats = (idf / idf.sum()).astype(np.float32)

    def nearest(self, selection: Selection, count: int) -> Ints:
        """Rows that hold about the `count` best matches. Fewer only if no more hold a term."""
        if not len(self.terms):
            return NO_ROWS
        budget = max(_POSTINGS, _POSTINGS_PER_RESULT * count)
        while not self._is_quicker_to_scan(selection, budget):
            rows, scores, is_complete = self._read(selection, budget)
            if is_complete or len(rows) >= count:
                return best(rows, scores, count if is_complete else _SPARE * count)[0]
            budget *= 8
        scores = self.scores(selection.rows)
        return best(selection.rows[scores > 0], scores[scores > 0], count)[0]

    def scores(self, rows: Ints) -> Floats:
        """Exact scores of live rows."""
        scores = np.zeros(len(rows), np.float32)
        for number, positions, slots in self._words.by_segment(rows):
            segment = self._words.segments[number]
            starts = segment.offsets.take(slots)
            lengths = segment.offsets.take(slots + 1) - starts
            entries = span_positions(starts, lengths)
            weights = self._dense.take(segment.terms.take(entries), mode="clip")
            matched = (weights > 0).nonzero()[0]
            owners = lengths.cumsum().searchsorted(matched, "right")
            entries = entries.take(matched)
            shares = self._saturated(
                segment,
                slots.take(owners),
                segment.counts.take(entries),
                segment.title_counts.take(entries),
            )
            scores[positions] = np.bincount(owners, shares * weights.take(matched), len(slots))
        return scores

    def _is_quicker_to_scan(self, selection: Selection, budget: int) -> bool:
        if not selection.is_filtered:
            return False
        postings = self.document_counts.sum()
        return bool(selection.count * self._words.mean_lengths[0] <= 2 * min(budget, postings))

    def _read(self, selection: Selection, budget: int) -> tuple[Ints, Floats, bool]:
        words = self._words
        found = [(NO_ROWS, np.empty(0, np.float32))]
        is_complete = True
        for postings in read_postings(words, self.terms, self.weights, selection, budget):
            segment, entries = postings.segment, postings.entries
            shares = self._saturated(
                segment,
                postings.slots,
                segment.posting_counts.take(entries),
                segment.posting_title_counts.take(entries),
            )
            slots, scores = sum_by_row(postings.slots, shares * postings.weights)
            rows = segment.rows.take(slots)
            kept = selection.mask.take(rows) & (words.segment_of.take(rows) == postings.number)
            found.append((rows[kept], scores[kept]))
            is_complete &= bool(postings.is_complete)
        rows, scores = map(np.concatenate, zip(*found, strict=True))
        return rows, scores, is_complete

    def _saturated(self, segment: Segment, slots: Ints, counts: Ints, in_title: Ints) -> Floats:
        """Each field's count is normalised by that field's length before the two are added."""
        mean_words, mean_title = self._words.mean_lengths
        titles = segment.title_word_counts.take(slots)
        texts = segment.word_counts.take(slots) - titles
        frequency: Floats = (counts - in_title) / _length_norm(texts, mean_words - mean_title)
        frequency += in_title * (TITLE_WEIGHT / _length_norm(titles, mean_title))
        return frequency / (frequency + K1)

    @cached_property
    def _dense(self) -> Floats:
        """Ends in a zero, which every later term is clipped to."""
        dense = np.zeros(self.terms.max(initial=0) + 2, np.float32)
        dense[self.terms] = self.weights
        return dense


def _length_norm(lengths: Floats, mean: float) -> Floats:
    return lengths * (B / max(mean, 1)) + (1 - B)
