"""Read topics off an Adjacent-Encoder."""

import numpy as np

from linkwise.arrays import Ints
from linkwise.models.interface import Model

TOPIC_WORDS = 10


def top_words(model: Model) -> Ints:
    """(topics, up to ten): the vocabulary columns that raise each topic most, strongest first."""
    weights = -model.word_vectors.T
    count = min(TOPIC_WORDS, weights.shape[1])
    if not count:
        return np.empty((len(weights), 0), np.int64)
    columns = np.sort(np.argpartition(weights, count - 1, axis=1)[:, :count], axis=1)
    order = np.take_along_axis(weights, columns, axis=1).argsort(axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)
