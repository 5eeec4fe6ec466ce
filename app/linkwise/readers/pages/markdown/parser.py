"""CommonMark's events from pulldown-cmark, and where code stands among them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, repeat
from typing import Any

import pyromark
from pyromark import Options

from linkwise.readers.pages.rewriting import Span

_PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_TASKLISTS
)
_WIDE = re.compile(r"[^\0-\x7f]")
_FENCE = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+(?=[^`\n]*+$)|~{3,}+)"
    r".*?(?:^[ \t>]*+\1[`~]*+[ \t]*+$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_FENCE_OR_SPAN = re.compile(
    rf"{_FENCE.pattern}|(?<![`\\])(`{{1,3}}+)[^\n]{{1,1000}}?(?<!`)\2(?!`)", _FENCE.flags
)


def events(text: str, *, with_positions: bool) -> Iterable[tuple[Any, Span | None]]:
    if not with_positions:
        return zip(_PARSER.events(text), repeat(None))
    offset = _character_offsets(text)
    return (
        (event, (offset(span["start"]), offset(span["end"])))
        for event, span in _PARSER.events_with_range(text)
    )


def code(text: str) -> Sequence[Span]:
    """Every code span and block, once the page's blocks are CommonMark's."""
    if not any(mark in text for mark in ("`", "~~~", "    ", "\t")):
        return ()
    found = _spans(text)
    return [span for event, span in found if "Code" in event or event.get("End") == "CodeBlock"]


def prose(text: str) -> Sequence[Span]:
    """The runs of plain text: neither code, HTML nor the marks of a link."""
    spans, in_code = [], False
    for event, span in _spans(text):
        in_code = "CodeBlock" in event.get("Start", ()) or (in_code and "End" not in event)
        if "Text" in event and not in_code:
            spans.append(span)
    return spans


def _spans(text: str) -> Iterator[tuple[dict[str, Any], Span]]:
    narrow = text if text.isascii() else text.encode("ascii", "replace").decode()
    found: Iterable[tuple[Any, Any]] = _PARSER.events_with_range(narrow)
    return ((event, (span["start"], span["end"])) for event, span in found if type(event) is dict)


def fences(text: str) -> Sequence[Span]:
    """Fenced code at any depth, for use while an indented block may yet turn out to be prose."""
    return [match.span() for match in _FENCE.finditer(text)]


def backticks(text: str) -> Sequence[Span]:
    """As `fences`, with the code spans that keep to one line."""
    return [match.span() for match in _FENCE_OR_SPAN.finditer(text)]


def _character_offsets(text: str) -> Callable[[int], int]:
    """The parser counts bytes of UTF-8."""
    wide = [(match.start(), len(match[0].encode()) - 1) for match in _WIDE.finditer(text)]
    extras = [0, *accumulate(extra for _, extra in wide)]
    starts = [start + before for (start, _), before in zip(wide, extras, strict=False)]
    return lambda byte: byte - extras[bisect_left(starts, byte)]
