"""What a reader sees of the parser's events."""

import re
from array import array
from typing import Any

import cython
from cython.cimports.linkwise.arrays.native import OutI32s, i64

from linkwise.readers.pages.markdown.fences import fence_title
from linkwise.readers.pages.markdown.parser import PARSER
from linkwise.readers.pages.markdown.raw_html import RawHtml, reference_to
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import OPENER, STAND_IN, Rewritten, Span
from linkwise.readers.pages.structure import Block, Kind, Numbering, task_box
from linkwise.readers.pages.writer import PageWriter

_BARE_URL = re.compile(rf"\bhttps?://[^\s<>(){OPENER}]*[\w/]")
_WITHIN_A_LINE = frozenset({"Emphasis", "Strong", "Strikethrough"})
_KINDS = {"List": Kind.LIST, "Item": Kind.ITEM, "CodeBlock": Kind.CODE, "Table": Kind.TABLE}
_KINDS |= {"TableHead": Kind.ROW, "TableRow": Kind.ROW, "TableCell": Kind.CELL}


@cython.final
@cython.cclass
class EventReader:
    has_brackets = cython.declare(cython.bint, visibility="readonly")
    """Whether the prose has a `][` that the parser made no link of."""
    _own_host: str
    _source: Rewritten
    _writer: PageWriter
    _html: RawHtml
    _html_lines: list[str]
    _in_code: cython.bint
    _images: i64

    def __init__(self, source: Rewritten, writer: PageWriter, own_host: str) -> None:
        self._source, self._writer, self._own_host = source, writer, own_host
        self._html, self._html_lines = RawHtml(source, writer), []

    def read(self, *, with_positions: bool) -> None:
        text: str = self._source.text
        if not with_positions:
            for event in PARSER.events(text):
                self._event(event, None)
            return
        offsets = _character_offsets(text)
        for event, place in PARSER.events_with_range(text):
            start: i64 = place["start"]
            end: i64 = place["end"]
            self._event(event, (offsets[start], offsets[end]))

    @cython.cfunc
    def _event(self, event: Any, span: Span | None) -> None:
        if type(event) is str:
            if event == "SoftBreak":
                self._writer.write(" ")
            elif event == "HardBreak":
                self._writer.end_line()
            else:
                self._writer.end_block()
            return
        kind: str
        kind, value = _only_item(event)
        if kind in ("Start", "End"):
            name: str
            name, details = (value, None) if type(value) is str else _only_item(value)
            if name == "Image":
                if details and not (self._images or self._html.is_hiding):
                    picture = reference_to(details["dest_url"], self._source)
                    self._writer.extras.append((picture._replace(is_embed=True), span))
                self._images += 1 if kind == "Start" else -1
            elif name not in _WITHIN_A_LINE and not self._images:
                if kind == "Start":
                    self._open(name, details, span)
                else:
                    self._close(name, span)
        elif self._images:
            self._writer.describe(value if kind == "Text" else "")
        elif kind == "Text" and not self._in_code:
            self._text(value, span)
        elif kind in ("Text", "Code"):
            self._writer.mark_code()
            self._html.write(self._source.as_written(value))
        elif kind == "Html":
            self._html_lines.append(value)
        elif kind == "InlineHtml":
            self._html.read(value, span, is_block=False)
        elif kind == "TaskListMarker":
            self._html.write(task_box(value))

    @cython.cfunc
    def _open(self, name: str, details: Any, span: Span | None) -> None:
        if name == "Link":
            url = ("mailto:" if details["link_type"] == "Email" else "") + details["dest_url"]
            if not self._html.is_hiding:
                self._writer.open_link(reference_to(url, self._source), span)
        elif name == "Heading":
            self._writer.open_heading(int(details["level"][1]))
        elif name == "Item":
            self._writer.open_item()
        elif name in _KINDS:
            numbering = Numbering(details) if name == "List" and details is not None else None
            self._writer.open(Block(_KINDS[name], numbering=numbering))
        else:
            self._writer.end_block()
        if name == "CodeBlock":
            self._in_code = True
            if type(details) is dict and (title := fence_title(details["Fenced"])):
                self._html.write(self._source.as_written(title) + "\n")

    @cython.cfunc
    def _close(self, name: str, span: Span | None) -> None:
        self._in_code = False
        if name == "Link":
            self._writer.close_link()
        elif name == "Heading":
            self._writer.close_heading()
        elif name in _KINDS:
            self._writer.close(_KINDS[name])
        else:
            if name == "HtmlBlock":
                self._html.read("".join(self._html_lines), span, is_block=True)
                self._html_lines.clear()
            self._writer.end_block()

    @cython.cfunc
    def _text(self, text: str, span: Span | None) -> None:
        self.has_brackets = self.has_brackets or "][" in text
        if self._own_host and self._own_host in text and not self._html.is_hiding:
            for url in _BARE_URL.finditer(text):
                where = span and (span[0] + url.start(), span[0] + url.end())
                self._writer.mention(Reference(url[0], ""), where)
        if OPENER not in text:
            self._html.write(text, span)
            return
        done = 0
        for match in STAND_IN.finditer(text):
            start, end = match.span()
            self._html.write(text[done:start], span and (span[0] + done, span[0] + start))
            construct = self._source.construct(match[1])
            self._html.expand(construct, span and (span[0] + start, span[0] + end))
            done = end
        self._html.write(text[done:], span and (span[0] + done, span[1]))


@cython.cfunc
def _only_item(event: dict[str, Any]) -> tuple[str, Any]:
    for name, value in event.items():
        return name, value
    raise ValueError("an empty event")


@cython.cfunc
def _character_offsets(text: str) -> OutI32s:
    """By byte of UTF-8, which the parser counts."""
    offsets: OutI32s = array("i", [len(text)]) * (len(text.encode()) + 1)  # type: ignore[assignment]
    byte: i64 = 0
    at: i64
    character: cython.Py_UCS4
    for at, character in enumerate(text):
        offsets[byte] = at
        byte += 1 + (character > "\x7f") + (character > "\u07ff") + (character > "\uffff")
    return offsets
