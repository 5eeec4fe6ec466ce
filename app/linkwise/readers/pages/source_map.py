"""From a page's text and links back to the characters that its author wrote."""

import html
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, islice

from linkwise.readers.pages.rewriting import Rewritten, Span
from linkwise.readers.pages.writer import PageWriter

_VISIBLE = re.compile(r"\S")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
# Plain text to the parser, but a site makes something of it that a link would break.
_FRAGILE = re.compile(
    r"(?:\b[a-z]{2,10}://|\bwww\.)[^\s<>]+|(?<![\w.+-])[\w.+-]++@\w[\w.-]+|(?<!\S)#\w[\w/-]*"
    r"|\$\$[^$]{1,5000}+\$\$|\$(?!\s)[^$\n]{1,500}+(?<!\s)\$(?!\d)"
    r"|\{\{[^{}]{1,1000}+\}\}|\{%[^{}]{1,1000}+\}|\[[^\[\]]{1,1000}+\]"
    r"|(?<!\w)@\w[\w/-]*|\+\+\S{1,100}?\+\+"
)
# The same, where the text no longer shows it: front matter that is never closed, and emoji.
_FRAGILE_SOURCE = re.compile(r"\A---[ \t]*+\n[\w-]++:(?!.*\n---).*|:[\w+-]{1,60}+(?=:)", re.DOTALL)
# The edges of formulas, and of shortcodes and components whose body need not be read as Markdown.
_EDGE = re.compile(
    r"\\(?:[(\[]|(?P<bracket>[)\]]))|\\(?:begin|(?P<end>end))\{(?P<tex>[\w*]++)"
    r"|\{\{<\s*+(?P<slash>/?)\s*+(?P<shortcode>[\w/-]++)"
    r"|<(?P<closes>/?)(?=\w{0,30}(?:Code|Button|Link|Badge|Tree|Mermaid|Kbd))(?P<tag>[A-Z]\w*+)"
)


class SourceMap:
    def __init__(self, source: str, rewritten: Rewritten, text: str, writer: PageWriter) -> None:
        """`text` is the end of what `writer` wrote from the rewritten source."""
        self._source, self._rewritten, self._text = source, rewritten, text
        self._writer = writer
        spans = [*writer.reference_spans, *(span for _, span in writer.extras)]
        self.references = [span and rewritten.source_span(*span) for span in spans]
        """Where each of `Page.all_references` is written. None for one in the front matter."""

    def span(self, start: int, end: int) -> Span | None:
        """Where a span of the text stands in the source, if a link may be put around it there.

        None in code, a heading or a link, in what a template made, and across markup or blocks.
        """
        words = self._text[start:end]
        if not 0 <= start < end <= len(self._text) or words != words.strip() or "\n" in words:
            return None
        if words != self._own_text[start:end]:
            return None
        if any(a < end and start < b for a, b in self._fragile):
            return None
        if not (origin := self._origin(start, end)):
            return None
        first, last = origin
        if not (self._rewritten.is_original(first) and self._rewritten.is_original(last - 1)):
            return None
        first, last = self._rewritten.source_span(first, last)
        if any(a < last and first < b for a, b in self._fragile_source):
            return None
        written = " ".join(self._source[first:last].split())
        plain = " ".join(html.unescape(_ESCAPE.sub(r"\1", written)).split())
        # A bracket would be escaped after `\`, open a picture after `!`, and be a label after `]`.
        if words not in (written, plain) or self._source[first - 1 : first] in ("\\", "!", "]"):
            return None
        return first, last

    def _origin(self, start: int, end: int) -> Span | None:
        """The text and the pieces differ only in their spaces, and in a title at their start."""
        pieces, origins, counts = self._writer.pieces, self._writer.origins, self._counts
        first = counts[-1] - _count(self._own_text[start:])
        last = first + _count(self._own_text[start:end]) - 1
        low, high = (bisect_right(counts, at) - 1 for at in (first, last))
        if first < 0 or any(n not in origins and pieces[n].strip() for n in range(low, high + 1)):
            return None

        def character(number: int, at: int) -> Span:
            piece, whole = pieces[number], origins[number]
            if whole[1] - whole[0] != len(piece):  # an entity
                return whole
            found = next(islice(_VISIBLE.finditer(piece), at - counts[number], None))
            return whole[0] + found.start(), whole[0] + found.end()

        return character(low, first)[0], character(high, last)[1]

    @cached_property
    def _counts(self) -> list[int]:
        """The characters other than spaces before each piece."""
        return [0, *accumulate(map(_count, self._writer.pieces))]

    @cached_property
    def _own_text(self) -> str:
        whole = self._writer.layout().own_text()
        return whole[len(whole) - len(self._text) :]

    @cached_property
    def _fragile(self) -> list[Span]:
        return [match.span() for match in _FRAGILE.finditer(self._text)]

    @cached_property
    def _fragile_source(self) -> list[Span]:
        spans = [match.span() for match in _FRAGILE_SOURCE.finditer(self._source)]
        opened: dict[str, int] = {}
        for edge in _EDGE.finditer(self._source):
            name = edge["tex"] or edge["shortcode"] or edge["tag"] or "formula"
            if not any(edge.group("bracket", "end", "slash", "closes")):
                opened[name] = edge.start()
            elif name in opened:
                spans.append((opened.pop(name), edge.end()))
        return spans


def _count(text: str) -> int:
    return sum(map(len, text.split()))
