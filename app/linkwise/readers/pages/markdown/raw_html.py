"""The HTML among Markdown, whose elements may open in one block and close in another."""

import html
import re
from collections import Counter
from functools import cached_property

from linkwise.readers.pages.elements import PARAGRAPHS, close_element, open_element
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import OPENER, STAND_IN, Construct, Rewritten, Span
from linkwise.readers.pages.tags import (
    HEADING_LEVELS,
    NOT_PROSE,
    TAG,
    Tag,
    embedded_urls,
    parse_tag,
)
from linkwise.readers.pages.writer import PageWriter

_UNSEEN = frozenset(
    {"script", "style", "template", "noscript", "iframe", "svg", "button", "select", "head"}
    | {"title", "object", "video", "audio", "rp", "rt"}
)
_MAY_STAY_OPEN = frozenset({"p", "br", "hr", "li", "dt", "dd", "tr", "td", "th"})
_ALWAYS_TAGS = frozenset(
    {"a", "abbr", "b", "br", "cite", "code", "del", "div", "em", "font", "i", "img", "ins", "kbd"}
    | {"li", "mark", "ol", "p", "q", "s", "small", "span", "strong", "sub", "sup", "u", "ul", "var"}
    | {"wbr", "hr"}
)
_END_TAG = re.compile(r"</([A-Za-z][\w:.-]*+)")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none")


def reference_to(url: str, source: Rewritten) -> Reference:
    """A template may stand for the URL, or for its start."""
    for match in STAND_IN.finditer(url):
        construct = source.construct(match[1])
        if reference := construct.reference:
            return reference._replace(target=reference.target + url[match.end() :])
    return Reference(source.as_written(url).strip(), "", is_raw=OPENER in url)


class RawHtml:
    def __init__(self, source: Rewritten, writer: PageWriter) -> None:
        self._source = source
        self._writer = writer
        self._open = Counter[str]()
        """The elements that are open, of those that hold no prose."""
        self._hidden_by = ""
        self._hidden_depth = 0

    @property
    def is_hiding(self) -> bool:
        return self._hidden_depth > 0

    def write(self, text: str, origin: Span | None = None) -> None:
        if not self._hidden_depth:
            self._writer.write(text, None if self._open else origin)

    def expand(self, construct: Construct, span: Span | None) -> None:
        if construct.tag:
            self.read(construct.tag, span, is_block=True)
        elif self.is_hiding:
            return
        elif construct.reference and construct.is_extra:
            self._writer.extras.append((construct.reference, span))
        elif construct.reference:
            self._writer.link(construct.reference, span)
        else:
            self._writer.write(construct.text)
        if construct.id:
            self._writer.name(construct.id)
        if construct.label is not None:
            self._writer.relabel(construct.label)
        if construct.starts_list_table:
            self._writer.expect_list_table()

    def read(self, markup: str, span: Span | None, *, is_block: bool) -> None:
        done = 0
        for match in TAG.finditer(markup):
            self._between(markup[done : match.start()], span)
            done, tag = match.end(), parse_tag(match)
            if is_block or self._is_markup(tag):
                is_whole = match.span() == (0, len(markup))
                self._tag(tag, span and (span if is_whole else _moved(match.span(), span[0])))
            else:
                self.write(self._source.as_written(match[0]))
        self._between(markup[done:], span)

    def _between(self, text: str, span: Span | None) -> None:
        if not self._open["pre"]:
            text = text.replace("\n", " ")
        for number, part in enumerate(STAND_IN.split(text) if OPENER in text else [text]):
            if number % 2:
                self.expand(self._source.construct(part), span)
            else:
                self.write(html.unescape(part))

    def _is_markup(self, tag: Tag) -> bool:
        """`List<String>` and `the <title> tag` are words; as tags they would hide what follows."""
        if not tag.name or tag.closes or tag.is_empty or any(tag.attributes.values()):
            return True
        is_cell = tag.name in ("tr", "td", "th") and "table" in self._closed
        return tag.name in _ALWAYS_TAGS or tag.name in self._closed or is_cell

    @cached_property
    def _closed(self) -> set[str]:
        texts = (self._source.text, *(construct.tag for construct in self._source.constructs))
        return {name.lower() for text in texts for name in _END_TAG.findall(text)}

    def _raw(self, url: str) -> Reference:
        return reference_to(url, self._source)._replace(is_raw=True)

    def _tag(self, tag: Tag, span: Span | None) -> None:
        name, attributes, writer = tag.name, tag.attributes, self._writer
        opens = not tag.closes and not tag.is_empty and name in self._closed
        if not self._hidden_depth or self._hidden_by in ("video", "audio", "object"):
            for url in embedded_urls(name, attributes.get):
                writer.extras.append((self._raw(url)._replace(is_embed=True), span))
        if self._hidden_depth:
            if name == self._hidden_by:
                self._hidden_depth += opens - tag.closes
            return
        writer.ids.update(filter(None, [attributes.get("id"), attributes.get("name")]))
        if opens and _is_hidden(tag):
            self._hidden_by, self._hidden_depth = name, 1
            return
        if name in NOT_PROSE:
            self._open[name] += opens - tag.closes
            self._open = +self._open
        if name == "a" and "href" in attributes:
            writer.open_link(self._raw(attributes["href"]), span)
        if name == "a" and not opens:
            writer.close_link(span[1] if span else None)
        elif name in HEADING_LEVELS and opens and attributes.get("id"):
            writer.open_heading(int(name[1]), attributes["id"])
        elif name == "h1" and opens:
            writer.open_heading(1)  # as a centred title is written
        elif name in HEADING_LEVELS and tag.closes:
            writer.close_heading()
        elif name in HEADING_LEVELS:
            writer.end_block()
        if name in HEADING_LEVELS and tag.closes:
            writer.end_block()
        elif tag.closes and name != "br":
            close_element(writer, name)
        elif opens or name in _MAY_STAY_OPEN or name in PARAGRAPHS:
            open_element(writer, name, attributes.get)


def _is_hidden(tag: Tag) -> bool:
    hidden = tag.attributes.get("hidden", "until-found") != "until-found"
    style = tag.attributes.get("style", "")
    return hidden or tag.name in _UNSEEN or bool(_NOT_DISPLAYED.search(style))


def _moved(span: Span, distance: int) -> Span:
    return span[0] + distance, span[1] + distance
