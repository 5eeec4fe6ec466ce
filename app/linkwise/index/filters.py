"""The filter language, and the index of metadata that answers it.

Every (field, value) pair becomes a string key that sorts as the value does. A comparison is then a
range of keys, and a range of keys is one slice of rows.
"""

import math
import struct
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self, TypeAlias

import numpy as np

from linkwise.arrays import Array, Arrays, Mask, prefixed, section
from linkwise.errors import InvalidInputError
from linkwise.index.ragged import Ragged, offsets_of
from linkwise.index.strings import StringIndex
from linkwise.records import Metadata

MAX_CONDITIONS = 1000
_RANGE_OPERATORS = ("$gt", "$gte", "$lt", "$lte")


@dataclass(frozen=True)
class HasKey:
    keys: tuple[str, ...]


@dataclass(frozen=True)
class InRange:
    operator: str
    key: str
    kind: str
    """The prefix of every key with this field and type."""


@dataclass(frozen=True)
class All:
    parts: tuple["Filter", ...]


@dataclass(frozen=True)
class Not:
    part: "Filter"


Filter: TypeAlias = HasKey | InRange | All | Not


def parse_filter(value: object, max_depth: int) -> Filter:
    return _Parser(max_depth).filter(value, 1)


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
    yield _prefix(field, "e")
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _keys_of(f"{field}.{name}", inner)
    elif isinstance(value, list):
        for element in value:
            yield from _keys_of(field, element)
    else:
        yield _prefix(field, _encode(value))


def _prefix(field: str, rest: str) -> str:
    return f"{len(field)}:{field}{rest}"


def _encode(value: str | float | bool | None) -> str:
    """A letter for the type, then text that sorts as values of that type do."""
    if isinstance(value, str):
        return "s" + value
    if value is None or isinstance(value, bool):
        return f"c{value}"
    rounded = float(value) + 0.0  # adding zero turns -0.0 into 0.0
    (bits,) = struct.unpack(">Q", struct.pack(">d", rounded))
    bits ^= (1 << 64) - 1 if rounded < 0 else 1 << 63
    # A float cannot tell neighbouring 64-bit integers apart, and those may be access groups.
    lost = value - int(rounded) if isinstance(value, int) and abs(value) < 1 << 64 else 0
    return f"n{bits:016x}{lost + 0x8000:04x}"


def _refusal(detail: str) -> InvalidInputError:
    return InvalidInputError(f"filter: {detail}", code="invalid_filter")


class _Parser:
    def __init__(self, max_depth: int) -> None:
        self._max_depth = max_depth
        self._conditions = 0

    def filter(self, value: object, depth: int) -> Filter:
        self._enter(depth)
        if not isinstance(value, dict):
            raise _refusal('expected an object, such as {"team": "infra"}.')
        return All(tuple(self._entry(name, operand, depth) for name, operand in value.items()))

    def _enter(self, depth: int) -> None:
        if depth > self._max_depth:
            raise _refusal(f"nested deeper than {self._max_depth} levels (max_filter_depth).")
        self._conditions += 1
        if self._conditions > MAX_CONDITIONS:
            raise _refusal(f"more than {MAX_CONDITIONS} conditions. Use $in for a list of values.")

    def _entry(self, name: str, operand: object, depth: int) -> Filter:
        if name == "$not":
            return Not(self.filter(operand, depth + 1))
        if name in ("$and", "$or"):
            if not isinstance(operand, list) or not operand:
                raise _refusal(f"{name} takes a list of one or more filters.")
            parts = tuple(self.filter(part, depth + 1) for part in operand)
            return All(parts) if name == "$and" else Not(All(tuple(map(Not, parts))))
        if name.startswith("$"):
            raise _refusal(f"expected a field, $and, $or or $not, but found {name!r}.")
        return self._field(name, operand, depth)

    def _field(self, field: str, operand: object, depth: int) -> Filter:
        self._enter(depth)
        operators = operand if isinstance(operand, dict) else {"$eq": operand}
        if not operators:
            raise _refusal(f"{field!r} has no operator.")
        return All(tuple(self._test(field, *entry, depth) for entry in operators.items()))

    def _test(self, field: str, operator: str, operand: object, depth: int) -> Filter:
        if operator == "$not":
            return Not(self._field(field, operand, depth + 1))
        if operator == "$exists":
            if not isinstance(operand, bool):
                raise _refusal(f"$exists on {field!r} takes true or false.")
            exists = HasKey((_prefix(field, "e"),))
            return exists if operand else Not(exists)
        if operator in _RANGE_OPERATORS:
            if isinstance(operand, bool) or not isinstance(operand, str | int | float):
                raise _refusal(f"{operator} on {field!r} takes a number or a string.")
            encoded = self._scalar(field, operand)
            return InRange(operator, _prefix(field, encoded), _prefix(field, encoded[0]))
        if operator in ("$eq", "$ne"):
            operand = [operand]
        elif operator not in ("$in", "$nin"):
            raise _refusal(
                f"unknown operator {operator!r} on {field!r}. Use $eq, $ne, $gt, $gte, $lt, $lte, "
                '$in, $nin, $exists or $not, and name a nested field as "outer.inner".'
            )
        if not isinstance(operand, list):
            raise _refusal(f"{operator} on {field!r} takes a list.")
        found = HasKey(tuple(_prefix(field, self._scalar(field, value)) for value in operand))
        return found if operator in ("$eq", "$in") else Not(found)

    @staticmethod
    def _scalar(field: str, value: object) -> str:
        if value is not None and not isinstance(value, str | int | float):
            raise _refusal(
                f"{field!r} is compared with a list or an object. Use $in for several values."
            )
        if isinstance(value, int | float) and not abs(value) <= math.nextafter(math.inf, 0):
            raise _refusal(f"{field!r} is compared with a number that is out of range.")
        return _encode(value)
