"""GELD's Algorithm 1, for all documents at once.

Dimensions never interact, so they are solved a few at a time: the working arrays stay small,
and cores share the work with no effect on the result.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linkwise.arrays import Floats, Mask, Sparse
from linkwise.models.geld import LEAST_TEXT_WEIGHT, variance_floor
from linkwise.models.interface import Embedding
from linkwise_worker.trainers.matrices import in_parallel, presence, row_sizes, scale_rows

_DIMENSIONS_AT_ONCE = 32
_DENSE_FROM = 0.1  # share of pairs linked; BLAS is over ten times faster for each entry


@dataclass(frozen=True)
class Texts:
    """All that the equations need of the words (Equation 9), so no epoch reads a word."""

    lengths: Floats
    means: Floats
    spreads: Floats
    too_short: Mask
    vocabulary_variance: Floats


def summarise_texts(counts: Sparse, word_vectors: Floats) -> Texts:
    known, nothing = word_vectors.any(axis=1), np.zeros((1, word_vectors.shape[1]), np.float32)
    vocabulary_variance = (word_vectors[known] if known.any() else nothing).var(axis=0)
    lengths = counts @ known.astype(np.float32)
    distinct = presence(counts) @ known.astype(np.float32)
    shares = scale_rows(counts, 1 / np.where(lengths > 0, lengths, 1))
    means, spreads = in_parallel(shares.__matmul__, [word_vectors, word_vectors**2])
    for columns in _slabs(word_vectors.shape[1]):
        spreads[:, columns] = np.maximum(spreads[:, columns] - means[:, columns] ** 2, 0)
    spreads[lengths == 0] = vocabulary_variance
    return Texts(lengths, means, spreads, distinct < 2, vocabulary_variance)


def _slabs(dimensions: int) -> list[slice]:
    starts = range(0, dimensions, _DIMENSIONS_AT_ONCE)
    return [slice(start, start + _DIMENSIONS_AT_ONCE) for start in starts]


def solve(
    texts: Texts,
    links: Sparse,
    eta: float,
    steps: Floats,
    progress: Callable[[float], None] = lambda share_done: None,
) -> Embedding:
    """Take one damped step of Equations 6 to 8 for each of `steps`. `eta` weighs the links."""
    means = texts.means.copy()
    # Unlinked documents keep their mean, and their variance slides from the start to their own.
    text_variance = texts.spreads.copy()
    short = texts.too_short
    text_variance[short] += np.prod(1 - steps) * (texts.vocabulary_variance - text_variance[short])
    link_variance = np.zeros_like(means)

    linked = np.flatnonzero(row_sizes(links) + np.bincount(links.indices, minlength=len(means)))
    links = links[linked][:, linked]
    text_weight = np.maximum((1 - eta) * texts.lengths[linked], LEAST_TEXT_WEIGHT)
    weight = text_weight + eta * row_sizes(links)
    cited, citing = scale_rows(links, eta / weight), scale_rows(links.T.tocsr(), eta / weight)
    if links.nnz > _DENSE_FROM * len(linked) ** 2:
        cited, citing = cited.toarray(), citing.toarray()
    text_share = (text_weight / weight).astype(np.float32)[:, None]
    floor = variance_floor(texts.vocabulary_variance)

    def solve_slab(columns: slice) -> None:
        mean, spread = texts.means[linked, columns], texts.spreads[linked, columns]
        start = np.where(short[linked, None], texts.vocabulary_variance[columns], spread)
        solved = _iterate(mean, spread, start, text_share, cited, citing, steps, floor)
        for result, part in zip((means, text_variance, link_variance), solved, strict=True):
            result[linked, columns] = part

    slabs = _slabs(means.shape[1])
    for done, _ in enumerate(in_parallel(solve_slab, slabs), start=1):
        progress(done / len(slabs))
    return Embedding(means, text_variance, link_variance)


def _iterate(
    text_mean: Floats,
    spread: Floats,
    start: Floats,
    text_share: Floats,
    cited: Sparse,
    citing: Sparse,
    steps: Floats,
    floor: float,
) -> tuple[Floats, Floats, Floats]:
    """Both equations are divided by a document's total weight, which `cited` and `citing` hold."""
    mean, of_text, of_links = text_mean.copy(), start, np.zeros_like(start)
    for step in steps:
        variance = of_text + of_links
        precision = 1 / np.maximum(variance, floor)
        cited_means = cited @ mean
        squares = mean * mean
        # Equation 7, its two terms apart
        text_term = text_share * (spread + (mean - text_mean) ** 2)
        link_term = cited @ squares - 2 * mean * cited_means + (1 - text_share) * squares
        # Equation 6, multiplied through by the document's own variance
        best = text_share * text_mean + cited_means + variance * (citing @ (mean * precision))
        best /= 1 + variance * (citing @ precision)
        # Equation 8
        for value, target in ((mean, best), (of_text, text_term), (of_links, link_term)):
            target -= value
            target *= step
            value += target
    return mean, of_text, np.maximum(of_links, 0)
