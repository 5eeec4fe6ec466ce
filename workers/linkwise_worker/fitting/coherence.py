"""The words that describe each topic, and how often they occur in the same documents."""

import numpy as np

from linkwise.arrays import Floats, Ints, Sparse


def top_words(counts: Sparse, weights: Floats, count: int = 10) -> Ints:
    """(topics, up to `count`) vocabulary columns, strongest first, from (V, topics) weights.

    The largest weights belong to words too rare to describe anything, so use counts a little.
    """
    documents_with = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.argsort(-weights.T * documents_with**0.25, axis=1, kind="stable")[:, :count]


def topic_coherence(counts: Sparse, described_by: Ints) -> Floats:
    """Mean NPMI over the pairs in each row of `described_by` (topics × vocabulary columns).

    It runs from −1 (never together) to 1 (never apart). A topic of under two words scores 0.
    """
    topics, width = described_by.shape
    if width < 2:
        return np.zeros(topics, np.float32)
    words, places = np.unique(described_by, return_inverse=True)
    present = (counts[:, words] > 0).tocsc().astype(np.float64)
    first, second = np.triu_indices(width, k=1)
    scores = np.zeros(topics, np.float32)
    for topic, columns in enumerate(places.reshape(topics, width)):
        block = present[:, columns]
        shares = (block.T @ block).toarray() / counts.shape[0]
        joint, alone = shares[first, second], shares.diagonal()
        with np.errstate(divide="ignore", invalid="ignore"):
            npmi = np.log(joint / (alone[first] * alone[second])) / -np.log(joint)
        scores[topic] = np.select([joint == 0, joint == 1], [-1, 1], npmi).mean()
    return scores
