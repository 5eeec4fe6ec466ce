"""One vector space: the base's vectors with their FAISS index, and exact ones written since."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints, Mask, unit_rows
from linkwise.arrays.ragged import NO_ROWS, padded
from linkwise.arrays.shards import slices
from linkwise.arrays.spool import spooled
from linkwise.index.selection import Selection, best
from linkwise.index.vectors.neighbours import NeighbourIndex

# Scoring this many selected rows directly is quicker than searching for them.
_EXACT_UP_TO = 2000
_ROWS_AT_ONCE = 20_000


class Searchable(Protocol):
    """What a search asks of a `Space`."""

    @property
    def placed(self) -> Mask: ...
    def scores(self, query: Floats, rows: Ints) -> Floats: ...
    def nearest(self, query: Floats, selection: Selection, count: int) -> Ints: ...


@dataclass(frozen=True)
class Space:
    base_vectors: Floats
    """Of length 1, or zero for a document with no position."""
    index: NeighbourIndex
    placed: Mask
    """By row: whether it has a position."""
    moved_rows: Ints = field(default_factory=lambda: NO_ROWS)
    """Rows that the base is out of date for."""
    moved_vectors: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))

    @classmethod
    def build(cls, vectors: Floats, size: int) -> Self:
        vectors = spooled(unit_rows(vectors[rows]) for rows in slices(len(vectors), _ROWS_AT_ONCE))
        placed = np.asarray(vectors.any(axis=1))
        return cls(vectors, NeighbourIndex.build(vectors, placed), padded(placed, size))

    @classmethod
    def load(cls, index_path: Path, arrays: Arrays, size: int) -> Self:
        index = NeighbourIndex.load(index_path, arrays["clusters"])
        return cls(arrays["vectors"], index, padded(index.clusters >= 0, size))

    def save(self, index_path: Path) -> dict[str, Array]:
        self.index.save(index_path)
        return {"vectors": self.base_vectors, "clusters": self.index.clusters}

    def updated(self, rows: Ints, vectors: Floats, size: int) -> Self:
        """Move `rows` to `vectors`."""
        placed = padded(self.placed, size)
        placed[rows] = vectors.any(axis=1)
        if not len(rows):
            return replace(self, placed=placed)
        kept = ~np.isin(self.moved_rows, rows)
        old_vectors = self.moved_vectors[kept].reshape(-1, self.dimensions)
        return replace(
            self,
            placed=placed,
            moved_rows=np.append(self.moved_rows[kept], rows),
            moved_vectors=np.concatenate([old_vectors, unit_rows(vectors)]),
        )

    @property
    def for_search(self) -> Searchable:
        return self

    @property
    def dimensions(self) -> int:
        return int(self.base_vectors.shape[1])

    def vectors(self, rows: Ints) -> Floats:
        """Unit vectors of live rows; zeros for those with no position."""
        if not len(self.moved_rows):
            return self.base_vectors.take(rows, axis=0)
        places = self._moved_places.take(rows)
        vectors = self.moved_vectors.take(places, axis=0, mode="clip")
        vectors[places < 0] = self.base_vectors.take(rows[places < 0], axis=0)
        return vectors

    def scores(self, query: Floats, rows: Ints) -> Floats:
        """Cosines with a unit vector. Unlike a matrix product, this rounds each row the same way
        wherever it stands, so that equal documents tie."""
        return np.asarray(np.vecdot(self.vectors(rows), query))

    def nearest(self, query: Floats, selection: Selection, count: int) -> Ints:
        """At least the `count` nearest rows, if there are that many, unordered."""
        if not np.count_nonzero(query):
            return NO_ROWS
        count += count // 4 + 4  # spare ones cover what half precision misorders
        if selection.scope.count <= max(_EXACT_UP_TO, count):
            rows = selection.rows[self.placed.take(selection.rows)]
            return _best_with_ties(rows, self.scores(query, rows), count)
        if not len(self.moved_rows):
            return self.index.search(query, selection, count)
        usable = selection.mask.take(self.moved_rows) & self.placed.take(self.moved_rows)
        moved = _best_with_ties(
            self.moved_rows[usable], (self.moved_vectors @ query)[usable], count
        )
        return np.append(self.index.search(query, selection.without(self.moved_rows), count), moved)

    @cached_property
    def _moved_places(self) -> Ints:
        places = np.full(len(self.placed), -1, np.int32)
        places[self.moved_rows] = np.arange(len(self.moved_rows))
        return places


def _best_with_ties(rows: Ints, scores: Floats, count: int) -> Ints:
    """Rows newer than the base are not in the order of their ids, so the caller breaks ties."""
    lowest = float(best(rows, scores, count)[1].min(initial=np.inf))
    return rows[scores >= lowest]
