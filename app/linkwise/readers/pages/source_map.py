"""From a page's text and links back to the characters that its author wrote."""

import html
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from linkwise.readers.pages.rewriting import Rewritten, Span
from linkwise.readers.pages.writer import PageWriter

_WORD = re.compile(r"[^\s|]+|\|")  # in a table, a backslash comes before a bar
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
# Plain text to the parser, but a site makes something of it that a link would break.
_FRAGILE = re.compile(
    r"(?:\b[a-z]{2,10}://|\bwww\.)[^\s<>]+|(?<![\w.+-])[\w.+-]++@\w[\w.-]+|(?<!\S)#\w[\w/-]*"
    r"|\$\$[^$]{1,5000}+\$\$|\$(?!\s)[^$\n]{1,500}+(?<!\s)\$(?!\d)"
    r"|\{\{[^{}]{1,1000}+\}\}|\{%[^{}]{1,1000}+\}|\[[^\[\]]{1,1000}+\]"
    r"|(?<!\w)@\w[\w/-]*|\+\+\S{1,100}?\+\+"
)
# The same, where the text no longer shows it: emoji, formulas, and the bodies of shortcodes and
# components that need not be read as Markdown.
_FRAGILE_SOURCE = re.compile(
    r"\A---[ \t]*+\n[\w-]++:(?!.*\n---).*"  # front matter that is never closed
    r"|:[\w+-]{1,60}+(?=:)|\\\(.{1,1000}?\\\)|\\\[.{1,5000}?\\\]"
    r"|\\begin\{(?P<tex>[\w*]++)\}.{0,5000}?\\end\{(?P=tex)\}"
    r"|\{\{<\s*+(?P<shortcode>[\w/-]++).{0,20000}?\{\{<\s*+/\s*+(?P=shortcode)\b"
    r"|<(?P<component>(?=[A-Z])\w{0,30}(?:Code|Button|Link|Badge|Tree|Mermaid|Kbd)\w{0,30}+)"
    r"(?:\s[^<>]{0,1000}+)?(?<!/)>.{0,20000}?</(?P=component)>",
    re.DOTALL,
)


class _Run(NamedTuple):
    """Characters of the text with no space among them, from one piece of the source."""

    start: int
    end: int
    origin: Span | None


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
        if _overlaps(self._fragile, start, end):
            return None
        low, high = (bisect_right(self._runs, i, key=lambda r: r.start) for i in (start, end - 1))
        runs = self._runs[max(low - 1, 0) : high]
        if not runs or not all(run.origin for run in runs):
            return None
        first, last = _origin(runs[0], start)[0], _origin(runs[-1], end - 1)[1]
        if not (self._rewritten.is_original(first) and self._rewritten.is_original(last - 1)):
            return None
        first, last = self._rewritten.source_span(first, last)
        if _overlaps(self._fragile_source, first, last):
            return None
        written = " ".join(self._source[first:last].split())
        plain = " ".join(html.unescape(_ESCAPE.sub(r"\1", written)).split())
        # A bracket would be escaped after `\`, open a picture after `!`, and be a label after `]`.
        if words not in (written, plain) or self._source[first - 1 : first] in ("\\", "!", "]"):
            return None
        return first, last

    @cached_property
    def _runs(self) -> list[_Run]:
        return _runs(self._own_text, self._writer.pieces, self._writer.origins)

    @cached_property
    def _own_text(self) -> str:
        whole = self._writer.layout().own_text()
        return whole[len(whole) - len(self._text) :]

    @cached_property
    def _fragile(self) -> list[Span]:
        return [match.span() for match in _FRAGILE.finditer(self._text)]

    @cached_property
    def _fragile_source(self) -> list[Span]:
        return [match.span() for match in _FRAGILE_SOURCE.finditer(self._source)]


def _overlaps(spans: Sequence[Span], start: int, end: int) -> bool:
    before = bisect_right(spans, (end, 0))
    return before > 0 and spans[before - 1][1] > start


def _origin(run: _Run, position: int) -> Span:
    assert run.origin
    first, last = run.origin
    if last - first != run.end - run.start:  # an entity
        return first, last
    return first + position - run.start, first + position - run.start + 1


def _runs(text: str, pieces: Sequence[str], origins: Mapping[int, Span]) -> list[_Run]:
    """Counts from the end, as the text may have lost a first line that repeats the title."""
    runs, end = [], len(text)
    for number in reversed(range(len(pieces))):
        piece, whole = pieces[number], origins.get(number)
        for word in reversed(list(_WORD.finditer(piece))):
            while end > 0 and text[end - 1].isspace():
                end -= 1
            if end <= 0:
                break
            origin = whole
            if whole and whole[1] - whole[0] == len(piece):
                origin = whole[0] + word.start(), whole[0] + word.end()
            runs.append(_Run(end - len(word[0]), end, origin))
            end -= len(word[0])
    return runs[::-1]
