"""Sparse-matrix operations that the trainers share. All take time linear in the entries."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from scipy import sparse

from linkwise.arrays import Floats, Ints, Sparse

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 4  # each holds working arrays as long as the collection


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, in order. SciPy's sparse products use one core each, but release the GIL."""
    with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
        yield from pool.map(work, items)


def with_values(matrix: Sparse, values: Floats) -> Sparse:
    """The same pattern, shared and not copied, holding other values."""
    data = values.astype(np.float32, copy=False)
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def presence(matrix: Sparse) -> Sparse:
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


def row_sizes(matrix: Sparse) -> Ints:
    return np.asarray(np.diff(matrix.indptr))


def links_in(links: Sparse) -> Ints:
    return np.bincount(links.indices, minlength=links.shape[1])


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
