"""Word vectors from a truncated SVD: seconds, where Word2Vec takes minutes."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from linkwise.arrays import Floats, Sparse
from linkwise.arrays.shards import over_shards
from linkwise_worker.fitting.matrices import (
    column_sizes,
    presence,
    reweighted,
    row_sizes,
    scale_rows,
    thin_rows,
    with_values,
)

_ITERATIONS = 3
_SPARE_DIRECTIONS = 16
_COLUMNS_AT_ONCE = 48
_MOST_CONTEXT_WORDS = 256
_MOST_WORD_PAIRS = 20_000_000


def inverse_frequency(counts: Sparse) -> Floats:
    """(V,) IDF. It stays above zero for a word in every document."""
    documents_with = column_sizes(counts)
    return np.asarray(np.log((counts.shape[0] + 1) / (documents_with + 0.5)), np.float32)


def lsa_directions(counts: Sparse, dimensions: int, rng: np.random.Generator) -> Floats:
    """(V, dimensions): the word side of the SVD of TF-IDF."""
    return top_directions(unit_tfidf(counts, np.log1p, inverse_frequency(counts)), dimensions, rng)


def unit_tfidf(counts: Sparse, frequency: Callable[[Floats], Floats], idf: Floats) -> Sparse:
    def weigh(block: Sparse) -> Floats:
        weights = with_values(block, frequency(block.data) * idf[block.indices])
        return np.asarray(unit_sparse_rows(weights).data)

    return reweighted(counts, weigh)


def pmi_directions(counts: Sparse, dimensions: int, rng: np.random.Generator) -> Floats:
    """(V, dimensions): the SVD of positive PMI between words that share a document."""
    present = presence(counts)
    contexts, occurrences = thin_rows(present, _MOST_CONTEXT_WORDS), present.T.tocsr()
    # A frequent word's contexts are estimated from some of its documents; a rare word keeps all.
    lengths, frequencies = row_sizes(counts).astype(np.float32), row_sizes(occurrences)
    pairs_an_occurrence = lengths @ row_sizes(contexts) / counts.nnz
    most = int(frequencies.max())
    while most > 1 and np.minimum(frequencies, most).sum() * pairs_an_occurrence > _MOST_WORD_PAIRS:
        most //= 2
    together = thin_rows(occurrences, most) @ contexts

    background = (contexts.T @ lengths) ** 0.75  # smoothed, or rare contexts would dominate
    ratios = scale_rows(together, background.sum() / together.sum(axis=1).clip(1))
    # Not quite zero, so that a word with no telling context still gets a vector.
    pmi = with_values(ratios, np.log(ratios.data / background[ratios.indices]).clip(1e-3))
    return top_directions(unit_sparse_rows(pmi).T, dimensions, rng)


def centred(vectors: Floats, counts: Sparse, share: float = 1) -> Floats:
    """Subtract the corpus's average word. A word without a vector stays without.

    Uncentred, all documents share one large component, and cosines say little. The average is
    shrunk as if by one more, empty, document: otherwise a lone document would land on zero.
    """
    known = vectors.any(axis=1)
    uses = counts.sum(axis=0) * known
    shares = uses / (uses.sum() or 1) * counts.shape[0] / (counts.shape[0] + 1)
    return np.asarray(vectors - np.outer(known, share * shares @ vectors), np.float32)


def unit_sparse_rows(matrix: Sparse) -> Sparse:
    lengths = np.sqrt(with_values(matrix, matrix.data**2).sum(axis=1))
    return scale_rows(matrix, 1 / np.where(lengths > 0, lengths, 1))


def top_directions(
    matrix: Sparse, count: int, rng: np.random.Generator, blend: Sparse | None = None
) -> Floats:
    """Right singular vectors by subspace iteration, with columns of zeros past the rank.

    Unlike scikit-learn's, it keeps no array of all rows × all directions, and uses several cores.
    With `blend`, they are those of `blend @ matrix`, which is never formed.
    """
    width = min(count + _SPARE_DIRECTIONS, *matrix.shape)

    def product(part: Floats) -> Floats:
        rows = matrix @ part
        return np.asarray(matrix.T @ (rows if blend is None else blend.T @ (blend @ rows)))

    def through(basis: Floats) -> Floats:
        parts = np.array_split(basis, -(-width // _COLUMNS_AT_ONCE), axis=1)
        return np.hstack(list(over_shards("word vectors", product, parts)))

    image = through(rng.standard_normal((matrix.shape[1], width), np.float32))
    for _ in range(_ITERATIONS - 1):  # LU keeps the columns apart too, in a fraction of QR's time
        image = through(linalg.lu(image, permute_l=True, check_finite=False)[0])
    basis = linalg.qr(image, mode="economic", check_finite=False)[0]
    image = through(basis)
    squares, rotation = np.linalg.eigh((basis.T @ image).astype(np.float64))
    top = np.flatnonzero(squares > 1e-5 * squares[-1])[::-1][:count]
    directions = np.zeros((matrix.shape[1], count), np.float32)
    directions[:, : len(top)] = image @ (rotation[:, top] / squares[top]).astype(np.float32)
    return directions
