"""The index of metadata that answers filters."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, Self

import cython
import numpy as np

from linkwise.arrays import Array, Arrays, Ints, Mask, prefixed, section
from linkwise.arrays.ragged import Ragged
from linkwise.arrays.strings import StringIndex
from linkwise.index.filters.language import (
    EXISTS,
    IS_LIST,
    IS_OBJECT,
    All,
    Filter,
    HasKey,
    Not,
    field_key,
    field_of,
    past,
    sortable,
)
from linkwise.index.filters.values import FieldValues
from linkwise.records import Metadata

KEPT_FIELDS = 32  # whose arrays by row stay in memory

_Fact = tuple[str, Any, Any]
"""A field, and the type and value that it holds; or None, and what else is so of it."""


def select(condition: Filter, ids: Sequence[str], metadatas: Iterable[Metadata]) -> Mask:
    """`ids` ascend."""
    return FieldIndex.of(metadatas).select(condition, ids.__getitem__, len(ids))


class FieldIndex:
    def __init__(self, keys: StringIndex, rows: Ragged) -> None:
        self.keys = keys
        self.rows = rows
        self.values = lru_cache(KEPT_FIELDS)(partial(FieldValues, keys, rows))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.keys, self.rows)

    @classmethod
    def of(cls, metadatas: Iterable[Metadata]) -> Self:
        # Most values recur, so each is written as a key only once.
        numbers: dict[_Fact, int] = {}
        found: list[int] = []
        counts = []
        for metadata in metadatas:
            before = len(found)
            _add_facts(found, numbers, "", metadata)
            counts.append(len(found) - before)
        written = [
            field_key(field, sortable(value) if kind else value) for field, kind, value in numbers
        ]
        keys = {key: number for number, key in enumerate(sorted({*written}))}
        places = np.fromiter(map(keys.__getitem__, written), np.int64)[np.array(found, np.int64)]
        rows = np.arange(len(counts)).repeat(np.array(counts, np.int64))
        return cls(StringIndex.of([*keys]), Ragged.from_pairs(places, rows, len(keys)))

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(StringIndex(section("keys", arrays)), Ragged.restore(section("rows", arrays)))

    def export(self) -> dict[str, Array]:
        return prefixed("keys", self.keys.arrays) | prefixed("rows", self.rows.export())

    def select(self, condition: Filter, id_of: Callable[[int], str], size: int) -> Mask:
        """The documents were given in the order of their ids."""
        if isinstance(condition, Not):
            return ~self.select(condition.part, id_of, size)
        if isinstance(condition, All):
            mask = np.ones(size, bool)
            for part in condition.parts:
                mask &= self.select(part, id_of, size)
            return mask
        mask = np.zeros(size, bool)
        if isinstance(condition, HasKey):
            numbers = np.fromiter(map(self.keys.find, condition.keys), np.int64)
            mask[self.rows.gather(numbers[numbers >= 0])[1]] = True
        elif condition.of_ids:
            place = partial(bisect_left, range(size), key=lambda row: sortable(id_of(row)))
            for low, high in condition.bounds:
                mask[place(low) : place(high)] = True
        else:
            for bounds in condition.bounds:
                first, end = (self.rows.offsets[bisect_left(self.keys, key)] for key in bounds)
                mask[self.rows.values[first:end]] = True
        return mask

    def count(self, keys: Ints, mask: Mask) -> Ints:
        """For each key's number, how many documents in `mask` have it. None has -1."""
        found = (keys >= 0).nonzero()[0]
        owners, rows = self.rows.gather(keys[found])
        return np.bincount(found[owners[mask[rows]]], minlength=len(keys))

    @cached_property
    def field_keys(self) -> dict[str, int]:
        """Each field, with the number of the key that says it exists."""
        found, number = {}, 0
        while number < len(self.keys):
            field = field_of(self.keys[number])
            found[field] = self.keys.find(field_key(field, EXISTS))
            number = bisect_left(self.keys, field_key(field, past("s")), number)
        return found


@cython.cfunc
def _add_facts(found: list[int], numbers: dict[_Fact, int], outer: str, metadata: Metadata) -> None:
    for name, value in metadata.items():
        field = outer + name
        found.append(numbers.setdefault((field, None, EXISTS), len(numbers)))
        waiting = [value]
        for each in waiting:
            fact: _Fact = field, type(each), each
            if isinstance(each, dict):
                fact = field, None, IS_OBJECT
                _add_facts(found, numbers, field + ".", each)
            elif isinstance(each, list):
                fact = field, None, IS_LIST
                waiting += each
            found.append(numbers.setdefault(fact, len(numbers)))
