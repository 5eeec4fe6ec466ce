"""The words that describe each topic: those that its documents stress, and use together."""

import numpy as np

from linkwise.arrays import Floats, Ints, Mask, Sparse
from linkwise.models.adaptations import damped
from linkwise_worker.describing.coherence import pair_npmi
from linkwise_worker.fitting.matrices import with_values
from linkwise_worker.fitting.word_vectors.spectral import inverse_frequency, unit_sparse_rows

_WORDS, _CANDIDATES = 10, 30
_SECOND_HAND = 0.4
"""What is left of a word's relevance where another topic has a better claim to it."""
_COMPANY = 4
"""The weight of a word's NPMI with the other candidates, against its relevance's logarithm."""
_TINY = 1e-12


def memberships(weights: Floats) -> Floats:
    """(documents, topics): how far each document speaks for a topic. A column adds up to 1."""
    members = weights.clip(0) ** 2
    return np.asarray(members / members.sum(axis=0).clip(_TINY), np.float32)


def top_words(counts: Sparse, members: Floats, readable: Mask) -> Ints:
    """(topics, up to ten) vocabulary columns, the most relevant first."""
    columns = readable.nonzero()[0] if readable.any() else np.arange(len(readable))
    relevance = _relevance(counts, members)[columns].T
    best = np.argsort(-relevance, axis=1, kind="stable")[:, :_CANDIDATES]
    topics = zip(columns[best], np.take_along_axis(relevance, best, 1), strict=True)
    return np.array(
        [
            words[_without_strangers(own.clip(_TINY).astype(float), npmi)]
            for (words, own), npmi in zip(topics, pair_npmi(counts, columns[best]), strict=True)
        ]
    )


def _relevance(counts: Sparse, members: Floats) -> Floats:
    """(words, topics): how much more a topic's documents stress a word than others do."""
    texts = with_values(counts, damped(counts.data) * inverse_frequency(counts)[counts.indices])
    texts = with_values(texts, np.sqrt(unit_sparse_rows(texts).data))  # many pages outweigh one
    stress = texts.T @ members
    shares = stress / stress.sum(axis=1, keepdims=True).clip(_TINY)
    relevance: Floats = (stress - texts.mean(axis=0)[:, None]) * shares**0.25
    relevance[(relevance > 0) & (relevance < relevance.max(axis=1, keepdims=True))] *= _SECOND_HAND
    return relevance


def _without_strangers(relevance: Floats, npmi: Floats) -> Ints:
    """The places of the candidates that stay. One that seldom meets the others is from a corner
    of the topic, or from another sense of its first word."""
    kept = np.arange(len(relevance))
    while len(kept) > _WORDS:
        others = relevance[kept] * ~np.eye(len(kept), dtype=bool)
        company = np.average(npmi[np.ix_(kept, kept)], axis=1, weights=others)
        kept = np.delete(kept, (np.log(relevance[kept]) + _COMPANY * company).argmin())
    return kept
