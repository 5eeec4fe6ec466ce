"""Gathers a page's words, headings and links as a parser meets them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from linkwise.readers.pages.heading_ids import HeadingIds
from linkwise.readers.pages.page import Page, Reference
from linkwise.readers.pages.rewriting import Span
from linkwise.records import Section

_MOST_ANCHOR_PIECES = 200


@dataclass
class _Heading:
    level: int
    first: int
    """The number of its first piece."""
    id: str
    title: str = ""
    last: int = 0
    code: set[int] = field(default_factory=set)
    """The numbers of the pieces that are code."""
    pictures: dict[int, str] = field(default_factory=dict)
    """Each description, by the number of the piece that follows it."""


class PageWriter:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.origins: dict[int, Span] = {}
        """By piece: where it stands in the parser's input, if a link may go there."""
        self.references: list[Reference] = []
        self.reference_spans: list[Span | None] = []
        self.ids: set[str] = set()
        self._headings: list[_Heading] = []
        self._heading: _Heading | None = None
        self._link: tuple[Reference, int, Span | None] | None = None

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

    def name(self, id: str) -> None:
        """An id given in a heading is that heading's."""
        self.ids.add(id)
        if self._heading:
            self._heading.id = id

    def open_heading(self, level: int, id: str = "") -> None:
        self.close_heading()
        self.end_line()
        self._heading = _Heading(min(level, 6), len(self.pieces), id)

    def close_heading(self) -> None:
        if heading := self._heading:
            heading.title = _words("".join(self.pieces[heading.first :]))
            heading.last = len(self.pieces)
            self._headings.append(heading)
            self._heading = None
            self.end_line()

    def open_link(self, reference: Reference, span: Span | None = None) -> None:
        self.close_link()
        self._link = reference, len(self.pieces), span

    def close_link(self, end: int | None = None) -> None:
        if self._link:
            reference, first, span = self._link
            text = _words("".join(self.pieces[first : first + _MOST_ANCHOR_PIECES]))
            self.references.append(reference._replace(text=text))
            self.reference_spans.append((span[0], end) if span and end else span)
            self._link = None

    def link(self, reference: Reference, span: Span | None = None) -> None:
        """A whole link, which may stand within another."""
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
        self.close_heading()
        self.close_link()
        if ids:
            next_id = ids.numbering(h.id for h in self._headings)
            for heading in self._headings:
                heading.id = heading.id or next_id("".join(self._spelling(heading, ids)).strip())
        text, sections = self._text()
        if not title and sections and sections[0].start == 0:
            first, *levels = (section.level for section in sections)
            title = sections[0].title if first == 1 or first < min(levels, default=0) else ""
        title = title or listed
        others = self.ids - {section.id for section in sections}
        return Page(title, text, self.references, metadata, sections=sections, fragment_ids=others)

    def _spelling(self, heading: _Heading, ids: HeadingIds) -> Iterator[str]:
        for number in range(heading.first, heading.last):
            piece = self.pieces[number]
            yield heading.pictures.get(number, "") * ids.sees_pictures
            yield piece if number in heading.code else ids.typeset(piece)

    def _text(self) -> tuple[str, list[Section]]:
        parts, sections, length, done = [], [], 0, 0
        for heading in self._headings:
            if part := _lines("".join(self.pieces[done : heading.first])):
                parts.append(part)
                length += len(part) + 1
            done = heading.first
            if heading.title:
                sections.append(Section(heading.id, heading.title, heading.level, length))
        parts.append(_lines("".join(self.pieces[done:])))
        return "\n".join(filter(None, parts)), sections


def _words(text: str) -> str:
    return " ".join(text.split())


def _lines(text: str) -> str:
    return "\n".join(map(" ".join, filter(None, map(str.split, text.split("\n")))))
