"""Lay a collection out in two dimensions."""

import numpy as np

from linkwise.arrays import Floats
from linkwise.arrays.ragged import NO_ROWS
from linkwise.index.view import View
from linkwise.ranking.digest import Points

MAX_POINTS = 20_000
_FEWEST_FOR_TSNE = 10
_NEIGHBOURS = 15
_GATHERING_STEPS, _SPREADING_STEPS = 100, 150
_INTERPOLATED_FROM = 2000  # points, from which an FFT is quicker than Barnes-Hut's tree


def draw_map(base: View) -> Points:
    """t-SNE of the best model's vectors, scaled to lie between -1 and 1."""
    if base.version is None:
        return Points(NO_ROWS, np.empty((0, 2), np.float32))
    space = base.spaces[base.version.best_model]
    rows = np.sort(np.random.default_rng(0).permutation(space.placed.nonzero()[0])[:MAX_POINTS])
    positions = np.zeros((len(rows), 2), np.float32)
    if len(rows) > 1:
        centred = space.vectors(rows) - space.vectors(rows).mean(axis=0)
        axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
        positions[:, : axes.shape[1]] = centred @ axes
        if len(rows) >= _FEWEST_FOR_TSNE and positions.std() > 1e-6:
            positions = _tsne(centred, positions)
        positions -= (positions.max(axis=0) + positions.min(axis=0)) / 2
        positions /= max(np.abs(positions).max(), 1e-6)
    return Points(rows, positions)


def _tsne(vectors: Floats, start: Floats) -> Floats:
    import faiss
    from openTSNE import TSNE, affinity, initialization, nearest_neighbors  # slow to import

    count = min(_NEIGHBOURS, len(vectors) // 3)
    squares, nearest = faiss.knn(vectors, vectors, count + 1)
    others = nearest_neighbors.PrecomputedNeighbors(nearest[:, 1:], np.sqrt(squares[:, 1:].clip(0)))
    tsne = TSNE(
        early_exaggeration_iter=_GATHERING_STEPS,
        n_iter=_SPREADING_STEPS,
        negative_gradient_method="fft" if len(vectors) >= _INTERPOLATED_FROM else "bh",
    )
    # It wants a tight start, in which no two points coincide.
    start = initialization.jitter(initialization.rescale(start.astype(float)), random_state=0)
    affinities = affinity.Uniform(knn_index=others, k_neighbors=count, symmetrize="mean")
    return np.asarray(tsne.fit(affinities=affinities, initialization=start), np.float32)
