"""GELD's Equations 6 to 9, on eight dimensions of every document.

A row of eight is reached through its address, so that one bounds check serves it, and is worked on
in local arrays, which the compiler keeps in vector registers.
"""

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import F32s, I32s, I64s, OutF32Table, U8s, f32, i32, i64

from linkwise.arrays import Floats, Mask, Sparse
from linkwise.models.geld import LEAST_TEXT_WEIGHT

WIDTH = 8
"""A document's means and precisions then fill one line of the processor's cache."""


def solve_slab(
    counts: Sparse,
    is_known: Mask,
    cited: Sparse,
    citing: Sparse,
    eta: float,
    steps: Floats,
    floor: float,
    slab: tuple[Floats, Floats],
) -> Floats:
    """`slab` has the words' vectors and their variance. See `Solver.slabs` for the result."""
    vectors, variance = slab
    words = np.zeros((len(vectors) + 1, WIDTH), np.float32)
    words[:-1, : len(variance)], words[-1, : len(variance)] = vectors, variance
    state = np.zeros((3, counts.shape[0], WIDTH), np.float32)
    documents = _Documents(state, cited, citing, floor)
    documents.start(counts, is_known, words, eta)
    for step in steps.tolist():
        documents.step(step)
    np.maximum(state[2], 0, out=state[2])
    return state[..., : len(variance)]


@cython.final
@cython.cclass
class _Documents:
    _means: OutF32Table
    _of_text: OutF32Table
    _of_links: OutF32Table
    _texts: OutF32Table
    """The mean and the spread of a document's words."""
    _shares: OutF32Table
    """Of its total weight: that of its text, and that of one link."""
    _shown: OutF32Table
    """What its neighbours read: μ and 1/σ²."""
    _next: OutF32Table
    _cited_offsets: I64s
    _cited: I32s
    _citing_offsets: I64s
    _citing: I32s
    _floor: f32

    def __init__(self, state: Floats, cited: Sparse, citing: Sparse, floor: f32) -> None:
        self._means, self._of_text, self._of_links = state
        self._texts, self._shown, self._next = np.empty((3, state.shape[1], 16), np.float32)
        self._shares = np.empty((state.shape[1], 2), np.float32)
        self._cited_offsets = cited.indptr.astype(np.int64)
        self._citing_offsets = citing.indptr.astype(np.int64)
        self._cited = cited.indices.astype(np.int32, copy=False)
        self._citing = citing.indices.astype(np.int32, copy=False)
        self._floor = floor

    @cython.cfunc
    def start(self, matrix: Sparse, known: Mask, words: OutF32Table, eta: f32) -> i32:
        """Equation 9. The last row of `words` is their variance."""
        offsets: I64s = matrix.indptr.astype(np.int64)
        columns: I32s = matrix.indices.astype(np.int32, copy=False)
        counts: F32s = matrix.data
        is_known: U8s = known.view(np.uint8)
        least: f32 = LEAST_TEXT_WEIGHT
        sums = cython.declare(cython.float[16])
        row: i64
        entry: i64
        k: i32
        with cython.nogil:
            for row in range(len(offsets) - 1):
                length: f32 = 0
                distinct: i32 = 0
                for k in range(16):
                    sums[k] = 0
                for entry in range(offsets[row], offsets[row + 1]):
                    count: f32 = counts[entry]
                    length += count * is_known[columns[entry]]
                    distinct += is_known[columns[entry]]
                    word = cython.address(words[columns[entry], 0])
                    for k in range(8):
                        sums[k] += count * word[k]
                        sums[8 + k] += count * word[k] * word[k]
                for k in range(8):
                    usual: f32 = words[len(words) - 1, k]
                    mean: f32 = sums[k] / length if distinct else 0
                    spread: f32 = max(sums[8 + k] / length - mean * mean, 0) if distinct else usual
                    self._means[row, k] = self._shown[row, k] = self._texts[row, k] = mean
                    self._texts[row, 8 + k] = spread
                    self._of_text[row, k] = spread if distinct > 1 else usual
                    self._shown[row, 8 + k] = 1 / max(self._of_text[row, k], self._floor)
                of_text: f32 = max((1 - eta) * length, least)
                total: f32 = of_text + eta * (
                    self._cited_offsets[row + 1] - self._cited_offsets[row]
                )
                self._shares[row, 0], self._shares[row, 1] = of_text / total, eta / total
        return 0

    @cython.cfunc
    def step(self, size: f32) -> i32:
        shown: OutF32Table = self._shown
        cited: I32s = self._cited
        citing: I32s = self._citing
        floor: f32 = self._floor
        one: f32 = 1  # a literal would make the arithmetic double
        # Over the cited: μ and μ². Over the citing: μ/σ² and 1/σ².
        sums = cython.declare(cython.float[32])
        own = cython.declare(cython.float[32])
        row: i64
        link: i64
        k: i32
        with cython.nogil:
            for row in range(len(shown)):
                for k in range(32):
                    sums[k] = 0
                for link in range(self._cited_offsets[row], self._cited_offsets[row + 1]):
                    other = cython.address(shown[cited[link], 0])
                    for k in range(8):
                        sums[k] += other[k]
                        sums[8 + k] += other[k] * other[k]
                for link in range(self._citing_offsets[row], self._citing_offsets[row + 1]):
                    other = cython.address(shown[citing[link], 0])
                    for k in range(8):
                        sums[16 + k] += other[k] * other[8 + k]
                        sums[24 + k] += other[8 + k]

                text_share: f32 = self._shares[row, 0]
                link_share: f32 = self._shares[row, 1]
                text = cython.address(self._texts[row, 0])
                means = cython.address(self._means[row, 0])
                of_text = cython.address(self._of_text[row, 0])
                of_links = cython.address(self._of_links[row, 0])
                for k in range(8):
                    mean: f32 = means[k]
                    variance: f32 = of_text[k] + of_links[k]
                    # Equation 6, multiplied through by the document's own variance
                    best: f32 = text_share * text[k]
                    best += link_share * (sums[k] + variance * sums[16 + k])
                    best /= one + link_share * variance * sums[24 + k]
                    # Equation 7, its two terms apart
                    offset: f32 = mean - text[k]
                    text_term: f32 = text_share * (text[8 + k] + offset * offset)
                    link_term: f32 = link_share * (sums[8 + k] - (mean + mean) * sums[k])
                    link_term += (one - text_share) * mean * mean
                    # Equation 8
                    own[k] = mean + size * (best - mean)
                    own[8 + k] = of_text[k] + size * (text_term - of_text[k])
                    own[16 + k] = of_links[k] + size * (link_term - of_links[k])
                    own[24 + k] = max(own[8 + k] + own[16 + k], floor)
                for k in range(8):
                    means[k] = own[k]
                for k in range(8):
                    of_text[k] = own[8 + k]
                for k in range(8):
                    of_links[k] = own[16 + k]
                following = cython.address(self._next[row, 0])
                for k in range(8):
                    following[k], following[8 + k] = own[k], one / own[24 + k]
        self._shown, self._next = self._next, shown
        return 0
