"""The index of metadata that answers filters."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Self

import cython
import numpy as np

from linkwise.arrays import Array, Arrays, Ints, Mask, prefixed, section
from linkwise.arrays.ragged import Ragged, offsets_of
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
        rows_by_key: defaultdict[str, list[int]] = defaultdict(list)
        for row, metadata in enumerate(metadatas):
            found: set[str] = set()
            _add_keys(found, "", metadata)
            for key in found:
                rows_by_key[key].append(row)
        keys = sorted(rows_by_key)
        lists = [rows_by_key[key] for key in keys]
        offsets = offsets_of(np.fromiter(map(len, lists), np.int64, len(lists)))
        rows = Ragged(offsets, np.fromiter(chain.from_iterable(lists), np.int32))
        return cls(StringIndex.of(keys), rows)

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
def _add_keys(keys: set[str], outer: str, metadata: Metadata) -> None:
    for name, value in metadata.items():
        start = field_key(outer + name, "")
        keys.add(start + EXISTS)
        waiting = [value]
        for each in waiting:
            if isinstance(each, dict):
                keys.add(start + IS_OBJECT)
                _add_keys(keys, f"{outer}{name}.", each)
            elif isinstance(each, list):
                keys.add(start + IS_LIST)
                waiting += each
            else:
                keys.add(start + sortable(each))
