"""Blocks that sites add to Markdown: admonitions, tabs, definitions and their markers."""

import re
from bisect import bisect_right

from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.rewriting import Construct, Rewritten
from linkwise.readers.pages.structure import BOX, DEFINITION

_ADMONITION = re.compile(
    r"^(?P<indent>[ \t>]*+(?:(?:[-*+]|\d{1,9}\.)[ \t]++)?)"
    r"(?:(?:!!!|\?\?\?\+?) ?(?P<kind>[\w-]++)(?P<rest>[^\n]*+)"
    r"""|===[!+]{0,2} ++(?P<tab>"[^\n]*"))[ \t]*+$""",
    re.MULTILINE,
)
_DEFINITION = re.compile(r"(?<=\n)(?P<indent>[ \t]*+):(?P<gap>[ \t]++)(?=\S)")
_OPENS_A_BLOCK = re.compile(r"```|~~~|[-*+] |\d++[.)] |[#>|<]")
_MARKER = re.compile(
    r"^(?P<indent>[ \t>]*+)(?:"
    r"(?::{3,}+|/{3,}+)(?:[ \t]*+\{?[\w-]++\}?(?:[ \t|]*+\[?(?P<title>[^\n{]*?)\]?(?:\{.*\})?))?"
    r"|\[TOC\]|\[\[_?(?:TOC|toc)_?\]\]|\*\[[^\]\n]++\]:.*+"
    r")[ \t]*+$",
    re.MULTILINE,
)
_TABLE = re.compile(
    r"^(?P<head> {0,3}\|.*\|) *+\n(?P<rule> {0,3}\|(?: *+:?-++:? *+\|)++) *+(?:\n {0,3}\|.*+)++",
    re.MULTILINE,
)
_BAR = re.compile(r"(?<!\\)\|")
_MOST_COLUMNS = 30
_CALLOUT = re.compile(r"(?:(?<=>)|(?<=> ))\[![\w-]++\][+-]?")
_EMPTY_VERBATIM = re.compile(r"<((?i:script|style|pre|textarea))\b[^<>]*/>")


def empty_elements(source: Rewritten) -> None:
    """The parser takes all that follows `<script/>` for the script."""
    source.replace(
        _EMPTY_VERBATIM, lambda match: f"{match[0][:-2]}></{match[1]}>", parser.backticks
    )


def wide_rows(source: Rewritten) -> None:
    """The parser drops the cells that have no column, so a table's head is made wide enough."""
    if "|" not in source.text or not _TABLE.search(source.text):
        return
    changes, fences = [], parser.fences(source.text)
    for table in _TABLE.finditer(source.text):
        bars = (len(_BAR.findall(row)) for row in table[0].split("\n"))
        head, rule, *rows = bars
        missing = min(max(rows) - rule, _MOST_COLUMNS)
        at = bisect_right(fences, table.span())
        if head == rule and missing > 0 and not (at and table.start() < fences[at - 1][1]):
            changes.append((table.end("head"), table.end("head"), " |" * missing))
            changes.append((table.end("rule"), table.end("rule"), "-|" * missing))
    source.edit(changes)


def admonitions(source: Rewritten) -> None:
    """`!!! note` and `=== "Tab"` hold what is indented by four spaces, just as `-   ` does."""

    def item(match: re.Match[str]) -> str:
        rest = match["tab"] or match["rest"]
        title = rest[rest.find('"') + 1 : rest.rfind('"')] if rest.count('"') > 1 else ""
        quoted = match["indent"].rstrip() if match["indent"].rstrip().endswith(">") else ""
        return f"{match['indent']}-   {source.stand_in(Construct('', label=BOX))}{title}\n{quoted}"

    if any(mark in source.text for mark in ("!!!", "???", '=== "', "===!", "===+")):
        source.replace(_ADMONITION, item, parser.fences)


def definitions(source: Rewritten) -> None:
    """A definition's `:` holds its indented paragraphs as a list item's mark does."""

    def item(match: re.Match[str]) -> str:
        mark = f"{match['indent']}-{match['gap']}"
        if _OPENS_A_BLOCK.match(match.string, match.end()):
            return mark
        return f"{mark}{source.stand_in(Construct('', label=DEFINITION))} "

    if "\n:" in source.text or " : " in source.text or " :\t" in source.text:
        source.replace(_DEFINITION, item, parser.fences)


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
