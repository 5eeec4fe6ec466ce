"""Choose the best few of many scored rows."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.linkwise.arrays.native import F32s, I32s, OutI64s, f32, i32, i64

from linkwise.arrays import Floats, Ints


def first_by_score(rows: Ints, scores: Floats, ranks: Ints | None, count: i64) -> Ints:
    """The positions of the `count` highest scores, best first. `ranks` is by row, and
    breaks ties. Without it, the lower row comes first."""
    all_rows: I32s = np.ascontiguousarray(rows, np.int32)
    all_scores: F32s = np.ascontiguousarray(scores, np.float32)
    all_ranks: I32s = ranks  # type: ignore[assignment]
    top: Top = Top(min(count, len(all_rows)))
    at: i64
    for at in range(len(all_rows)):
        if not all_scores[at] < top.least:
            row: i32 = all_rows[at]
            top.offer(all_scores[at], row if ranks is None else all_ranks[row], at)
    top.sort()
    found = np.empty(top.count, np.int64)
    out: OutI64s = found
    for at in range(top.count):
        out[at] = top.entries[at].item
    return found


class Top:
    """The best `size` of the items that it is offered. `top.pxd` declares its layout.

    A score under `least` is not worth offering. `sort` ends the offers, and puts the best of the
    `count` entries first. Until then they are a heap, with the worst at its top.
    """

    def __init__(self, size: i64) -> None:
        self.size, self.count = max(size, 0), 0
        self.least: f32 = -INFINITY if self.size else INFINITY
        self.entries = cython.cast("Entry *", malloc((self.size + 1) * cython.sizeof("Entry")))
        if not self.entries:
            raise MemoryError

    def __dealloc__(self) -> None:
        free(self.entries)

    def offer(self, score: f32, rank: i32, item: i32) -> None:
        new = self.entries + self.count
        new.score, new.rank, new.item = score, rank, item
        if self.count < self.size:
            self.count += 1
            if self.count < self.size:
                return
            self._heapify()
        elif self._is_worse(self.entries, new):
            self._sink(0, new[0], self.size)
        self.least = self.entries[0].score

    def sort(self) -> None:
        if self.count < self.size:
            self._heapify()
        at: i64
        for at in range(self.count - 1, 0, -1):
            last = self.entries[at]
            self.entries[at] = self.entries[0]
            self._sink(0, last, at)

    def _heapify(self) -> None:
        at: i64
        for at in range(self.count // 2 - 1, -1, -1):
            self._sink(at, self.entries[at], self.count)

    def _sink(self, place: i64, entry: Any, size: i64) -> None:
        while 2 * place + 1 < size:
            child: i64 = 2 * place + 1
            if child + 1 < size:
                child += self._is_worse(self.entries + child + 1, self.entries + child)
            if not self._is_worse(self.entries + child, cython.address(entry)):
                break
            self.entries[place], place = self.entries[child], child
        self.entries[place] = entry

    def _is_worse(self, one: Any, other: Any) -> cython.bint:
        is_worse: cython.bint = one.score < other.score
        return is_worse or (one.score == other.score and one.rank > other.rank)
