"""The documents that a query may return. `selection.pxd` declares the layout."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import cython
import numpy as np
from cython.cimports.linkwise.arrays.arena import zero_u8s
from cython.cimports.linkwise.arrays.native import I32s, OutI32s, OutU8s, i64

from linkwise.arrays import Array, Ints, Mask

Kept = TypeVar("Kept")


class Selection:
    """A bit for each row, since every query makes a few copies to leave some rows out."""

    def __init__(
        self, mask: Mask | None, is_filtered: bool, wider: Selection | None = None
    ) -> None:
        """With no `mask`, it starts as a copy of `wider`, for the length of one query."""
        self.is_filtered, self._mask, self._count = is_filtered, mask, -1
        self._scope = None if wider is None else wider.scope
        self._rows: Ints | None = None
        self.cache: dict[object, Any] = {}
        if mask is None:
            original: Selection = wider  # type: ignore[assignment]
            self._size: i64 = original._size
            self._bits: OutU8s = zero_u8s(len(original._bits))
            self._bits[:] = original._bits
        else:
            self._size, self._bits = len(mask), np.packbits(mask, bitorder="little")

    def __reduce__(self) -> tuple[object, ...]:
        return Selection, (self.mask, self.is_filtered, self._scope)

    @property
    def scope(self) -> Selection:
        """The selection before any `without`: what the reader may see. Indexes cache on it."""
        return self if self._scope is None else self._scope

    def kept(self, make: Callable[..., Kept], *arguments: Any) -> Kept:
        """What `make` gave the first time. The arguments must be the same each time."""
        if (found := self.cache.get(make)) is None:
            found = self.cache[make] = make(*arguments)
        return found

    def without(self, *excluded: Ints) -> Selection:
        narrower: Selection = Selection(None, self.is_filtered, self)
        at: i64
        for some in excluded:
            if len(some):
                rows: I32s = np.ascontiguousarray(some, np.int32)
                for at in range(len(rows)):
                    narrower._bits[rows[at] >> 3] &= ~(1 << (rows[at] & 7))
        return narrower

    def only(self, rows: Ints) -> Selection:
        """A scope of its own, so that the indexes treat it as they do a narrow filter."""
        mask = np.zeros(self._size, bool)
        mask[self.keep(rows)] = True
        return Selection(mask, is_filtered=True)

    @property
    def bits(self) -> Array:
        """The lowest of each byte first."""
        return np.asarray(self._bits)

    @property
    def mask(self) -> Mask:
        """By row."""
        if self._mask is None:
            self._mask = np.unpackbits(self.bits, count=self._size, bitorder="little").view(bool)
        return self._mask

    @property
    def count(self) -> int:
        if self._count < 0:
            self._count = int(np.count_nonzero(self.mask))
        return self._count

    @property
    def rows(self) -> Ints:
        if self._rows is None:
            is_scope = self._scope is None
            self._rows = self.mask.nonzero()[0] if is_scope else self.keep(self.scope.rows)
        return self._rows

    def keep(self, wanted: Ints) -> Ints:
        if not len(wanted):
            return wanted
        rows: I32s = np.ascontiguousarray(wanted, np.int32)
        found = np.empty(len(rows), np.int32)
        out: OutI32s = found
        count: i64 = 0
        at: i64
        for at in range(len(rows)):
            out[count] = rows[at]
            count += self.admits(rows[at])
        return found[:count]

    def admits(self, row: i64) -> cython.bint:
        bit: i64 = self._bits[row >> 3] >> (row & 7) & 1
        return bit != 0


def best(rows: Ints, scores: Array, count: int) -> tuple[Ints, Array]:
    """The `count` highest, in the order given. Of those tied for last place, the first stay."""
    if len(rows) <= count:
        return rows, scores
    lowest = np.partition(scores, -count)[-count]
    kept = (scores >= lowest).nonzero()[0]
    if surplus := len(kept) - count:
        kept = np.delete(kept, (scores[kept] == lowest).nonzero()[0][-surplus:])
    return rows[kept], scores[kept]
