"""The semantic space that GELD places documents in."""

import numpy as np

from linkwise.arrays import Floats, Sparse
from linkwise.models.settings import GeldSettings
from linkwise_worker.trainers.interface import FitContext, Network
from linkwise_worker.trainers.spectral import lsa_vectors, pmi_vectors

CENTRE = 1.0

def word_vectors(network: Network, settings: GeldSettings, context: FitContext) -> Floats:
    """(V, dimensions), from the source that `settings` names. A word without one has zeros."""
    source, counts = settings.word_vectors, network.counts
    if source == "pretrained":
        from linkwise_worker.trainers.pretrained import pretrained_vectors

        vectors = pretrained_vectors(context.word_vectors_file, network.words, settings.dimensions)
    elif not counts.nnz:
        return np.zeros((counts.shape[1], settings.dimensions), np.float32)
    elif source in ("skip-gram", "cbow"):
        from linkwise_worker.trainers.word2vec import word2vec_vectors

        vectors = word2vec_vectors(network, settings, context)
    else:
        method = pmi_vectors if source == "pmi" else lsa_vectors
        vectors = method(counts, settings.dimensions, np.random.default_rng(context.seed))
    return _standardised(vectors, counts)


def _standardised(vectors: Floats, counts: Sparse) -> Floats:
    """Centre on the average word of the corpus, and scale so that variances are near 1.

    Uncentred, all means share one large component and cosines say little. The centre is shrunk
    as if by one more, empty, document: otherwise a lone document would land on zero.
    """
    known = vectors.any(axis=1)
    uses = counts.sum(axis=0) * known
    if not uses.any():
        return vectors
    uses /= uses.sum()
    documents = counts.shape[0]
    vectors[known] -= CENTRE * (uses @ vectors) * documents / (documents + 1)
    vectors /= np.sqrt(uses @ np.einsum("ij,ij->i", vectors, vectors))
    return vectors
