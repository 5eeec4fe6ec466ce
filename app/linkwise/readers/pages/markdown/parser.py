"""CommonMark's events from pulldown-cmark, and where code stands among them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyromark
from pyromark import Options

from linkwise.readers.pages.rewriting import Span

PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_TASKLISTS
)
_FENCE = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+(?=[^`\n]*+$)|~{3,}+)"
    r".*?(?:^[ \t>]*+\1[`~]*+[ \t]*+$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_FENCE_OR_SPAN = re.compile(
    rf"{_FENCE.pattern}|(?<![`\\])(`{{1,3}}+)[^\n]{{1,1000}}?(?<!`)\2(?!`)", _FENCE.flags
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
    found: Iterable[tuple[Any, Any]] = PARSER.events_with_range(narrow)
    return ((event, (span["start"], span["end"])) for event, span in found if type(event) is dict)


def fences(text: str) -> Sequence[Span]:
    """Fenced code at any depth, for use while an indented block may yet turn out to be prose."""
    return [match.span() for match in _FENCE.finditer(text)]


def backticks(text: str) -> Sequence[Span]:
    """As `fences`, with the code spans that keep to one line."""
    return [match.span() for match in _FENCE_OR_SPAN.finditer(text)]
