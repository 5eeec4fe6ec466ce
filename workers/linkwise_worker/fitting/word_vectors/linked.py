"""LSA of documents blended with their neighbours, so that words of linked documents come near."""

import numpy as np
from scipy import sparse

from linkwise.arrays import Floats, Sparse
from linkwise.models.adaptations import damped
from linkwise_worker.fitting.interface import DocumentNetwork, FitContext
from linkwise_worker.fitting.matrices import (
    either_way,
    row_sizes,
    scale_rows,
    thin_rows,
)
from linkwise_worker.fitting.word_vectors.spectral import (
    inverse_frequency,
    top_directions,
    unit_tfidf,
)

_NEIGHBOUR_WEIGHT = 0.45
_MOST_NEIGHBOURS = 32
_MOST_RESTORED = 0.9
CENTRING = 0.6
"""How much of the average word to subtract. What is left favours full pages over stubs."""


def linked_vectors(network: DocumentNetwork, dimensions: int, context: FitContext) -> Floats:
    """(V, dimensions), to be summed over a text's damped counts."""
    key = (linked_vectors, dimensions)  # it may lack the few links that the first trainer hid
    if key not in context.shared:
        rng = np.random.default_rng(context.seed)
        context.shared[key] = _vectors(network.counts, either_way(network.links), dimensions, rng)
    return context.shared[key].copy()


def _vectors(counts: Sparse, links: Sparse, dimensions: int, rng: np.random.Generator) -> Floats:
    idf = inverse_frequency(counts) + 1
    texts = unit_tfidf(counts, damped, idf)
    neighbours = thin_rows(links, _MOST_NEIGHBOURS)
    # Unrelated texts add up to the root of their number.
    blend = scale_rows(neighbours, _NEIGHBOUR_WEIGHT / np.sqrt(row_sizes(neighbours).clip(1)))
    blend = blend + sparse.eye_array(counts.shape[0], dtype=np.float32, format="csr")
    directions = top_directions(texts, dimensions, rng, blend)
    # The fewer dimensions for each document, the more of a rare word the SVD drops.
    restored = np.clip(1 - np.sqrt(dimensions / counts.shape[0]), 0, _MOST_RESTORED)
    lengths = np.linalg.norm(directions, axis=1)
    return np.asarray(directions * (idf / lengths.clip(1e-9) ** restored)[:, None], np.float32)
