"""Adjacent-Encoder and Adjacent-Encoder-X (Zhang and Lauw, AAAI 2020): h = tanh(W₁d + W₂ε + b)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats
from linkwise.models.interface import Batch, Embedding, SparseDocument
from linkwise.models.unbatching import evenly_thinned, unbatched


@dataclass(frozen=True)
class AdjacentEncoder:
    word_vectors: Floats
    """(V, topics): W₁ᵀ. A topic's words are the largest entries of its column."""
    link_vectors: Floats
    """(N, topics): W₂ᵀ for the X variant. The plain variant has no rows here."""
    bias: Floats
    vectors: Floats
    """(N, topics) activations of the fitted documents."""

    @property
    def fitted(self) -> Embedding:
        return Embedding(self.vectors)

    def embed(self, batch: Batch) -> Embedding:
        vectors = np.empty((len(batch.own_rows), len(self.bias)), np.float32)
        for index, row in enumerate(unbatched(batch)):
            vectors[index] = self.vector(row)
        return Embedding(vectors)

    def vector(self, row: SparseDocument) -> Floats:
        total = self.bias.copy()
        if len(row.words):
            weights = np.log1p(row.counts)
            total += (weights / weights.max()) @ self.word_vectors[row.words]
        neighbours = row.neighbours if len(self.link_vectors) else row.outgoing[:0]
        if len(neighbours):
            total += self.link_vectors[evenly_thinned(neighbours)].sum(axis=0)
        if len(self.link_vectors) and row.own_row >= 0:
            total += self.link_vectors[row.own_row]  # a document is its own neighbour
        return np.tanh(total) if len(row.words) or len(neighbours) else np.zeros_like(total)

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {}, dict(vars(self))

    @classmethod
    def restore(cls, facts: dict[str, Any], arrays: Arrays) -> Self:
        # Indexing np.memmap is slower than indexing a plain view of the same memory.
        return cls(**{name: np.asarray(array) for name, array in arrays.items()})
