"""Sparse-matrix operations that the trainers share. All take time linear in the entries."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy import sparse

from linkwise.arrays import Floats, Ints, Sparse
from linkwise.arrays.ragged import offsets_of, runs_of
from linkwise.arrays.spool import spooled, spooled_each
from linkwise.models.adaptations import damped

_BLOCK_ENTRIES = 2_000_000


def row_blocks(matrix: Sparse) -> Iterator[tuple[slice, Sparse]]:
    """One block of rows or more, each small enough to be a shard, and to be copied."""
    return ((rows, matrix[rows]) for rows in runs_of(matrix.indptr, _BLOCK_ENTRIES))


def from_blocks(blocks: Iterable[Sparse], width: int) -> Sparse:
    """`vstack`, without holding the blocks."""
    values, columns, sizes = spooled_each((b.data, b.indices, row_sizes(b)) for b in blocks)
    starts = offsets_of(sizes)
    if starts[-1] < 2**31:  # or SciPy would widen the columns to match
        starts = starts.astype(np.int32)
    return sparse.csr_array((values, columns, starts), (len(sizes), width))


def reweighted(matrix: Sparse, weigh: Callable[[Sparse], Floats]) -> Sparse:
    """The same pattern, with the values that `weigh` gives each block of rows."""
    return with_values(matrix, spooled(weigh(block) for _, block in row_blocks(matrix)))


def damped_counts(counts: Sparse) -> Sparse:
    return reweighted(counts, lambda block: damped(block.data))


def with_values(matrix: Sparse, values: Floats) -> Sparse:
    """The same pattern, shared and not copied, holding other values."""
    data = values.astype(np.float32, copy=False)
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def presence(matrix: Sparse) -> Sparse:
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


def row_sizes(matrix: Sparse) -> Ints:
    return np.asarray(np.diff(matrix.indptr))


def column_sizes(matrix: Sparse) -> Ints:
    sizes = np.zeros(matrix.shape[1], np.int64)
    np.add.at(sizes, matrix.indices, 1)  # `bincount` would copy the indices, twice as wide
    return sizes


def scale_rows(matrix: Sparse, factors: Floats) -> Sparse:
    by_entry = np.repeat(factors.astype(np.float32), row_sizes(matrix))
    return with_values(matrix, np.multiply(by_entry, matrix.data, out=by_entry))


def either_way(links: Sparse) -> Sparse:
    both: Sparse = links.maximum(links.T).tocsr()
    both.sort_indices()
    return both


def spread_over(starts: Ints, sizes: Ints, kept: Ints, shift: Floats | float = 0.0) -> Ints:
    """Positions of `kept[i]` evenly spaced entries out of the `sizes[i]` from `starts[i]` on.

    With `shift` uniform in [0, 1), every entry of a row is equally likely to be kept.
    """
    row = np.repeat(np.arange(len(kept)), kept)
    rank = np.arange(len(row)) - (np.cumsum(kept) - kept)[row]
    lead = (shift * sizes).astype(np.int64)
    return np.asarray(starts[row] + (rank * sizes[row] + lead[row]) // kept[row])


def thin_rows(matrix: Sparse, most: int) -> Sparse:
    """Keep `most` entries of each longer row: the ones that `evenly_thinned` would."""
    sizes = row_sizes(matrix)
    if sizes.max(initial=0) <= most:
        return matrix
    kept = np.minimum(sizes, most)
    places = spread_over(matrix.indptr[:-1], sizes, kept)
    starts = np.append(0, np.cumsum(kept)).astype(matrix.indptr.dtype)
    return sparse.csr_array((matrix.data[places], matrix.indices[places], starts), matrix.shape)
