"""A page's blocks as plain text that can be quoted.

A blank line parts blocks, and never stands within a list, a table or code. There each item, row or
line of code has its own line: `1. Load`, `   - Shelves first`, `| Lisbon | 120 |`.
"""

from __future__ import annotations

import re
from textwrap import dedent

import cython
from cython.cimports.linkwise.arrays.native import i64

from linkwise.readers.pages.rewriting import Span
from linkwise.readers.pages.structure import BOX, BULLET, DEFINITION, Block, Kind

_LINE, _BLOCK = 1, 2
_DEEPEST_INDENT = 24
_LONGEST_CELL = 2000
_LONGEST_REPEAT = 200
_MOST_REPEATED = 1_000_000
_PAUSES = tuple(".,;:!?。、，；：！？")
_LABEL = re.compile(r"^(?:-|\w{1,9}\.) ")


def plain_lines(text: str) -> list[str]:
    """The lines of a laid out text that have words, without their indents, bullets and numbers."""
    return [_LABEL.sub("", line.lstrip()) for line in text.split("\n") if line]


@cython.final
@cython.cclass
class _Text:
    """Text that knows which of its characters the author did not write."""

    parts: list[str]
    length: i64
    added: list[Span]

    def __init__(self) -> None:
        self.parts, self.added = [], []

    def __str__(self) -> str:
        return "".join(self.parts)

    @cython.cfunc
    def write(self, words: str) -> None:
        self.parts.append(words)
        self.length += len(words)

    @cython.cfunc
    def add(self, marks: str) -> None:
        self.added.append((self.length, self.length + len(marks)))
        self.write(marks)

    @cython.cfunc
    def extend(self, other: _Text) -> None:
        self.added += [(start + self.length, end + self.length) for start, end in other.added]
        self.parts += other.parts
        self.length += other.length


