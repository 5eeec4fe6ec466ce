"""How often a topic's words occur in the same documents."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from linkwise.arrays import Floats, Ints, Sparse
from linkwise_worker.fitting.matrices import row_blocks


def pair_npmi(counts: Sparse, described_by: Ints) -> Iterator[Floats]:
    """For each row of vocabulary columns, a square: from −1 (never together) to 1 (never apart)."""
    words, places = np.unique(described_by, return_inverse=True)
    present = sparse.vstack([block[:, words] > 0 for _, block in row_blocks(counts)]).tocsc()
    for columns in places.reshape(described_by.shape):
        block = present[:, columns].astype(np.float64)
        joint = (block.T @ block).toarray() / counts.shape[0]
        with np.errstate(divide="ignore", invalid="ignore"):
            npmi = np.log(joint / np.outer(joint.diagonal(), joint.diagonal())) / -np.log(joint)
        yield np.select([joint == 0, joint == 1], [-1, 1], npmi)


def topic_coherence(counts: Sparse, described_by: Ints) -> Floats:
    """Each topic's mean NPMI. A topic of under two words scores 0."""
    topics, width = described_by.shape
    if width < 2:
        return np.zeros(topics, np.float32)
    pairs = np.triu_indices(width, k=1)
    return np.array([npmi[pairs].mean() for npmi in pair_npmi(counts, described_by)], np.float32)
