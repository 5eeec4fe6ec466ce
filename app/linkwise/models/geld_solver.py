"""GELD's Algorithm 1, for all documents at once.

Dimensions never interact, so they are solved a few at a time: the working arrays stay small,
and these slabs are shards that need nothing of each other.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from linkwise.arrays import Floats, Ints, Sparse
from linkwise.arrays.shards import over_shards, slices
from linkwise.arrays.spool import spooled
from linkwise.models.geld import variance_floor
from linkwise.models.geld_steps import WIDTH, solve_slab
from linkwise.models.interface import Embedding

_ROWS_AT_ONCE = 4096


def vocabulary_variance(word_vectors: Floats) -> Floats:
    """By dimension, over the words that have a vector."""
    known = word_vectors[word_vectors.any(axis=1)]
    return np.asarray(known.var(axis=0, dtype=np.float32) if len(known) else known.sum(axis=0))


class Solver:
    """`counts` is (documents, words), and a word without a vector has a row of zeros."""

    def __init__(self, counts: Sparse, word_vectors: Floats) -> None:
        self._counts, self._word_vectors = counts, word_vectors
        self._is_known = np.asarray(word_vectors.any(axis=1))
        self.lengths: Floats = counts @ self._is_known.astype(np.float32)
        self.vocabulary_variance = vocabulary_variance(word_vectors)

    def means(self, links: Sparse, eta: float, steps: Floats, rows: Ints) -> Floats:
        return np.hstack([slab[0, rows] for slab in self.slabs(links, eta, steps)])

    def slabs(self, links: Sparse, eta: float, steps: Floats) -> Iterator[Floats]:
        """Take one damped step of Equations 6 to 8 for each of `steps`. `eta` weighs the links.

        Each slab gives (mean and both shares of the variance, documents, its dimensions).
        """
        variance = self.vocabulary_variance
        citing, floor = links.T.tocsr(), variance_floor(variance)
        work = partial(solve_slab, self._counts, self._is_known, links, citing, eta, steps, floor)
        shards = ((self._word_vectors[:, cut], variance[cut]) for cut in self.cuts)
        return over_shards("GELD", work, shards)

    @property
    def cuts(self) -> list[slice]:
        return slices(len(self.vocabulary_variance), WIDTH)


def side_by_side(slabs: Sequence[Floats]) -> Embedding:
    def whole(part: int) -> Floats:
        blocks = slices(slabs[0].shape[1], _ROWS_AT_ONCE)
        return spooled(np.hstack([slab[part, rows] for slab in slabs]) for rows in blocks)

    return Embedding(*map(whole, range(3)))


def merged(steps: Floats, most: int) -> Floats:
    """Fewer, longer steps that go as far."""
    groups = np.array_split(steps, min(most, len(steps)))
    return np.array([1 - np.prod(1 - group) for group in groups], np.float32)
