"""What every reader of a file of records yields."""

from collections.abc import Callable
from typing import Any, NamedTuple

from linkwise.errors import InvalidInputError


class Row(NamedTuple):
    number: int
    """From 1: the line in NDJSON, the position in a JSON array, the spreadsheet row in CSV."""
    value: dict[str, Any]


class RowError(InvalidInputError):
    def __init__(self, number: int, reason: str) -> None:
        super().__init__(f"row {number}: {reason}")


OnError = Callable[[RowError], None]
"""Gets each bad row that a reader can step over. Faults that hide the rest are always raised."""


def refuse(error: RowError) -> None:
    raise error
