"""Word vectors from a truncated SVD: seconds, where Word2Vec takes minutes."""

import numpy as np
from scipy import linalg

from linkwise.arrays import Floats, Sparse
from linkwise_worker.trainers.matrices import (
    in_parallel,
    row_sizes,
    scale_rows,
    thin_rows,
    with_values,
)

_ITERATIONS = 4
_SPARE_DIRECTIONS = 16
_COLUMNS_AT_ONCE = 48
_MOST_CONTEXT_WORDS = 256
_MOST_WORD_PAIRS = 20_000_000
P = dict(lsa_s=0.0, idf=1.0, pmi_s=0.5, smooth=0.75, log1p=False, pmi_idf=0.0, pmi_norm=False)


def lsa_vectors(counts: Sparse, dimensions: int, rng: np.random.Generator) -> Floats:
    """The word side of the SVD of TF-IDF, scaled by IDF so that a plain mean weighs words."""
    idf = _inverse_frequency(counts)
    weights = with_values(counts, np.log1p(counts.data) * idf[counts.indices])
    lengths = np.sqrt(with_values(weights, weights.data**2).sum(axis=1))
    weights = scale_rows(weights, 1 / np.maximum(lengths, 1e-9))
    directions, strengths = _top_directions(weights, dimensions, rng)
    return directions * idf[:, None] ** P["idf"] * strengths ** P["lsa_s"]


def pmi_vectors(counts: Sparse, dimensions: int, rng: np.random.Generator) -> Floats:
    """The SVD of positive PMI between words that share a document."""
    present = with_values(counts, np.ones(counts.nnz, np.float32))
    contexts = thin_rows(present, _MOST_CONTEXT_WORDS)
    occurrences = present.T.tocsr()
    # A frequent word's contexts are estimated from some of its documents; a rare word keeps all.
    affordable = _MOST_WORD_PAIRS * counts.nnz / np.sum(row_sizes(contexts) * row_sizes(counts).astype(float))
    most = int(row_sizes(occurrences).max())
    while most > 1 and np.minimum(row_sizes(occurrences), most).sum() > affordable:
        most //= 2
    together = thin_rows(occurrences, most) @ contexts

    background = (contexts.T @ np.float32(row_sizes(counts))) ** P["smooth"]
    ratios = scale_rows(together, background.sum() / together.sum(axis=1).clip(1))
    ratios.data /= background[ratios.indices]
    pmi = with_values(ratios, np.log1p(ratios.data) if P["log1p"] else np.log(ratios.data).clip(0))
    if P["pmi_norm"]:
        pmi = scale_rows(pmi, 1 / np.sqrt(with_values(pmi, pmi.data**2).sum(axis=1)).clip(1e-9))
    directions, strengths = _top_directions(pmi.T.tocsr(), dimensions, rng)
    return directions * strengths ** P["pmi_s"] * _inverse_frequency(counts)[:, None] ** P["pmi_idf"]


def _inverse_frequency(counts: Sparse) -> Floats:
    documents_with = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.log((counts.shape[0] + 1) / (documents_with + 0.5)).astype(np.float32)


def _top_directions(matrix: Sparse, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Right singular vectors and their values, by subspace iteration; zeros past the rank.

    Unlike scikit-learn's, it keeps no array of all rows × all directions, and uses several cores.
    """
    width = min(count + _SPARE_DIRECTIONS, *matrix.shape)

    def through(basis: Floats) -> Floats:
        parts = np.array_split(basis, -(-width // _COLUMNS_AT_ONCE), axis=1)
        return np.hstack(list(in_parallel(lambda part: matrix.T @ (matrix @ part), parts)))

    image = through(rng.standard_normal((matrix.shape[1], width), np.float32))
    for _ in range(_ITERATIONS - 1):
        basis = linalg.qr(image, mode="economic", check_finite=False)[0]
        image = through(basis)
    squares, rotation = np.linalg.eigh((basis.T @ image).astype(np.float64))
    top = np.flatnonzero(squares > 1e-5 * squares[-1])[::-1][:count]
    directions = np.zeros((matrix.shape[1], count), np.float32)
    strengths = np.zeros(count, np.float32)
    directions[:, : len(top)] = image @ np.float32(rotation[:, top] / squares[top])
    strengths[: len(top)] = np.sqrt(squares[top])
    return directions, strengths
