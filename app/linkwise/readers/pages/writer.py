"""Gathers a page's words, blocks and links as a parser meets them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from linkwise.readers.pages.heading_ids import HeadingIds
from linkwise.readers.pages.layout import Layout
from linkwise.readers.pages.page import Page, Reference
from linkwise.readers.pages.rewriting import Span
from linkwise.readers.pages.structure import BULLET, Block, Kind, tabulate
from linkwise.records import Section

_MOST_ANCHOR_PIECES = 200
_DEEPEST = 48
_WITHOUT_BLOCKS, _IN_A_TABLE = {Kind.CODE, Kind.HEADING}, {Kind.ROW, Kind.CELL}
_ENDED_BY_THE_NEXT = {Kind.ITEM, *_IN_A_TABLE}
_BOUNDS = {
    Kind.ITEM: (Kind.LIST, Kind.CELL),
    Kind.LIST: (Kind.CELL,),
    Kind.CELL: (Kind.TABLE,),
    Kind.ROW: (Kind.TABLE,),
}
"""An end tag that has no start must not close what lies beyond these."""


@dataclass
class _Heading:
    level: int
    block: Block
    id: str
    code: set[int] = field(default_factory=set)
    """The numbers of the pieces that are code."""
    pictures: dict[int, str] = field(default_factory=dict)
    """Each description, by the number of the piece that follows it."""


class PageWriter:
    """A page in the making. Blocks may be left open, as HTML's often are."""

    laid_out: Layout
    """Once there is a page."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.origins: dict[int, Span] = {}
        """By piece: where it stands in the parser's input, if a link may go there."""
        self.references: list[Reference] = []
        self.reference_spans: list[Span | None] = []
        self.linked: dict[int, Span] = {}
        """By the number of a reference: its first piece, and the one after its last."""
        self.extras: list[tuple[Reference, Span | None]] = []
        self.ids: set[str] = set()
        self._headings: list[_Heading] = []
        self._heading: _Heading | None = None
        self._link: tuple[Reference, int, Span | None] | None = None
        self._open = [Block(Kind.PLAIN, first=-1)]
        self._ignored: list[Kind] = []
        """The open blocks that lie too deep, or within code or a heading, to have a layout."""
        self._next_list_is_table = False
        self._tables: list[Block] = []

    def write(self, text: str, origin: Span | None = None) -> None:
        if origin and not self._heading and not self._link:
            self.origins[len(self.pieces)] = origin
        self.pieces.append(text)

    def mark_code(self) -> None:
        """Before a piece of code."""
        if self._heading:
            self._heading.code.add(len(self.pieces))

    def describe(self, picture: str) -> None:
        if self._heading:
            self._heading.pictures[len(self.pieces)] = picture

    def end_line(self) -> None:
        self.pieces.append(" " if self._heading else "\n")

    def end_block(self) -> None:
        self.pieces.append(" " if self._heading else "\n\n")

    def open(self, block: Block) -> None:
        kind, inner = block.kind, self._open[-1].kind
        if inner in _WITHOUT_BLOCKS or len(self._open) > _DEEPEST:
            self._ignored.append(kind)
            self.end_line()
            return
        if kind in _ENDED_BY_THE_NEXT and self._innermost(kind):
            self.close(kind)
        if kind in _IN_A_TABLE and not self._innermost(Kind.TABLE):
            self.end_line()
            return
        if kind is Kind.CELL and not self._innermost(Kind.ROW):
            self._push(Block(Kind.ROW))
        if self._next_list_is_table and kind is Kind.LIST:
            self._next_list_is_table = False
            self._tables.append(block)
        self._push(block)

    def open_item(self, label: str | None = None, number: int | None = None) -> None:
        """Without a label it gets a bullet, or its list's next number, which `number` resets."""
        around = None if self._ignored else self._innermost(Kind.LIST)
        if around and around.numbering and label is None:
            around.numbering.next = around.numbering.next if number is None else number
            label = around.numbering.label()
        self.open(Block(Kind.ITEM, label=BULLET if label is None else label))

    def relabel(self, label: str) -> None:
        """Changes the label of the item that was opened last."""
        if item := self._innermost(Kind.ITEM):
            item.label = label

    def expect_list_table(self) -> None:
        """The next list has a list of cells for each row."""
        self._next_list_is_table = True

    def close(self, kind: Kind) -> None:
        if self._ignored and self._ignored[-1] is kind:
            self._ignored.pop()
            self.end_line()
        elif block := self._innermost(kind):
            self._close_up_to(block)

    def _innermost(self, kind: Kind) -> Block | None:
        bounds = _BOUNDS.get(kind, ())
        for block in reversed(self._open):
            if block.kind is kind:
                return block
            if block.kind in bounds:
                break
        return None

    def _push(self, block: Block) -> None:
        block.first = len(self.pieces)
        self.pieces.append(" ")  # for the text of a link around several blocks
        self._open[-1].children.append(block)
        self._open.append(block)

    def _close_up_to(self, block: Block) -> None:
        self._ignored.clear()
        self._heading = None
        while True:
            closed = self._open.pop()
            closed.last = len(self.pieces)
            self.pieces.append(" ")
            if closed is block:
                return

    def name(self, id: str) -> None:
        """An id given in a heading is that heading's."""
        self.ids.add(id)
        if self._heading:
            self._heading.id = id

    def open_heading(self, level: int, id: str = "") -> None:
        self.close_heading()
        self._heading = _Heading(min(level, 6), Block(Kind.HEADING), id)
        self._headings.append(self._heading)
        self._push(self._heading.block)

    def close_heading(self) -> None:
        if self._heading:
            self._close_up_to(self._heading.block)

    def open_link(self, reference: Reference, span: Span | None = None) -> None:
        self.close_link()
        self._link = reference, len(self.pieces), span

    def close_link(self, end: int | None = None) -> None:
        if self._link:
            reference, first, span = self._link
            text = _words("".join(self.pieces[first : first + _MOST_ANCHOR_PIECES]))
            self.linked[len(self.references)] = first, len(self.pieces)
            self.references.append(reference._replace(text=text))
            self.reference_spans.append((span[0], end) if span and end else span)
            self._link = None

    def link(self, reference: Reference, span: Span | None = None) -> None:
        """A whole link, which may stand within another."""
        self.linked[len(self.references)] = len(self.pieces), len(self.pieces) + 1
        self.pieces.append(reference.text)
        self.references.append(reference._replace(text=_words(reference.text)))
        self.reference_spans.append(span)

    def mention(self, reference: Reference, span: Span | None) -> None:
        """A link that has no words of its own, unless it stands within another."""
        if not self._link:
            self.references.append(reference)
            self.reference_spans.append(span)

    def page(
        self, title: str, metadata: dict[str, Any], ids: HeadingIds | None = None, listed: str = ""
    ) -> Page:
        """Without a title, a heading that opens the page and heads it all is taken, else `listed`.

        Without `ids`, a heading has only the id that its author gave it.
        """
        self.close_link()
        layout = self.laid_out = self._layout()
        if ids:
            next_id = ids.numbering(h.id for h in self._headings)
            for heading in self._headings:
                heading.id = heading.id or next_id("".join(self._spelling(heading, ids)).strip())
        sections = [
            Section(heading.id, placed[0], heading.level, placed[1])
            for heading in self._headings
            if (placed := layout.headings.get(heading.block))
        ]
        if not title and sections and sections[0].start == 0:
            first, *levels = (section.level for section in sections)
            title = sections[0].title if first == 1 or first < min(levels, default=0) else ""
        title = title or listed
        others = self.ids - {section.id for section in sections}
        extras = [reference for reference, _ in self.extras]
        return Page(title, layout.text, self.references, metadata, "", sections, others, "", extras)

    def _layout(self) -> Layout:
        """Of all that has been written."""
        page = self._open[0]
        if len(self._open) > 1:
            self._close_up_to(self._open[1])
        while self._tables:
            tabulate(self._tables.pop())
        page.last = len(self.pieces)
        return Layout(self.pieces, page)

    def _spelling(self, heading: _Heading, ids: HeadingIds) -> Iterator[str]:
        for number in range(heading.block.first + 1, heading.block.last + 1):
            piece = self.pieces[number]
            yield heading.pictures.get(number, "") * ids.sees_pictures
            yield piece if number in heading.code else ids.typeset(piece)


def _words(text: str) -> str:
    return " ".join(text.split())
