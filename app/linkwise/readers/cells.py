"""Give each metadata column of a table one type: number, true or false, or text."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from linkwise.readers.rows import RowError

Convert = Callable[[str], str | int | float | bool]

_SPACES = " \u00a0\u202f'’"  # between thousands, whatever the decimal mark
_THOUSANDS = {".": "," + _SPACES, ",": "." + _SPACES}
_PLACEHOLDERS = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?"}
_BOOLEANS = {"true": True, "false": False}


def _number_pattern(decimal: str) -> re.Pattern[str]:
    # 007, +4420..., 12E3 and 16 digits or more are codes, which a number would damage.
    grouped = rf"[1-9]\d{{0,2}}([{_THOUSANDS[decimal]}])\d{{3}}(?:\1\d{{3}}){{0,3}}"
    whole = rf"0|[1-9]\d{{0,14}}|{grouped}"
    fraction = rf"[{decimal}]\d{{1,30}}"
    pattern = rf"[-−]?(?:(?:{whole})(?:{fraction})?|{fraction})(?:[eE][-+]\d{{1,2}})?"
    return re.compile(pattern, re.ASCII)


_NUMBER = {decimal: _number_pattern(decimal) for decimal in _THOUSANDS}
_TO_PYTHON = {
    decimal: str.maketrans(decimal + "−", ".-", thousands)
    for decimal, thousands in _THOUSANDS.items()
}


def _to_number(decimal: str, cell: str) -> str | int | float:
    if not _NUMBER[decimal].fullmatch(cell):
        return cell
    plain = cell.translate(_TO_PYTHON[decimal])
    return int(plain) if plain.lstrip("-").isdigit() else float(plain)


def _to_boolean(cell: str) -> str | bool:
    return _BOOLEANS.get(cell.lower(), cell)


@dataclass
class _Column:
    """What the cells seen so far still allow."""

    decimals: set[str] = field(default_factory=lambda: set(_NUMBER))
    boolean: bool = True
    with_comma: tuple[int, str] | None = None

    def see(self, number: int, cell: str) -> None:
        if not (self.decimals or self.boolean) or not cell or cell.lower() in _PLACEHOLDERS:
            return
        self.boolean = self.boolean and cell.lower() in _BOOLEANS
        self.decimals = {mark for mark in self.decimals if _NUMBER[mark].fullmatch(cell)}
        if "," in cell:
            self.with_comma = self.with_comma or (number, cell)


def infer_types(
    rows: Iterable[tuple[int, Mapping[str, str]]], names: Collection[str], decimal: str | None
) -> dict[str, Convert]:
    """A converter for each named column. One cell of text keeps its whole column as text.

    Placeholders such as `NA` stay as typed, and do not count against a column of numbers.
    """
    columns = {name: _Column() for name in names}
    for number, cells in rows if columns else ():
        for name, column in columns.items():
            column.see(number, cells[name])
    shown = {mark for c in columns.values() if len(c.decimals) == 1 for mark in c.decimals}
    if decimal is None and len(shown) == 1:
        (decimal,) = shown
    return {name: _converter(name, column, decimal) for name, column in columns.items()}


def _converter(name: str, column: _Column, decimal: str | None) -> Convert:
    if column.boolean:
        return _to_boolean
    if not column.decimals:
        return str
    if len(column.decimals) == 1:
        (decimal,) = column.decimals
    elif decimal is None and column.with_comma:
        number, cell = column.with_comma
        raise RowError(
            number,
            f"{name}: the comma in {cell!r} may mark decimals or thousands: save the numbers "
            "without commas, or give `linkwise import` the decimal mark with --decimal",
        )
    return partial(_to_number, decimal or ".")
