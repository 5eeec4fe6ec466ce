"""What a vector holds after its topics: the rarer words, which a few broad topics cannot keep."""

import numpy as np

from linkwise.arrays import Floats, Sparse
from linkwise.models.unbatching import MAX_NEIGHBOURS
from linkwise_worker.fitting.interface import DocumentNetwork, FitContext
from linkwise_worker.fitting.matrices import damped_counts, row_sizes, thin_rows
from linkwise_worker.fitting.word_vectors.linked import CENTRING, linked_vectors
from linkwise_worker.fitting.word_vectors.spectral import centred

_LINK_WEIGHT = 0.2
"""Of a typical document's links, against its words."""


def fit_details(
    network: DocumentNetwork, neighbours: Sparse | None, width: int, context: FitContext
) -> tuple[Floats, Floats, Floats]:
    """What each word adds, what each neighbour adds, and each document's sum of both."""
    counts, of_words = network.counts, np.zeros((network.counts.shape[1], width), np.float32)
    if counts.nnz:
        counts = damped_counts(counts)
        of_words = centred(linked_vectors(network, width, context), counts, CENTRING)
    texts = counts @ of_words
    if neighbours is None:
        return of_words, texts[:0], texts
    lengths, degrees = counts.sum(axis=1), row_sizes(neighbours)
    degree = np.median(degrees[degrees > 0]) if neighbours.nnz else 1
    words_a_link = _LINK_WEIGHT * max(float(np.median(lengths)), 1) / float(degree)
    of_links = texts * (words_a_link / lengths.clip(1))[:, None]
    return of_words, of_links, texts + thin_rows(neighbours, MAX_NEIGHBOURS) @ of_links
