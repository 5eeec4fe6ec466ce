"""Where Adjacent-Encoder's weights start.

From random weights, the paper's choice, each topic ends as an even mix of all subjects and its
words read as noise. From rotated LSA, each keeps to one subject, and links are ranked better.
"""

import numpy as np

from linkwise.arrays import Floats, Sparse
from linkwise_worker.fitting.matrices import row_blocks
from linkwise_worker.fitting.word_vectors.spectral import centred, inverse_frequency, lsa_directions

_NOISE = 0.01
NEIGHBOUR_SHARE = 0.2
_ROTATIONS = 20
_MOST_DOCUMENTS = 200_000


def starting_weights(
    counts: Sparse, features: Sparse, topics: int, rng: np.random.Generator
) -> Floats:
    """(features, topics). For the X variant, a link starts by adding some of that page's text."""
    weights = _NOISE * rng.standard_normal((features.shape[1], topics), np.float32)
    if not counts.nnz:
        return weights
    words = counts.shape[1]
    sample = slice(None, None, counts.shape[0] // _MOST_DOCUMENTS + 1)
    texts = features[sample][:, :words]
    of_words = _one_subject_each(lsa_directions(counts[sample], topics, rng))
    of_words *= inverse_frequency(counts)[:, None]
    of_words /= np.sqrt(np.mean((texts @ of_words) ** 2))  # where tanh is still steep
    of_words = centred(of_words, texts)
    weights[:words] += of_words
    if len(weights) > words:
        for rows, block in row_blocks(features):
            weights[words:][rows] += NEIGHBOUR_SHARE * (block[:, :words] @ of_words)
    return weights


def _one_subject_each(directions: Floats) -> Floats:
    """Quartimax rotation: the same space, on axes that each have a few large, positive words."""
    rotated = directions
    for _ in range(_ROTATIONS):
        left, _, right = np.linalg.svd(directions.T @ (rotated * rotated * rotated))
        rotated = directions @ (left @ right)
    return np.where((rotated * rotated * rotated).sum(axis=0) < 0, -rotated, rotated)
