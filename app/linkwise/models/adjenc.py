"""Adjacent-Encoder and Adjacent-Encoder-X (Zhang and Lauw, AAAI 2020): h = tanh(W₁d + W₂ε + b)."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints, unit_rows
from linkwise.models.adaptations import damped, prominence_axis
from linkwise.models.interface import Batch, Embedding, SparseDocument
from linkwise.models.unbatching import evenly_thinned, unbatched

_GAIN = 1.5
"""The length of the topics before their tanh. One topic alone then weighs 0.9."""
_DETAIL_LENGTH = 4.0


@dataclass(frozen=True)
class Readout:
    """How sums of weights become a vector. The defaults are the paper's."""

    levels: bool = False
    """Whether topics get one length before the tanh, which else saturates on long texts."""
    details: int = 0
    """Entries that follow the topics. They are linear in damped counts and in links."""
    prominence: float = 0
    """Above 0, the last detail is `prominence_axis`."""

    def vectors(self, sums: Floats, links_in: Ints | int) -> Floats:
        count = sums.shape[-1] - self.details
        topics = sums[..., :count]
        vectors = np.empty_like(sums)
        vectors[..., :count] = np.tanh(_GAIN * unit_rows(topics) if self.levels else topics)
        if self.details:
            vectors[..., count:] = _DETAIL_LENGTH * unit_rows(sums[..., count:])
        if self.prominence:
            vectors[..., -1] = prominence_axis(vectors[..., :-1], links_in, self.prominence)
        return vectors


@dataclass(frozen=True)
class AdjacentEncoder:
    readout: Readout
    word_vectors: Floats
    """(V, topics + details): W₁ᵀ, then the details."""
    link_vectors: Floats
    """(N, topics + details): W₂ᵀ for the X variant. The plain variant has no rows here."""
    bias: Floats
    """(topics,)"""
    vectors: Floats
    """Of the fitted documents."""

    @property
    def fitted(self) -> Embedding:
        return Embedding(self.vectors)

    @property
    def topics(self) -> int:
        return len(self.bias)

    @property
    def prominence(self) -> float:
        return self.readout.prominence

    def embed(self, batch: Batch) -> Embedding:
        vectors = np.empty((len(batch.own_rows), self.vectors.shape[1]), np.float32)
        for index, row in enumerate(unbatched(batch)):
            vectors[index] = self.vector(row)
        return Embedding(vectors)

    def vector(self, row: SparseDocument) -> Floats:
        total, count = np.zeros(self.vectors.shape[1], np.float32), self.topics
        neighbours = row.neighbours if len(self.link_vectors) else row.outgoing[:0]
        if not len(row.words) and not len(neighbours):
            return total
        total[:count] = self.bias
        if len(row.words):
            weights, of_words = np.log1p(row.counts), self.word_vectors[row.words]
            total[:count] += (weights / weights.max()) @ of_words[:, :count]
            total[count:] += damped(row.counts) @ of_words[:, count:]
        if len(neighbours):
            total += self.link_vectors[evenly_thinned(neighbours)].sum(axis=0)
        if len(self.link_vectors) and row.own_row >= 0:  # a document is its own neighbour
            total[:count] += self.link_vectors[row.own_row, :count]
        return self.readout.vectors(total, len(row.incoming))

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays = dict(vars(self))
        return asdict(arrays.pop("readout")), arrays

    @classmethod
    def restore(cls, facts: dict[str, Any], arrays: Arrays) -> Self:
        # Indexing np.memmap is slower than indexing a plain view of the same memory.
        return cls(Readout(**facts), **{name: np.asarray(array) for name, array in arrays.items()})
