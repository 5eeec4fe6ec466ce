"""What Adjacent-Encoder reads: its input features, and batches of documents with neighbours."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from linkwise.arrays import Floats, Ints, Sparse
from linkwise.models.unbatching import MAX_NEIGHBOURS
from linkwise_worker.fitting.matrices import (
    from_blocks,
    reweighted,
    row_blocks,
    row_sizes,
    scale_rows,
    spread_over,
    thin_rows,
    with_values,
)

_STEPS_BETWEEN_DRAWS = 30


def input_features(counts: Sparse, neighbours: Sparse | None) -> Sparse:
    """Each row is d, and for the X variant ε after it: (N, V) or (N, V + N)."""

    def of_words(block: Sparse) -> Sparse:
        words = with_values(block, np.log1p(block.data))
        return scale_rows(words, 1 / words.max(axis=1).toarray().clip(1e-9)) if words.nnz else words

    if neighbours is None:
        return reweighted(counts, lambda block: of_words(block).data)
    itself = sparse.eye_array(counts.shape[0], dtype=np.float32, format="csr")
    links = thin_rows(neighbours, MAX_NEIGHBOURS) + itself
    blocks = (
        sparse.hstack([of_words(block), links[rows]], format="csr")
        for rows, block in row_blocks(counts)
    )
    return from_blocks(blocks, sum(counts.shape))


@dataclass(frozen=True)
class Neighbourhoods:
    """Some target documents, each paired with itself and with its neighbours."""

    documents: Ints
    """Every document that takes part."""
    features: Sparse
    """Their rows."""
    targets: Ints
    """(targets,) rows of `features`."""
    pair_targets: Ints
    """(pairs,) places in `targets`."""
    pair_neighbours: Ints
    """(pairs,) rows of `features`."""


def neighbourhoods(
    features: Sparse, links: Sparse, targets: Ints, most: int, rng: np.random.Generator
) -> Neighbourhoods:
    """A target with more than `most` neighbours gets that many, picked at random."""
    starts = links.indptr[targets]
    sizes = links.indptr[targets + 1] - starts
    kept = np.minimum(sizes, most)
    others = links.indices[spread_over(starts, sizes, kept, rng.random(len(targets)))]
    documents, rows = np.unique(np.concatenate([targets, others]), return_inverse=True)
    places = np.arange(len(targets))
    pair_targets = np.concatenate([places, np.repeat(places, kept)])
    return Neighbourhoods(documents, features[documents], rows[: len(targets)], pair_targets, rows)


def feature_means(features: Sparse, links: Sparse, most: int) -> Floats:
    """The mean of what `neighbourhoods` asks to have reconstructed; never quite 0 or 1."""
    chances = np.minimum(1, most / row_sizes(links).clip(1)).astype(np.float32)
    times = 1 + links @ chances
    times /= times.mean()
    return np.asarray((times @ features + 0.5) / (len(times) + 1), np.float32).clip(max=0.999)


class ColumnSampler:
    """Picks feature columns, weighted so that a sum over them estimates the full sum unbiased."""

    def __init__(self, means: Floats, count: int) -> None:
        # A column adds about its mean to the sum. The root keeps rare columns' weights moderate.
        chances = np.sqrt(means.astype(np.float64))
        self._chances = chances / chances.sum()
        self._ends = np.cumsum(self._chances)
        self._count = count
        # Only a draw pulls a feature's weights back, and Adam takes full steps between two draws.
        draws = np.ones(len(means)) if count >= len(means) else count * self._chances
        self.paces: Floats = np.minimum(1, _STEPS_BETWEEN_DRAWS * draws).astype(np.float32)
        """By column: the share of a step that it may take, so that a rare one cannot run away."""

    def draw(self, rng: np.random.Generator) -> tuple[Ints, Floats]:
        if self._count >= len(self._ends):
            return np.arange(len(self._ends)), np.ones(len(self._ends), np.float32)
        points = (np.arange(self._count) + rng.random(self._count)) / self._count  # stratified
        drawn = np.searchsorted(self._ends[:-1], points, side="right")
        columns, times = np.unique(drawn, return_counts=True)
        return columns, (times / (self._count * self._chances[columns])).astype(np.float32)
