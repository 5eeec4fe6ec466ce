"""The index of metadata that answers filters."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Mask, prefixed, section
from linkwise.index.filters.language import All, Filter, HasKey, Not, field_key, sortable
from linkwise.ragged import Ragged, offsets_of
from linkwise.records import Metadata
from linkwise.strings import StringIndex


def select(condition: Filter, ids: Sequence[str], metadatas: Iterable[Metadata]) -> Mask:
    """`ids` ascend."""
    return FieldIndex.of(metadatas).select(condition, ids.__getitem__, len(ids))


class FieldIndex:
    def __init__(self, keys: StringIndex, rows: Ragged) -> None:
        self._keys = keys
        self._rows = rows

    @classmethod
    def of(cls, metadatas: Iterable[Metadata]) -> Self:
        rows_by_key: defaultdict[str, list[int]] = defaultdict(list)
        for row, metadata in enumerate(metadatas):
            for field, value in metadata.items():
                for key in _keys_of(field, value):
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
        return prefixed("keys", self._keys.arrays) | prefixed("rows", self._rows.export())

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
            numbers = np.fromiter(map(self._keys.find, condition.keys), np.int64)
            mask[self._rows.gather(numbers[numbers >= 0])[1]] = True
        elif condition.of_ids:
            place = partial(bisect_left, range(size), key=lambda row: sortable(id_of(row)))
            for low, high in condition.bounds:
                mask[place(low) : place(high)] = True
        else:
            for bounds in condition.bounds:
                first, end = (self._rows.offsets[bisect_left(self._keys, key)] for key in bounds)
                mask[self._rows.values[first:end]] = True
        return mask


def _keys_of(field: str, value: Any) -> Iterator[str]:
    yield field_key(field, "e")
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _keys_of(f"{field}.{name}", inner)
    elif isinstance(value, list):
        for element in value:
            yield from _keys_of(field, element)
    else:
        yield field_key(field, sortable(value))
