"""The semantic space that GELD places documents in."""

import numpy as np

from linkwise.arrays import Floats
from linkwise.models.settings import GeldSettings
from linkwise_worker.fitting.interface import DocumentNetwork, FitContext
from linkwise_worker.fitting.matrices import damped_counts
from linkwise_worker.fitting.word_vectors.linked import CENTRING, linked_vectors
from linkwise_worker.fitting.word_vectors.spectral import (
    centred,
    inverse_frequency,
    lsa_directions,
    pmi_directions,
)

_IDF_POWERS = {"lsa": 1.5, "pmi": 1.0}
"""GELD averages a document's words, so a word counts for the length of its vector."""


def word_vectors(network: DocumentNetwork, settings: GeldSettings, context: FitContext) -> Floats:
    """(V, dimensions), from the source that `settings` names. A word without one has zeros."""
    source, counts = settings.word_vectors, network.counts
    dimensions = int(settings.dimensions)
    if source == "pretrained":
        from linkwise_worker.fitting.word_vectors.pretrained import pretrained_vectors

        vectors = pretrained_vectors(context.word_vectors_file, network.words, dimensions)
    elif not counts.nnz:
        return np.zeros((counts.shape[1], dimensions), np.float32)
    elif source in ("skip-gram", "cbow"):
        from linkwise_worker.fitting.word_vectors.word2vec import word2vec_vectors

        vectors = word2vec_vectors(network, settings, context)
    elif source == "linked":
        vectors = linked_vectors(network, dimensions, context)
    else:
        directions = pmi_directions if source == "pmi" else lsa_directions
        vectors = directions(counts, dimensions, np.random.default_rng(context.seed))
        vectors *= inverse_frequency(counts)[:, None] ** _IDF_POWERS[source]
    if source in ("linked", "lsa", "pmi"):
        vectors *= np.arange(1, dimensions + 1, dtype=np.float32) ** -settings.breadth
    if settings.form == "adapted":
        counts = damped_counts(counts)
    vectors = centred(vectors, counts, CENTRING if source == "linked" else 1)
    # The average word has length 1, so a typical document's variances add up to about 1.
    uses = counts.sum(axis=0) * vectors.any(axis=1)
    if uses.any():
        vectors /= np.sqrt(np.average(np.einsum("ij,ij->i", vectors, vectors), weights=uses))
    return vectors
