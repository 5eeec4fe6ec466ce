"""Blocks that sites add to Markdown: admonitions, tabs, definitions and their markers."""

import re

from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.rewriting import Construct, Rewritten

_ADMONITION = re.compile(
    r"^(?P<indent>[ \t>]*+(?:(?:[-*+]|\d{1,9}\.)[ \t]++)?)"
    r"(?:(?:!!!|\?\?\?\+?) ?(?P<kind>[\w-]++)(?P<rest>[^\n]*+)"
    r"""|===[!+]{0,2} ++(?P<tab>"[^\n]*"))[ \t]*+$""",
    re.MULTILINE,
)
_DEFINITION = re.compile(r"(?<=\n)(?P<indent>[ \t]*+):(?=[ \t]++\S)")
_MARKER = re.compile(
    r"^(?P<indent>[ \t>]*+)(?:"
    r"(?::{3,}+|/{3,}+)(?:[ \t]*+\{?[\w-]++\}?(?:[ \t|]*+\[?(?P<title>[^\n{]*?)\]?(?:\{.*\})?))?"
    r"|\[TOC\]|\[\[_?(?:TOC|toc)_?\]\]|\*\[[^\]\n]++\]:.*+"
    r")[ \t]*+$",
    re.MULTILINE,
)
_CALLOUT = re.compile(r"(?:(?<=>)|(?<=> ))\[![\w-]++\][+-]?")
_EMPTY_VERBATIM = re.compile(r"<(script|style|pre|textarea)\b[^<>]*/>", re.IGNORECASE)


def empty_elements(source: Rewritten) -> None:
    """The parser takes all that follows `<script/>` for the script."""
    source.replace(
        _EMPTY_VERBATIM, lambda match: f"{match[0][:-2]}></{match[1]}>", parser.backticks
    )


def admonitions(source: Rewritten) -> None:
    """`!!! note` and `=== "Tab"` hold what is indented by four spaces, just as `-   ` does."""

    def item(match: re.Match[str]) -> str:
        rest = match["tab"] or match["rest"]
        title = rest[rest.find('"') + 1 : rest.rfind('"')] if rest.count('"') > 1 else ""
        quoted = match["indent"].rstrip() if match["indent"].rstrip().endswith(">") else ""
        return f"{match['indent']}-   {source.stand_in(Construct(''))}{title}\n{quoted}"

    if any(mark in source.text for mark in ("!!!", "???", '=== "', "===!", "===+")):
        source.replace(_ADMONITION, item, parser.fences)


def definitions(source: Rewritten) -> None:
    """A definition's `:` holds its indented paragraphs as a list item's mark does."""
    if "\n:" in source.text or " : " in source.text or " :\t" in source.text:
        source.replace(_DEFINITION, lambda match: match["indent"] + "-", parser.fences)


def markers(source: Rewritten) -> None:
    """Lines such as `:::tip Title`, `[TOC]` and `> [!note]`, of which only a title is seen."""

    def title(match: re.Match[str]) -> str:
        words = source.stand_in(Construct("")) + match["title"] if match["title"] else ""
        return f"{match['indent']}\n{match['indent']}{words}\n{match['indent']}"

    if any(mark in source.text for mark in (":::", "///", "TOC", "[[toc", "*[")):
        source.replace(_MARKER, title, parser.code)
    callouts(source)


def callouts(source: Rewritten) -> None:
    if "[!" in source.text:
        source.replace(_CALLOUT, lambda _: "", parser.code)
