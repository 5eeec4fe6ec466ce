"""GELD's Algorithm 1, for all documents at once.

Dimensions never interact, so they are solved a few at a time: the working arrays stay small,
and cores share the work with no effect on the result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Floats, Mask, Sparse
from linkwise.models.geld import LEAST_TEXT_WEIGHT, variance_floor
from linkwise.models.interface import Embedding
from linkwise_worker.fitting.matrices import in_parallel, presence, row_sizes, scale_rows

_DIMENSIONS_AT_ONCE = 16
_ROWS_AT_ONCE = 2048  # so that a step's temporary arrays stay in the processor's cache
_DENSE_FROM = 0.1  # share of pairs linked; BLAS is over ten times faster for each entry


@dataclass(frozen=True)
class Texts:
    """All that the equations need of the words (Equation 9), so no epoch reads a word."""

    lengths: Floats
    means: Floats
    spreads: Floats
    too_short: Mask
    vocabulary_variance: Floats


class _Block(NamedTuple):
    """Some documents' part of both equations, which are divided by a document's total weight."""

    rows: slice
    text_share: Floats
    cited: Sparse
    citing: Sparse


def summarise_texts(counts: Sparse, word_vectors: Floats) -> Texts:
    known, nothing = word_vectors.any(axis=1), np.zeros((1, word_vectors.shape[1]), np.float32)
    vocabulary_variance = (word_vectors[known] if known.any() else nothing).var(axis=0)
    lengths = counts @ known.astype(np.float32)
    distinct = presence(counts) @ known.astype(np.float32)
    shares = scale_rows(counts, 1 / np.where(lengths > 0, lengths, 1))
    means, spreads = in_parallel(shares.__matmul__, [word_vectors, word_vectors**2])
    for columns in _slices(word_vectors.shape[1], _DIMENSIONS_AT_ONCE):
        spreads[:, columns] = np.maximum(spreads[:, columns] - means[:, columns] ** 2, 0)
    spreads[lengths == 0] = vocabulary_variance
    return Texts(lengths, means, spreads, distinct < 2, vocabulary_variance)


def _slices(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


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
    blocks = [
        _Block(rows, text_share[rows], cited[rows], citing[rows])
        for rows in _slices(len(linked), _ROWS_AT_ONCE)
    ]
    del cited, citing
    floor = variance_floor(texts.vocabulary_variance)

    def solve_slab(columns: slice) -> None:
        mean, spread = texts.means[linked, columns], texts.spreads[linked, columns]
        start = np.where(short[linked, None], texts.vocabulary_variance[columns], spread)
        solved = _iterate(mean, spread, start, blocks, steps, floor)
        for result, part in zip((means, text_variance, link_variance), solved, strict=True):
            result[linked, columns] = part

    slabs = _slices(means.shape[1], _DIMENSIONS_AT_ONCE)
    for done, _ in enumerate(in_parallel(solve_slab, slabs), start=1):
        progress(done / len(slabs))
    return Embedding(means, text_variance, link_variance)


def _iterate(
    text_means: Floats,
    spreads: Floats,
    start: Floats,
    blocks: list[_Block],
    steps: Floats,
    floor: float,
) -> tuple[Floats, Floats, Floats]:
    state = np.stack([text_means, start, np.zeros_like(start)])
    size, width = start.shape
    # What its neighbours read of a document, before a step and after it: μ beside μ², and μ/σ²
    # beside 1/σ². Side by side, since fetching a neighbour's row is what takes the time.
    before, after = np.empty((2, 2, size, 2 * width), np.float32)

    def show(rows: slice, shown: Floats) -> None:
        mean, of_text, of_links = state[:, rows]
        precision = 1 / np.maximum(of_text + of_links, floor)
        np.concatenate([mean, mean * mean], axis=1, out=shown[0, rows])
        np.concatenate([mean * precision, precision], axis=1, out=shown[1, rows])

    def halves(sums: Floats) -> Floats:
        return np.ascontiguousarray(sums.reshape(-1, 2, width).swapaxes(0, 1))

    for block in blocks:
        show(block.rows, before)
    for step in steps:
        for rows, text_share, cited, citing in blocks:
            mean, of_text, of_links = state[:, rows]
            text_mean, variance = text_means[rows], of_text + of_links
            cited_means, cited_squares = halves(cited @ before[0])
            pulls, precisions = halves(citing @ before[1])
            # Equation 7, its two terms apart
            text_term = text_share * (spreads[rows] + (mean - text_mean) ** 2)
            link_term = cited_squares - 2 * mean * cited_means + (1 - text_share) * mean**2
            # Equation 6, multiplied through by the document's own variance
            best = text_share * text_mean + cited_means + variance * pulls
            best /= 1 + variance * precisions
            # Equation 8
            for value, target in ((mean, best), (of_text, text_term), (of_links, link_term)):
                target -= value
                target *= step
                value += target
            show(rows, after)
        before, after = after, before
    return state[0], state[1], np.maximum(state[2], 0)
