"""Many short lists of integers in two arrays, and vectorised ways to read them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Ints, Mask
from linkwise.arrays.loops import copy_spans, gather_lists, list_lengths
from linkwise.arrays.loops import run_starts as run_starts
from linkwise.arrays.loops import span_positions as span_positions
from linkwise.arrays.spool import spooled

NO_ROWS: Ints = np.empty(0, np.int32)


def offsets_of(lengths: Ints | Mask) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def runs_of(offsets: Ints, size: int) -> list[slice]:
    """Consecutive lists, with about `size` values in each run. There is at least one run."""
    count = len(offsets) - 1
    firsts = run_starts(offsets[:-1] // size).tolist() if offsets[-1] > size else [0]
    return [slice(first, end) for first, end in pairwise([*firsts, count])]


def distinct(*parts: Ints) -> Ints:
    """The sorted union. Much quicker than `np.unique` on short arrays."""
    values = np.concatenate(parts)
    values.sort()
    return values[run_starts(values)]


def pair_keys(firsts: Ints, seconds: Ints) -> Ints:
    """Each pair as one number that sorts as the pair does."""
    return firsts.astype(np.int64) << 32 | seconds


def padded(array: Array, size: int, fill: Any = 0) -> Array:
    """A writable copy with `size` entries."""
    result = np.empty(size, array.dtype)
    result[: len(array)] = array
    result[len(array) :] = fill
    return result


@dataclass(frozen=True)
class Ragged:
    """List `row` is `values[offsets[row]:offsets[row + 1]]`. Rows past the end are empty."""

    offsets: Ints
    values: Ints

    @classmethod
    def of(cls, lists: Sequence[Ints], dtype: type = np.int32) -> Self:
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        return cls(offsets_of(lengths), np.concatenate([np.empty(0, dtype), *lists], dtype=dtype))

    @classmethod
    def from_pairs(cls, rows: Ints, values: Ints, size: int) -> Self:
        """Each list comes out sorted, without repeats."""
        pairs = distinct(pair_keys(rows, values))
        return cls(offsets_of(np.bincount(pairs >> 32, minlength=size)), pairs.astype(np.int32))

    @classmethod
    def gathered(cls, pieces: Sequence[Self], rows: Ints) -> Self:
        """The lists of `rows`, which count through the pieces. There is at least one piece."""
        lengths = np.concatenate([np.diff(piece.offsets) for piece in pieces])[rows]
        offsets, order = offsets_of(lengths), rows.argsort()
        values = np.empty(offsets[-1], pieces[0].values.dtype)
        firsts = offsets_of(np.array([len(piece.offsets) - 1 for piece in pieces]))
        shares = np.split(order, rows[order].searchsorted(firsts[1:-1]))
        for piece, first, own in zip(pieces, firsts[:-1], shares, strict=True):
            starts = piece.offsets[rows[own] - first]
            copy_spans(piece.values, starts, lengths[own], values, offsets[own])
        return cls(offsets, spooled([values]))

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(arrays["offsets"], arrays["values"])

    def export(self) -> dict[str, Array]:
        return {"offsets": self.offsets, "values": self.values}

    def replaced(self, lists: Mapping[int, Ints]) -> Self:
        """A copy in which these rows have other lists."""
        if not lists:
            return self
        rows = sorted(lists)
        offsets = padded(self.offsets, max(len(self.offsets), rows[-1] + 2), self.offsets[-1])
        parts: list[Ints] = []
        done = shift = 0
        for row, following in pairwise([*rows, len(offsets) - 1]):
            start, end = (
                self.offsets.item(min(at, len(self.offsets) - 1)) for at in (row, row + 1)
            )
            parts += (self.values[done:start], lists[row])
            done, shift = end, shift + len(lists[row]) - (end - start)
            offsets[row + 1 : following + 1] += shift
        values = np.concatenate([*parts, self.values[done:]], dtype=self.values.dtype)
        return type(self)(offsets, values)

    def __getitem__(self, row: int) -> Ints:
        if row + 1 >= len(self.offsets):
            return self.values[:0]
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def part(self, first: int, end: int) -> Self:
        offsets = self.offsets[first : end + 1]
        return type(self)(offsets - offsets[0], self.values[offsets[0] : offsets[-1]])

    def runs(self, size: int) -> list[slice]:
        return runs_of(self.offsets, size)

    def taken(self, rows: Ints) -> Self:
        """The lists of `rows`, in that order."""
        return self.gathered([self], rows)

    def lengths(self, rows: Ints) -> Ints:
        return list_lengths(self.offsets, rows)

    def gather(self, rows: Ints, cap: int = 1 << 62) -> tuple[Ints, Ints]:
        """The lists of `rows`, cut to `cap`: each value's position in `rows`, and the value."""
        return gather_lists(self.offsets, self.values, rows, cap)
