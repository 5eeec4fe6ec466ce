"""Goes through a tree in reading order, and writes what it shows."""

import html
import re

from turbohtml import Element, Node, Text

from linkwise.readers.pages.elements import PARAGRAPHS, STRUCTURED, close_element, open_element
from linkwise.readers.pages.html.confluence import WIKILINK_ATTRIBUTE
from linkwise.readers.pages.html.headings import heading_id
from linkwise.readers.pages.html.unseen import unseen_under
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.structure import task_box
from linkwise.readers.pages.tags import HEADING_LEVELS, NOT_PROSE
from linkwise.readers.pages.writer import PageWriter

_SPACED = frozenset({"label", "mi", "mn", "mo", "ms", "mtext"})
_OF_NOTE = _SPACED | STRUCTURED | {"a", "input", "sup", *HEADING_LEVELS}
_EXPONENT = re.compile(r"[-−+]?\d+")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060-\u2064\ufeff]")  # where a long word may break
_WRITTEN_TEXT = re.compile(r"(?:<!--.*?-->)*+((?:[^<]++|<(?![A-Za-z/!?]))*+)", re.DOTALL)
_PIECE = re.compile(r"&#?\w+;?|[^&\u00ad\u200b\u2060-\u2064\ufeff]+|.", re.DOTALL)


class TreeWalk:
    def __init__(self, root: Element, source: str | None = None) -> None:
        """With the `source` of a tree that has positions, the writer gets them too."""
        self.writer = PageWriter()
        self._root, self._source = root, source
        self._position = 0
        """In the source: the end of the last tag or text."""
        self._in_pre = self._outside_prose = 0
        self._walk()

    def words(self) -> str:
        return " ".join("".join(self.writer.pieces).split())

    def _walk(self) -> None:
        unseen, has_positions = unseen_under(self._root), self._source is not None
        pieces = self.writer.pieces
        # A stack, as pages can nest deeper than Python recurses. A tuple or None ends an element.
        stack: list[Node | tuple[Element] | None] = [self._root]
        while stack:
            node = stack.pop()
            if type(node) is Text:
                if has_positions:
                    self._text(node.data)
                else:
                    pieces.append(self._shown(node.data))
            elif node is None:
                self.writer.end_block()
            elif type(node) is tuple:
                self._close(node[0])
            elif type(node) is Element:
                if node in unseen and node is not self._root:
                    self._pass(node, to_end=True)
                    if node.tag in PARAGRAPHS:
                        self.writer.end_block()
                    continue
                if has_positions or (tag := node.tag) in _OF_NOTE:
                    self._open(node)
                    stack.append((node,))
                elif tag in PARAGRAPHS:
                    self.writer.end_block()
                    stack.append(None)
                stack += node.children[::-1]

    def _open(self, node: Element) -> None:
        tag, start = node.tag, self._pass(node, to_end=False)
        if tag not in _OF_NOTE and tag not in PARAGRAPHS:
            self._outside_prose += tag in NOT_PROSE
            return
        if tag in HEADING_LEVELS:
            self.writer.open_heading(HEADING_LEVELS[tag], heading_id(node, self._root))
        elif tag == "a" and (href := node.attr("href")) is not None:
            reference = Reference(href.strip(), "", WIKILINK_ATTRIBUTE in node.attrs)
            self.writer.open_link(reference, start)
        elif tag == "input" and node.attr("type") == "checkbox" and node.closest("li"):
            self.writer.write(task_box("checked" in node.attrs))
        elif tag == "sup" and self._raises_a_number(node):
            self.writer.write("^")
        elif tag == "ol" and "reversed" in node.attrs and "start" not in node.attrs:
            items = (child for child in node.children if isinstance(child, Element))
            node.attrs["start"] = str(sum(item.tag == "li" for item in items))
        open_element(self.writer, tag, node.attr)
        self._edge(tag, 1)

    def _raises_a_number(self, node: Element) -> bool:
        """Run together, ten to the third would read as 103."""
        follows_digit = "".join(self.writer.pieces[-1:])[-1:].isdecimal()
        return follows_digit and not node.select_one("*") and bool(_EXPONENT.fullmatch(node.text))

    def _close(self, node: Element) -> None:
        tag, end = node.tag, self._pass(node, to_end=True)
        if tag not in _OF_NOTE and tag not in PARAGRAPHS:
            self._outside_prose -= tag in NOT_PROSE
            return
        if tag in HEADING_LEVELS:
            self.writer.close_heading()
        elif tag == "a":
            self.writer.close_link(end[1] if end else None)
        close_element(self.writer, tag)
        self._edge(tag, -1)

    def _edge(self, tag: str, depth: int) -> None:
        if tag in _SPACED:
            self.writer.write(" ")
        self._in_pre += depth * (tag == "pre")
        self._outside_prose += depth * (tag in NOT_PROSE)

    def _pass(self, node: Element, *, to_end: bool) -> tuple[int, int] | None:
        """Moves past the element's start or end tag, and says where that stands."""
        if self._source is None or (location := node.source_location) is None:
            return None
        tag = (to_end and location.end_tag) or location.start_tag
        self._position = max(self._position, tag.end_offset)
        return tag.start_offset, tag.end_offset

    def _text(self, text: str) -> None:
        # Text has no position in the tree, but follows the last tag unless the parser moved it.
        source, start = self._source or "", self._position
        end = start + len(text)
        if (
            text.isascii() and source.startswith(text + "<", start) and "&" not in text
        ):  # as most is
            self._position = end
            self.writer.write(self._shown(text), None if self._outside_prose else (start, end))
            return
        written = _WRITTEN_TEXT.match(self._source, self._position) if self._source else None
        if written and self._source and html.unescape(written[1]) == text:
            self._position = written.end()
            for piece in _PIECE.finditer(self._source, *written.span(1)):
                origin = None if self._outside_prose else piece.span()
                self.writer.write(self._shown(html.unescape(piece[0])), origin)
        else:
            self.writer.write(self._shown(text))

    def _shown(self, text: str) -> str:
        text = text if text.isascii() else _INVISIBLE.sub("", text)
        return text if self._in_pre else text.replace("\n", " ")