@cython.final
@cython.cclass
class Layout:
    """The text of a page's blocks, and where its headings stand."""

    text = cython.declare(str, visibility="readonly")
    headings = cython.declare(dict, visibility="readonly")
    """By block: the title and the start of each that has words."""
    added = cython.declare(list, visibility="readonly")
    """The spans of the marks that it added, such as bullets."""
    _pieces: list[str]
    _text: _Text
    _gap: i64
    """The line ends that are due before the next words."""
    _labels: list[str]
    """Of the open items. One that has been written is left as spaces."""
    _after_heading: cython.bint
    _room: i64

    def __init__(self, pieces: list[str], page: Block) -> None:
        self._pieces, self._text, self._room = pieces, _Text(), _MOST_REPEATED
        self._labels, self.headings = [], {}
        self._contents(page)
        self.text, self.added = str(self._text), self._text.added

    def own_text(self) -> str:
        """The text with spaces in place of all that the layout added to the pieces."""
        parts, done = list[str](), 0
        for start, end in self.added:
            parts += self.text[done:start], " " * (end - start)
            done = end
        return "".join([*parts, self.text[done:]])

    @cython.cfunc
    def _parts(self, block: Block) -> list[str | Block]:
        parts: list[str | Block] = []
        done = block.first
        for child in block.children:
            parts += ["".join(self._pieces[done + 1 : child.first]), child]
            done = child.last
        return [*parts, "".join(self._pieces[done + 1 : block.last])]

    @cython.cfunc
    def _words(self, block: Block) -> str:
        return "".join(self._pieces[block.first + 1 : block.last])

    @cython.cfunc
    def _contents(self, block: Block) -> None:
        for part in self._parts(block):
            if isinstance(part, str):
                self._prose(part)
            elif part.kind is Kind.LIST and block.kind is Kind.LIST:  # as editors nest HTML's
                self._item(part, DEFINITION)
            else:
                self._block(part)

    @cython.cfunc
    def _block(self, block: Block) -> None:
        if block.kind is Kind.HEADING:
            self._heading(block)
        elif block.kind is Kind.ITEM and block.label != BOX:
            self._item(block, block.label)
        else:
            self._part(_BLOCK)
            if block.kind is Kind.CODE:
                self._code(block)
            elif block.kind is Kind.TABLE:
                self._table(block)
            else:
                self._contents(block)
            self._part(_BLOCK)

    @cython.cfunc
    def _part(self, gap: int) -> None:
        self._gap = max(self._gap, _LINE if self._labels else gap)

    @cython.cfunc
    def _start_line(self) -> None:
        prefix = "".join(self._labels)
        if self._text.length:
            self._text.write("\n" * (_BLOCK if self._after_heading else self._gap or _LINE))
        if marks := prefix.lstrip():
            self._labels = [" " * len(label) for label in self._labels]
        if prefix and (self._text.length or marks):
            self._text.add(prefix[: len(prefix) - len(marks)][:_DEEPEST_INDENT] + marks)
        self._gap, self._after_heading = 0, False

    @cython.cfunc
    def _prose(self, text: str) -> None:
        ends: i64 = -1
        for line in text.split("\n"):
            ends += 1
            if ends == _BLOCK:
                self._part(_BLOCK)
            if words := line.split():
                self._start_line()
                self._text.write(" ".join(words))
                ends = 0

    @cython.cfunc
    def _code(self, block: Block) -> None:
        for part in self._parts(block):
            if isinstance(part, Block):
                self._block(part)
                continue
            for line in filter(None, map(str.rstrip, dedent(part).splitlines())):
                self._start_line()
                self._text.write(line if self._text.length else line.lstrip())

    @cython.cfunc
    def _heading(self, block: Block) -> None:
        """It stands alone at the margin, and takes the number of an item that it opens."""
        if not (title := " ".join(self._words(block).split())):
            return
        number = "".join([f"{x} " for x in map(str.strip, self._labels) if x not in ("", BULLET)])
        self._labels = [""] * len(self._labels)
        self._text.write("\n\n" if self._text.length else "")
        self.headings[block] = number + title, self._text.length
        self._text.add(number)
        self._text.write(title)
        self._after_heading = True

    @cython.cfunc
    def _item(self, block: Block, label: str) -> None:
        if label == DEFINITION:
            self._gap = _LINE
        self._labels.append(label + " ")
        self._contents(block)
        self._labels.pop()
        if label == DEFINITION and block.kind is Kind.ITEM:
            self._part(_BLOCK)

    @cython.cfunc
    def _table(self, table: Block) -> None:
        """Rows that only place things on the page are written as the blocks that they hold."""
        has_columns = False
        for row in table.children:
            if row.kind is Kind.ROW and not has_columns:
                has_columns = len([c for c in row.children if self._words(c).strip()]) > 1
        above: dict[int, tuple[int, str]] = {}
        for part in self._parts(table):
            if isinstance(part, str):
                self._prose(part.strip())  # its caption
            elif part.kind is Kind.ROW and has_columns and self._all_fit(part):
                above = self._row(part, above)
            else:
                self._block(part)

    @cython.cfunc
    def _all_fit(self, block: Block) -> cython.bint:
        """Whether each of its cells reads well within one line."""
        for cell in block.children:
            if cell.kind in (Kind.HEADING, Kind.TABLE):
                return False
            words = self._words(cell).strip()
            if len(words) > _LONGEST_CELL and len(" ".join(words.split())) > _LONGEST_CELL:
                return False
            if (cell.kind is Kind.CODE and "\n" in words) or not self._all_fit(cell):
                return False
        return True

    @cython.cfunc
    def _row(self, row: Block, above: dict[int, tuple[int, str]]) -> dict[int, tuple[int, str]]:
        """A cell is repeated in each row and column that it spans, so that every row is whole.

        `above` has, by column, the rows still spanned and the words. The same is returned.
        """
        self._room -= sum([len(words) + 3 for _, words in above.values()])
        above = above if self._room > 0 else {}
        below = {at: (rows - 1, words) for at, (rows, words) in above.items() if rows > 1}
        cells: list[_Text | str] = []
        has_words = False
        for part in self._parts(row):
            own = _Text()
            self._in_line(part, own)
            if isinstance(part, str) and not own.length:
                continue
            while len(cells) in above:
                cells.append(above[len(cells)][1])
            cells.append(own)
            has_words = has_words or own.length > 0
            if isinstance(part, Block) and part.columns * part.rows > 1 and self._room > 0:
                words = str(own)[:_LONGEST_REPEAT] + "…" * (own.length > _LONGEST_REPEAT)
                columns = part.columns if len(row.children) > 1 or above else 1
                self._room -= columns * (len(words) + 3)
                spanned = range(len(cells) - 1, len(cells) - 1 + columns * (part.rows > 1))
                below |= dict.fromkeys(spanned, (part.rows - 1, words))
                cells += [words] * (columns - 1)
        cells += [above.get(at, (0, ""))[1] for at in range(len(cells), max(above, default=-1) + 1)]
        if has_words:
            self._write_row(cells)
        return below

    @cython.cfunc
    def _write_row(self, cells: list[_Text | str]) -> None:
        self._start_line()
        self._text.add("|")
        for cell in cells:
            if isinstance(cell, str):
                self._text.add(cell and " " + cell)
            elif cython.cast(_Text, cell).length:
                self._text.write(" ")
                self._text.extend(cell)
            self._text.add(" |")

    @cython.cfunc
    def _in_line(self, content: str | Block, cell: _Text) -> None:
        """A cell's lines and items are parted by semicolons, and a bar of its own is escaped."""
        if isinstance(content, Block):
            if content.kind is Kind.ITEM and content.label not in (BOX, BULLET, DEFINITION):
                _pause(cell)
                cell.add(content.label)
            for part in self._parts(content):
                self._in_line(part, cell)
            return
        for words in filter(None, map(str.split, content.split("\n"))):
            _pause(cell)
            first, *others = " ".join(words).split("|")
            cell.write(first)
            for other in others:
                cell.add("\\")
                cell.write("|" + other)


@cython.cfunc
def _pause(cell: _Text) -> None:
    if cell.length:
        cell.add(" " if cell.parts[len(cell.parts) - 1].endswith(_PAUSES) else "; ")
