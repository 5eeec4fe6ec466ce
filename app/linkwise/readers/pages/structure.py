"""The blocks that hold a page's words: lists, tables, code and headings."""

from dataclasses import dataclass, field
from enum import IntEnum, auto

BULLET = "-"
DEFINITION = " "
"""The label of an item that explains the line before it."""
BOX = ""
"""The label of an item that only holds blocks together, as an admonition does."""

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class Kind(IntEnum):  # a plain one is hashed in Python
    PLAIN = auto()
    HEADING = auto()
    CODE = auto()
    LIST = auto()
    ITEM = auto()
    TABLE = auto()
    ROW = auto()
    CELL = auto()


@dataclass(slots=True)
class Numbering:
    """How an ordered list counts. `style` is one of HTML's: `1`, `a`, `A`, `i` or `I`."""

    next: int = 1
    style: str = "1"
    step: int = 1

    def label(self) -> str:
        """The next item's."""
        self.next += self.step
        return numeral(self.next - self.step, self.style) + "."


@dataclass(slots=True, eq=False)
class Block:
    """A part of a page. Its words are the writer's pieces between `first` and `last`."""

    kind: Kind
    first: int = 0
    last: int = 0
    children: list["Block"] = field(default_factory=list)
    label: str = BULLET
    """What stands before an item."""
    numbering: Numbering | None = None
    columns: int = 1
    """How many a cell spans."""
    rows: int = 1


def numeral(number: int, style: str) -> str:
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    letters = ""
    if style in "iI":
        for digits, value in _ROMAN.items():
            times, number = divmod(number, value)
            letters += digits * times
    while number:
        number, letter = divmod(number - 1, 26)
        letters = chr(ord("a") + letter) + letters
    return letters.upper() if style.isupper() else letters


def task_box(is_done: bool) -> str:
    return "[x] " if is_done else "[ ] "


def tabulate(rows: Block) -> None:
    """Turns a list of lists into the table that `list-table` means by it."""
    if all([child.kind for child in row.children] == [Kind.LIST] for row in rows.children):
        rows.kind = Kind.TABLE
        for row in rows.children:
            row.kind, row.children = Kind.ROW, row.children[0].children
            for cell in row.children:
                cell.kind = Kind.CELL
