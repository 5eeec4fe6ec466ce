"""A batch, one document at a time: plain slices cost far less than sparse-matrix calls."""

from collections.abc import Iterator

import numpy as np

from linkwise.arrays import Ints
from linkwise.models.interface import Batch, SparseDocument

MAX_NEIGHBOURS = 256
"""A hub is embedded from this many of its neighbours."""


def unbatched(batch: Batch) -> Iterator[SparseDocument]:
    counts, outgoing, incoming = batch.counts, batch.outgoing, batch.incoming
    for row, own_row in enumerate(batch.own_rows.tolist()):
        words = slice(counts.indptr[row], counts.indptr[row + 1])
        yield SparseDocument(
            counts.indices[words],
            counts.data[words],
            np.sort(outgoing.indices[outgoing.indptr[row] : outgoing.indptr[row + 1]]),
            np.sort(incoming.indices[incoming.indptr[row] : incoming.indptr[row + 1]]),
            own_row,
        )


def evenly_thinned(neighbours: Ints) -> Ints:
    """Evenly spaced, not random, so that every replica picks the same ones."""
    if len(neighbours) <= MAX_NEIGHBOURS:
        return neighbours
    return neighbours[np.arange(MAX_NEIGHBOURS) * len(neighbours) // MAX_NEIGHBOURS]
