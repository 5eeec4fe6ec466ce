"""Give each metadata column of a table one type: number, true or false, or text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from linkwise.readers.tables.rows import RowError

Convert = Callable[[str], str | int | float | bool]

_SPACES = " \u00a0\u202f'’"  # between thousands, whatever the decimal mark
_THOUSANDS = {".": "," + _SPACES, ",": "." + _SPACES}
_PLACEHOLDERS = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?"}
_BOOLEANS = {"true": True, "false": False}
_CODE = re.compile(r"[+\d][\d.,+/: -]*")
_CURRENCY = re.compile(r"[$€£¥₹₩]")
_NARROW = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")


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


def _bare(cell: str) -> str:
    return cell if cell.isascii() and "$" not in cell else _strip_currency(cell.translate(_NARROW))


def _strip_currency(cell: str) -> str:
    before, *after = _CURRENCY.split(cell, maxsplit=1)
    if after and (before in ("", "-") or not after[0]):
        return before.strip() + after[0].strip()
    return cell


def _to_number(decimal: str, cell: str) -> str | int | float:
    bare = _bare(cell)
    if not _NUMBER[decimal].fullmatch(bare):
        return cell
    plain = bare.translate(_TO_PYTHON[decimal])
    return int(plain) if plain.lstrip("-").isdigit() else float(plain)


def _to_boolean(cell: str) -> str | bool:
    return _BOOLEANS.get(cell.lower(), cell)


@dataclass
class _Column:
    """What the cells seen so far still allow."""

    decimals: set[str] = field(default_factory=lambda: set(_NUMBER))
    currencies: set[str] = field(default_factory=set)
    boolean: bool = True
    numbers_minus_words: int = 0
    with_comma: tuple[int, str] | None = None

    def see(self, number: int, cell: str) -> None:
        if not self.decimals or not cell or cell.lower() in _PLACEHOLDERS:
            return
        self.boolean = self.boolean and cell.lower() in _BOOLEANS
        bare = _bare(cell[:100])
        fitting = {mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(bare)}
        if not fitting and not _CODE.fullmatch(bare):
            self.numbers_minus_words -= 1
            return
        self.numbers_minus_words += 1
        self.decimals &= fitting
        self.currencies.update(_CURRENCY.findall(cell))
        if "," in bare:
            self.with_comma = self.with_comma or (number, cell)

    @property
    def is_numeric(self) -> bool:
        return bool(self.decimals) and self.numbers_minus_words >= 0 and len(self.currencies) < 2


def infer_types(
    rows: Iterable[tuple[int, Sequence[str]]],
    positions: Mapping[str, Sequence[int]],
    decimal: str | None,
) -> dict[str, Convert]:
    """A converter for each name, from the cells at its positions.

    In a column of mostly numbers, the odd `NA` or `#DIV/0!` stays as typed. One code, such as `007`
    or `1.2.3`, shows that its neighbours are codes too, and keeps the column as text.
    """
    columns = {name: _Column() for name in positions}
    watched = [(column, at) for name, column in columns.items() for at in positions[name]]
    for number, cells in rows if columns else ():
        for column, at in watched:
            column.see(number, cells[at])
    numeric = [column.decimals for column in columns.values() if column.is_numeric]
    shown = {mark for marks in numeric if len(marks) == 1 for mark in marks}
    if decimal is None and len(shown) == 1:
        (decimal,) = shown
    return {name: _converter(name, column, decimal) for name, column in columns.items()}


def _converter(name: str, column: _Column, decimal: str | None) -> Convert:
    if column.boolean:
        return _to_boolean
    if not column.is_numeric:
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
