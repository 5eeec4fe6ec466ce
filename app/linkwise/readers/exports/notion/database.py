"""A database's CSV file: its rows, and the types of their properties."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from linkwise.readers.exports.notion.names import relations, title_key
from linkwise.readers.tables.cells import infer_types
from linkwise.readers.tables.rows import RowError
from linkwise.readers.tables.table import column_name, find_table

_MAX_VALUE_CHARACTERS = 2000
_LONGEST_OPTION = 50
_ALWAYS_LISTS = {"tags", "labels", "categories"}
_CHECKBOX = {"Yes": True, "No": False}
_DATE = re.compile(r"[A-Z][a-z]{2,8} \d\d?, \d{4}(?: \d\d?:\d\d [AP]M)?")


class Entry(NamedTuple):
    """One row of a database."""

    number: int
    title: str
    values: dict[str, str]


class Database:
    def __init__(self, path: Path, pages: Collection[str]) -> None:
        """`pages` has the `title_key` of each page in its folder."""
        self.errors: list[RowError] = []
        with path.open("rb") as stream:
            table = find_table(stream, (), None)
            rows = list(table.rows(self.errors.append)) if table else []
        names = table.names if table else []

        def likeness_to_titles(at: int) -> tuple[int, bool]:
            cells = {title_key(row[at]) for _, row in rows if row[at]}
            is_named = names[at] in ("name", "title") and path.stem.endswith("_all")
            return sum(cell in pages for cell in cells), is_named

        # The titles usually come first, but nothing marks their column.
        first = max(range(len(names)), key=likeness_to_titles, default=0)
        positions = {name: at for at, name in enumerate(names) if at != first}
        self.columns = list(positions)
        """The properties, without the title."""
        self.entries = [
            Entry(number, row[first], {name: row[at] for name, at in positions.items() if row[at]})
            for number, row in rows
        ]
        keyed = [(title_key(entry.title), entry) for entry in self.entries]
        times = Counter(key for key, _ in keyed)
        self.by_key = {key: entry for key, entry in keyed if times[key] == 1}
        numbers = infer_types(rows, {name: [at] for name, at in positions.items()}, ".")
        self._types = {
            name: _type(name, {row[at] for _, row in rows} - {""}) or numbers[name]
            for name, at in positions.items()
        }

    def metadata(self, values: Mapping[str, str]) -> dict[str, Any]:
        """Of the database's own properties. A long one is for the text alone."""
        named = {column_name(name): value for name, value in values.items()}
        return {
            name: [each.title for each in relations(value)] or self._types[name](value)
            for name, value in named.items()
            if name in self._types and 0 < len(value) <= _MAX_VALUE_CHARACTERS
        }


def _type(name: str, cells: set[str]) -> Callable[[str], Any] | None:
    """The export does not state it, so a multi-select is known by options that recur."""
    if cells and cells <= _CHECKBOX.keys():
        return lambda cell: _CHECKBOX.get(cell, cell)
    if any(map(_DATE.match, cells)):
        return _iso_date
    split = partial(str.split, sep=", ")
    options = Counter(option for cell in cells for option in set(split(cell)))
    recur = 2 * sum(times > 1 for times in options.values()) >= len(options) > 0
    are_short = all(len(option) <= _LONGEST_OPTION for option in options)
    return split if name in _ALWAYS_LISTS or (recur and are_short) else None


def _iso_date(cell: str) -> str:
    """A range, or a time with a zone, stays as typed."""
    with suppress(ValueError):
        return datetime.strptime(cell, "%B %d, %Y").date().isoformat()
    with suppress(ValueError):
        return datetime.strptime(cell, "%B %d, %Y %I:%M %p").isoformat()
    return cell
