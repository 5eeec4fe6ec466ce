"""Where Notion's Markdown is not CommonMark."""

import re
from collections.abc import Iterator

from linkwise.readers.exports.notion.names import relations
from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Construct, Rewritten

_UNDER_TITLE = re.compile(r"\s*# [^\n]*+\s*+((?:[^\n]++\n?)*+)")
_PROPERTY = re.compile(r"^([^\n]{1,100}?): ([^\n]*)", re.MULTILINE)
_LINE = re.compile(r"^([ \t]*+)(?=\S)(?=((?:[-*+]|\d{1,9}\.) )?)", re.MULTILINE)
_CALLOUT = re.compile(r"</?aside>")
_PAGE_LINK = re.compile(r"\]\(((?:(?!\]\()\S){0,2000}?%20[0-9a-f]{32}(?:_all)?\.(?:md|csv))\)")


def property_lines(source: str) -> Iterator[re.Match[str]]:
    """The `Name: value` lines that stand under the title of a database's row."""
    block = _UNDER_TITLE.match(source)
    return _PROPERTY.finditer(source, *block.span(1)) if block else iter(())


def properties(source: Rewritten) -> None:
    """Give each property a line of its own, and make links of its relations."""
    changes = []
    for line in property_lines(source.text):
        for start, end, title, target in relations(line[2]):
            link = Construct(line[2][start:end], title, Reference(target, title))
            changes.append((line.start(2) + start, line.start(2) + end, source.stand_in(link)))
        changes.append((line.end(), line.end(), "  "))
    source.edit(changes)


def blocks(source: Rewritten) -> None:
    """What is nested under any block is indented, and is never code, which is always fenced."""
    source.edit(list(_indents(source.text)))
    source.replace(_CALLOUT, lambda _: "\n", parser.backticks)


def _indents(text: str) -> Iterator[tuple[int, int, str]]:
    """Only a list item keeps its blocks indented, and code moves with its fence."""
    fences = iter(parser.fences(text))
    fence, width, indent = next(fences, None), 0, 0
    around = [(-1, 0)]  # of each open block: its indent as written, and the new one for its parts
    for line in _LINE.finditer(text):
        while fence and fence[1] <= line.start():
            fence = next(fences, None)
        if fence and fence[0] < line.start():
            new = " " * indent + line[1][width:]
        else:
            width = len(line[1])
            while around[-1][0] >= width:
                around.pop()
            indent = around[-1][1]
            around.append((width, indent + len(line[2] or "")))
            new = " " * indent
        if new != line[1]:
            yield *line.span(1), new


def page_links(source: Rewritten) -> None:
    """A name that was cut short may have lost its closing bracket."""

    def quoted(link: re.Match[str]) -> str | None:
        is_balanced = link[1].count("(") == link[1].count(")")
        is_two = ")" in link[1] and "%20" not in link[1].partition(")")[0]
        return None if is_balanced or is_two else f"](<{link[1]}>)"

    source.replace(_PAGE_LINK, quoted, parser.backticks)
