"""The filter language.

Every (field, value) pair becomes a string key that sorts as the value does. A comparison is then a
range of keys, and a range of keys is one slice of rows.
"""

import math
import struct
import sys
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

from linkwise.errors import InvalidInputError

MAX_CONDITIONS = 1000
ID = "$id"
# Keys that say what a field is, beside those of its values.
EXISTS, IS_LIST, IS_OBJECT = "e", "L", "O"
_OBJECT_BYTES = 200
_RANGE_OPERATORS = ("$gt", "$gte", "$lt", "$lte", "$prefix")


@dataclass(frozen=True)
class HasKey:
    keys: tuple[str, ...]


@dataclass(frozen=True)
class InRanges:
    bounds: tuple[tuple[str, str], ...]
    """Each runs from its first key up to, but not including, its second."""
    of_ids: bool
    """Ids have no field in their keys, so no metadata can pass for one."""


@dataclass(frozen=True)
class All:
    parts: tuple["Filter", ...]


@dataclass(frozen=True)
class Not:
    part: "Filter"


Filter: TypeAlias = HasKey | InRanges | All | Not
Scalar: TypeAlias = str | int | float | bool


def parse_filter(value: object, max_depth: int) -> Filter:
    return _Parser(max_depth).filter(value, 1)


def size_of(condition: Filter) -> int:
    """About the bytes that it takes in memory."""
    if isinstance(condition, Not):
        return _OBJECT_BYTES + size_of(condition.part)
    if isinstance(condition, All):
        return _OBJECT_BYTES + sum(map(size_of, condition.parts))
    keys = condition.keys if isinstance(condition, HasKey) else chain(*condition.bounds)
    return _OBJECT_BYTES + sum(map(sys.getsizeof, keys))


def named_fields(condition: Filter) -> set[str]:
    """The fields of metadata that it tests."""
    if isinstance(condition, Not):
        return named_fields(condition.part)
    if isinstance(condition, All):
        return set().union(*map(named_fields, condition.parts))
    if isinstance(condition, HasKey):
        return {*map(field_of, condition.keys[:1])}
    return set() if condition.of_ids else {field_of(low) for low, _ in condition.bounds}


def field_of(key: str) -> str:
    length, _, rest = key.partition(":")
    return rest[: int(length)]


def field_key(field: str, rest: str) -> str:
    return f"{len(field)}:{field}{rest}"


def sortable(value: str | float | bool | None) -> str:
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


def value_of(text: str) -> Scalar:
    """The inverse of `sortable`, for all but null. A whole number comes back as an integer."""
    if text[0] != "n":
        return text[1:] if text[0] == "s" else text == sortable(True)
    bits = int(text[1:17], 16)
    bits ^= 1 << 63 if bits >> 63 else (1 << 64) - 1
    rounded: float = struct.unpack(">d", struct.pack(">Q", bits))[0]
    whole = int(rounded) + int(text[17:], 16) - 0x8000
    return whole if rounded.is_integer() and -(1 << 63) <= whole < 1 << 64 else rounded


def _bounds(operator: str, value: str) -> tuple[str, str]:
    kind = value[0]
    return {
        "$gt": (value + "\0", past(kind)),
        "$gte": (value, past(kind)),
        "$lt": (kind, value),
        "$lte": (kind, value + "\0"),
        "$prefix": (value, past(value)),
    }[operator]


def past(prefix: str) -> str:
    """The first string after all that start with `prefix`."""
    prefix = prefix.rstrip(chr(sys.maxunicode))
    return prefix[:-1] + chr(ord(prefix[-1]) + 1)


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
        if name.startswith("$") and name != ID:
            raise _refusal(f"expected a field, $id, $and, $or or $not, but found {name!r}.")
        return self._field(name, operand, depth)

    def _field(self, field: str, operand: object, depth: int) -> Filter:
        self._enter(depth)
        operators = operand if isinstance(operand, dict) else {"$eq": operand}
        if not operators:
            raise _refusal(f"{field!r} has no operator.")
        tests = {name: self._test(field, name, given, depth) for name, given in operators.items()}
        ranges = [tests.pop(name) for name in _RANGE_OPERATORS if name in tests]
        bounds = [each.bounds[0] for each in ranges if isinstance(each, InRanges)]
        if bounds:  # as one range, so that one element of a list must lie within it
            lows, highs = zip(*bounds, strict=True)
            tests[""] = InRanges(((max(lows), max(*lows, min(highs))),), field == ID)
        return All(tuple(tests.values()))

    def _test(self, field: str, operator: str, operand: object, depth: int) -> Filter:
        if operator == "$not":
            return Not(self._field(field, operand, depth + 1))
        if operator == "$exists":
            if not isinstance(operand, bool):
                raise _refusal(f"$exists on {field!r} takes true or false.")
            exists = All(()) if field == ID else HasKey((field_key(field, EXISTS),))
            return exists if operand else Not(exists)
        if operator in _RANGE_OPERATORS:
            if operator == "$prefix" and not isinstance(operand, str):
                raise _refusal(f"$prefix on {field!r} takes a string.")
            if isinstance(operand, bool) or not isinstance(operand, str | int | float):
                raise _refusal(f"{operator} on {field!r} takes a number or a string.")
            start = "" if field == ID else field_key(field, "")
            low, high = _bounds(operator, self._scalar(field, operand))
            return InRanges(((start + low, start + high),), field == ID)
        if operator in ("$eq", "$ne"):
            operand = [operand]
        elif operator not in ("$in", "$nin"):
            raise _refusal(
                f"unknown operator {operator!r} on {field!r}. Use $eq, $ne, $gt, $gte, $lt, $lte, "
                '$in, $nin, $prefix, $exists or $not, and name a nested field as "outer.inner".'
            )
        if not isinstance(operand, list):
            raise _refusal(f"{operator} on {field!r} takes a list.")
        values = [self._scalar(field, value) for value in operand]
        found: Filter = (
            InRanges(tuple((value, value + "\0") for value in values), of_ids=True)
            if field == ID
            else HasKey(tuple(field_key(field, value) for value in values))
        )
        return found if operator in ("$eq", "$in") else Not(found)

    @staticmethod
    def _scalar(field: str, value: object) -> str:
        if field == ID:
            if type(value) not in (str, int):
                raise _refusal("$id is compared with a string or an integer. Use $in for several.")
            return sortable(str(value))
        if value is not None and not isinstance(value, str | int | float):
            raise _refusal(
                f"{field!r} is compared with a list or an object. Use $in for several values."
            )
        if isinstance(value, int | float) and not abs(value) <= math.nextafter(math.inf, 0):
            raise _refusal(f"{field!r} is compared with a number that is out of range.")
        return sortable(value)
