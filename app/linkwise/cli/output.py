"""Tables, JSON and progress bars. Documents' text never acts as markup or as a terminal escape.

`rich` is imported where it is used, so that a command which draws no table starts sooner.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import orjson

from linkwise.messages import printable

if TYPE_CHECKING:
    from rich.progress import Progress
    from rich.text import Text

_UNSAFE_IN_JSON = re.compile(rb"\x7f|\xc2[\x80-\x9f]")  # JSON itself escapes the rest
_LONGEST_TEXT = 300
_UNWRAPPED = 10_000

Cell: TypeAlias = "str | float | Text"


def say(text: str = "", *, aside: bool = False) -> None:
    """Print one line. An aside goes to standard error, so that it stays out of a pipe."""
    print(printable(text), file=sys.stderr if aside else sys.stdout, flush=True)


def json_line(value: Any) -> bytes:
    encoded = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    return _UNSAFE_IN_JSON.sub(lambda match: b"\\u%04x" % match[0][-1], encoded)


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(json_line(value))
    sys.stdout.buffer.flush()


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Print rows: one a line in a pipe, and on a terminal with a snippet under its title."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else _UNWRAPPED)
    cells = [[_cell(value) for value in row] for row in rows]
    if headers[-1] == "Snippet" and sys.stdout.isatty():
        headers = headers[:-1]
        for row in cells:
            (snippet := row.pop()).stylize_before("dim")
            row[-1] = Text.assemble(row[-1], "\n", snippet)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for position, header in enumerate(headers):
        widest = max(row[position].cell_len for row in cells)
        # Scores and ids come first, and are of no use when folded.
        whole = position < 2 and widest < console.width // 2
        table.add_column(header, overflow="fold", no_wrap=whole)
    for row in cells:
        table.add_row(*row)
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()), flush=True)


def progress_bar() -> "Progress":
    """A bar that shows only on a terminal, and is gone when it ends."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    return Progress(
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
        redirect_stdout=False,
    )


def marked(text: str, spans: Iterable[Sequence[int]]) -> "Text":
    """A cell with these spans, which are in order, in bold."""
    from rich.text import Text

    shown, cell, done = text[:_LONGEST_TEXT], Text(), 0
    for start, end in spans:
        cell.append(printable(shown[done:start]))
        cell.append(printable(shown[start:end]), "bold not dim")
        done = end
    return cell.append(printable(shown[done:]) + "…" * (shown != text))


def _cell(value: Cell) -> "Text":
    value = f"{value:.3f}" if isinstance(value, int | float) else value
    return marked(value, ()) if isinstance(value, str) else value
