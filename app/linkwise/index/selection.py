"""The documents that a query may return."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from linkwise.arrays import Array, Ints, Mask


class Selection:
    def __init__(self, mask: Mask, is_filtered: bool, wider: Self | None = None) -> None:
        self.mask = mask
        """By row."""
        self.is_filtered = is_filtered
        self._scope = wider.scope if wider else None
        self.cache: dict[object, Any] = {}

    @property
    def scope(self) -> Self:
        """The selection before any `without`: what the reader may see. Indexes cache on it."""
        return self._scope or self

    def without(self, *excluded: Ints) -> Self:
        mask = self.mask.copy()
        for rows in excluded:
            mask[rows] = False
        return type(self)(mask, self.is_filtered, self)

    def only(self, rows: Ints) -> Self:
        """A scope of its own, so that the indexes treat it as they do a narrow filter."""
        mask = np.zeros(len(self.mask), bool)
        mask[self.keep(rows)] = True
        return type(self)(mask, is_filtered=True)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def rows(self) -> Ints:
        if self.scope is self:
            return self.mask.nonzero()[0]
        return self.keep(self.scope.rows)

    def keep(self, rows: Ints) -> Ints:
        return rows[self.mask.take(rows)]


def best(rows: Ints, scores: Array, count: int) -> tuple[Ints, Array]:
    """The `count` highest, in the order given. Of those tied for last place, the first stay."""
    if len(rows) <= count:
        return rows, scores
    lowest = np.partition(scores, -count)[-count]
    kept = (scores >= lowest).nonzero()[0]
    if surplus := len(kept) - count:
        kept = np.delete(kept, (scores[kept] == lowest).nonzero()[0][-surplus:])
    return rows[kept], scores[kept]
