"""GELD's Algorithm 1, for all documents at once.

Dimensions never interact, so they are solved a few at a time: the working arrays stay small,
and these slabs are shards that need nothing of each other.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np

from linkwise.arrays import Floats, Sparse
from linkwise.arrays.shards import over_shards, slices
from linkwise.arrays.spool import spooled
from linkwise.models.geld import variance_floor
from linkwise.models.geld_steps import WIDTH, solve_slab
from linkwise.models.holdout import Holdout
from linkwise.models.interface import Embedding

_ROWS_AT_ONCE = 4096
_TRIAL_STEPS = 6  # a few long steps rank the values of `eta` as many short ones do
_WEIGHT_RATIO, _MOST_WEIGHT = 3, 27
_CHANCE_GAIN = 0.15
"""Over the root of their number: how much better hidden links may rank by luck alone."""


def _vocabulary_variance(word_vectors: Floats) -> Floats:
    """By dimension, over the words that have a vector."""
    known = word_vectors[word_vectors.any(axis=1)]
    return np.asarray(known.var(axis=0, dtype=np.float32) if len(known) else known.sum(axis=0))


class Solver:
    """`counts` is (documents, words), and a word without a vector has a row of zeros."""

    def __init__(self, counts: Sparse, word_vectors: Floats) -> None:
        self._counts, self._word_vectors = counts, word_vectors
        self._is_known = np.asarray(word_vectors.any(axis=1))
        self._lengths: Floats = counts @ self._is_known.astype(np.float32)
        self.vocabulary_variance = _vocabulary_variance(word_vectors)

    def score(self, holdout: Holdout, eta: float, steps: Floats) -> float:
        slabs = self.slabs(holdout.links, eta, merged(steps, _TRIAL_STEPS))
        return holdout.score(np.hstack([slab[0, holdout.rows] for slab in slabs]))

    def best_eta(
        self, links: Sparse, holdout: Holdout | None, steps: Floats, usual: float
    ) -> tuple[float, float]:
        """The held-out score and its `eta`, found by climbing from the `usual` weight of a typical
        document's links against its words."""
        degrees = np.diff(links.indptr)
        degree = np.median(degrees[degrees > 0]) if links.nnz else 1
        words_a_link = max(float(np.median(self._lengths)), 1) / float(degree)

        def eta(weight: float) -> float:
            return round(1 - 1 / (1 + weight * words_a_link), 6)

        if holdout is None:
            return 0.0, eta(usual)
        score = cache(lambda weight: self.score(holdout, eta(weight), steps))
        weight, margin = usual, _CHANCE_GAIN / np.sqrt(len(holdout.targets))
        for ratio in (_WEIGHT_RATIO, 1 / _WEIGHT_RATIO):
            while (
                1 / _MOST_WEIGHT < weight * ratio**0.5 < _MOST_WEIGHT
                and score(weight * ratio) > score(weight) + margin
            ):
                weight *= ratio
            if weight != usual:
                break
        return score(weight), eta(weight)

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
