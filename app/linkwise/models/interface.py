"""What every trained model offers. V is the size of its vocabulary, N its fitted documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints, Sparse


@dataclass(frozen=True)
class Batch:
    """Documents to embed with a frozen model."""

    counts: Sparse
    """(n, V) float32 word counts."""
    outgoing: Sparse
    """(n, N) ones at the fitted documents that each links to."""
    incoming: Sparse
    """(n, N) ones at the fitted documents that link to each."""
    own_rows: Ints
    """(n,) the fitted row of an edited document; -1 for one that the model never saw."""


class SparseDocument(NamedTuple):
    """One document of a `Batch`. Its links ascend."""

    words: Ints
    counts: Floats
    outgoing: Ints
    incoming: Ints
    own_row: int

    @property
    def neighbours(self) -> Ints:
        if not len(self.outgoing) or not len(self.incoming):
            return self.outgoing if len(self.outgoing) else self.incoming
        both = np.sort(np.concatenate([self.outgoing, self.incoming]))
        return np.concatenate([both[:1], both[1:][both[1:] != both[:-1]]])


@dataclass(frozen=True)
class Embedding:
    vectors: Floats
    """(n, dimensions) float32. A document with no position has a row of zeros."""
    text_variance: Floats | None = None
    link_variance: Floats | None = None
    """(n, dimensions) each, from models that have a variance: the two shares that add up to it."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(p.arrays.values() for p in parts), strict=True)))

    @property
    def arrays(self) -> dict[str, Array]:
        return {name: array for name, array in vars(self).items() if array is not None}

    def rows(self, rows: Ints | slice) -> Self:
        return type(self)(**{name: array[rows] for name, array in self.arrays.items()})


class Model(Protocol):
    """Vectors of every model are compared by cosine."""

    @property
    def fitted(self) -> Embedding:
        """The N documents that it was trained on."""

    @property
    def word_vectors(self) -> Floats:
        """(V, dimensions). A word that the model has no vector for has a row of zeros."""

    @property
    def prominence(self) -> float:
        """Above 0, a vector's last entry is `adaptations.prominence_axis`."""

    def embed(self, batch: Batch) -> Embedding:
        """Each row of the result depends on that row of the batch alone."""

    def vector(self, row: SparseDocument) -> Floats:
        """The vector that `embed` gives one document, without the cost of a batch."""

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """JSON facts and named arrays, from which `restore` makes the same model."""

    @classmethod
    def restore(cls, facts: dict[str, Any], arrays: Arrays) -> Self:
        """Keep the arrays as given, without copying: they are mapped, read-only files."""
