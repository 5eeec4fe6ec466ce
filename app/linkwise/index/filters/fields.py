"""The index of metadata that answers filters."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Mask, prefixed, section
from linkwise.index.filters.language import All, Filter, HasKey, InRange, Not, field_key, sortable
from linkwise.ragged import Ragged, offsets_of
from linkwise.records import Metadata
from linkwise.strings import StringIndex


def select(condition: Filter, metadatas: Sequence[Metadata]) -> Mask:
    return FieldIndex.of(metadatas).select(condition, len(metadatas))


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

    def select(self, condition: Filter, size: int) -> Mask:
        if isinstance(condition, Not):
            return ~self.select(condition.part, size)
        if isinstance(condition, All):
            mask = np.ones(size, bool)
            for part in condition.parts:
                mask &= self.select(part, size)
            return mask
        mask = np.zeros(size, bool)
        for first, end in self._key_ranges(condition):
            mask[self._rows.values[self._rows.offsets[first] : self._rows.offsets[end]]] = True
        return mask

    def _key_ranges(self, condition: HasKey | InRange) -> list[tuple[int, int]]:
        keys = self._keys
        if isinstance(condition, HasKey):
            return [(n, n + 1) for n in map(keys.find, condition.keys) if n >= 0]
        after_equal = condition.operator in ("$gt", "$lte")
        border = (bisect_right if after_equal else bisect_left)(keys, condition.key)
        if condition.operator in ("$lt", "$lte"):
            return [(bisect_left(keys, condition.kind), border)]
        past_kind = condition.kind[:-1] + chr(ord(condition.kind[-1]) + 1)
        return [(border, bisect_left(keys, past_kind))]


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
