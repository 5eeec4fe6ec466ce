"""A FAISS index that proposes the nearest of a fixed set of unit vectors.

FAISS is imported on use: an index without vectors must work where it is not installed.
"""

import math
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from linkwise.arrays import Floats, Ints, Mask
from linkwise.arrays.shards import over_shards, slices
from linkwise.errors import DamagedArtefactError
from linkwise.index.selection import Selection

# Below this, one list holds everything: a full scan is about as quick, and misses nothing.
CLUSTERED_FROM = 6500
_TARGET_RECALL = 0.98
_TUNING_QUERIES = 300
# A query may lie far from all that a filter admits, and then its nearest are spread more thinly.
_FILTER_MARGIN = 3
_SHARD_ROWS = 20_000


class NeighbourIndex:
    """An inverted file of half-precision vectors. It is never changed once built, since FAISS
    cannot take writes during a search."""

    def __init__(self, index: Any, clusters: Ints) -> None:
        self._index = index
        self._lists, self._count, self._nprobe = index.nlist, index.ntotal, int(index.nprobe)
        self.clusters = clusters
        """By row: its list, or -1 for a row with no vector."""

    @classmethod
    def build(cls, vectors: Floats, placed: Mask) -> Self:
        import faiss

        rows = placed.nonzero()[0]
        dimensions = vectors.shape[1]
        lists = 1 if len(rows) < CLUSTERED_FROM else 2 * math.isqrt(len(rows))
        random = np.random.default_rng(0)
        if lists == 1:
            centroids = np.zeros((1, dimensions), np.float32)
        else:
            kmeans = faiss.Kmeans(dimensions, lists, niter=8, spherical=True, seed=1)
            kmeans.train(vectors[random.choice(rows, min(len(rows), 60 * lists), replace=False)])
            centroids = np.asarray(kmeans.centroids)
        quantizer = faiss.IndexFlatIP(dimensions)
        quantizer.add(centroids)
        index = faiss.IndexIVFScalarQuantizer(
            quantizer,
            dimensions,
            lists,
            faiss.ScalarQuantizer.QT_fp16,
            faiss.METRIC_INNER_PRODUCT,
            False,
        )
        index.is_trained = True  # half precision has nothing to learn
        clusters = np.full(len(vectors), -1, np.int32)
        blocks = [rows[part] for part in slices(len(rows), _SHARD_ROWS)]
        shards = (vectors[block] for block in blocks)
        found = over_shards("vector index", partial(_nearest_lists, centroids), shards, "in turn")
        for block, assigned in zip(blocks, found, strict=True):
            clusters[block], part = assigned, vectors[block]
            index.add_core(len(block), *map(faiss.swig_ptr, (part, block, assigned)))
        if lists > 1:
            sample = random.choice(rows, _TUNING_QUERIES, replace=False)
            index.nprobe = _probes_needed(vectors, sample, centroids, clusters)
        return cls(index, clusters)

    @classmethod
    def load(cls, path: Path, clusters: Ints) -> Self:
        import faiss

        try:
            return cls(faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC), clusters)
        except RuntimeError as error:  # FAISS has no narrower error
            raise DamagedArtefactError(
                f"{path.name} of {path.parent.name} is unreadable."
            ) from error

    def save(self, path: Path) -> None:
        import faiss

        faiss.write_index(self._index, str(path))

    def search(self, query: Floats, allowed: Selection, count: int) -> Ints:
        """Up to `count` rows."""
        import faiss

        queries = np.ascontiguousarray(query[None], np.float32)
        bits = allowed.bits
        selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
        probes = self._probes(queries, allowed.scope, count)
        parameters = faiss.SearchParametersIVF()
        parameters.sel = selector
        while True:
            parameters.nprobe = probes
            rows: Ints = self._index.search(queries, count, params=parameters)[1][0]
            if rows[-1] >= 0 or probes >= self._lists:
                return rows[rows >= 0]
            probes *= 4

    def _probes(self, queries: Floats, scope: Selection, count: int) -> int:
        """Enough lists to meet as many visible rows as an unfiltered search would. A filter may
        follow the topics, so where those rows are matters more than how many there are."""
        lists = self._lists
        scanned = max(self._nprobe * self._count // lists, 20 * count)
        if lists == 1 or not scope.is_filtered:
            return max(self._nprobe, int(scanned * lists // max(self._count, 1)))
        if self not in scope.cache:
            visible = self.clusters[scope.mask[: len(self.clusters)]]
            scope.cache[self] = np.bincount(visible[visible >= 0], minlength=lists)
        nearest_first = self._index.quantizer.assign(queries, lists)[0]
        enough = (
            scope.cache[self][nearest_first].cumsum().searchsorted(_FILTER_MARGIN * scanned) + 1
        )
        return max(int(enough), self._nprobe)


def _nearest_lists(centroids: Floats, vectors: Floats) -> Ints:
    import faiss

    nearest: Ints = faiss.knn(vectors, centroids, 1, metric=faiss.METRIC_INNER_PRODUCT)[1]
    return nearest.ravel()


def _probes_needed(vectors: Floats, sample: Ints, centroids: Floats, clusters: Ints) -> int:
    """The fewest lists that hold the target share of the sample's true ten nearest."""
    import faiss

    _, nearest = faiss.knn(vectors[sample], vectors, 11, metric=faiss.METRIC_INNER_PRODUCT)
    list_ranks = (-vectors[sample] @ centroids.T).argsort(axis=1).argsort(axis=1)
    needed = np.take_along_axis(list_ranks, clusters[nearest[:, 1:]], axis=1)
    return max(int(np.quantile(needed, _TARGET_RECALL)) + 1, 8)
