"""How often a topic's top words occur in the same documents."""

import numpy as np

from linkwise.arrays import Floats, Ints, Sparse


def topic_coherence(counts: Sparse, top_words: Ints) -> Floats:
    """Mean NPMI over the pairs in each row of `top_words` (topics × vocabulary columns).

    It runs from −1 (never together) to 1 (never apart). A topic of under two words scores 0.
    """
    topics, width = top_words.shape
    if width < 2:
        return np.zeros(topics, np.float32)
    words, places = np.unique(top_words, return_inverse=True)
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
