"""What every reader of a file of records yields."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

from linkwise.errors import InvalidInputError

MAX_ROW_CHARACTERS = 32_000_000
TOO_LONG = f"a row may have {MAX_ROW_CHARACTERS:,} characters at most"


class Row(NamedTuple):
    number: int
    """From 1: the line in NDJSON, the position in a JSON array, the spreadsheet row in CSV."""
    value: dict[str, Any]


class RowError(InvalidInputError):
    def __init__(self, number: int, reason: str) -> None:
        super().__init__(f"row {number}: {reason}")


OnError = Callable[[RowError], None]
"""Gets each bad row that a reader can step over. Faults that hide the rest are always raised."""


class DocumentFile(Protocol):
    """One file that holds many documents."""

    path: Path

    def documents(self, on_error: OnError) -> Iterator[Row]: ...

    def position(self) -> int:
        """How many of the file's bytes the read in progress has passed."""

    def guessed_encoding(self) -> str | None:
        """The legacy encoding that it is read in, if nobody named it."""


def refuse(error: RowError) -> None:
    raise error


def read_lines(text: IO[str]) -> Iterator[str]:
    """A line that is too long for a row comes in pieces, the first of them just over the limit."""
    return iter(partial(text.readline, MAX_ROW_CHARACTERS + 1), "")
