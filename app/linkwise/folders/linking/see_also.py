"""Where, and with what around it, a link joins a page's list of further reading."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from linkwise.readers.pages.markdown import parser

_ITEM = re.compile(r"^([-*+] ++).*+(?:\n[ \t]++\S.*+)*+", re.MULTILINE)
_ATX = re.compile(r"^#{1,6}[ \t]|^\S.*\n(?:=++|-{2,}+)[ \t]*+$", re.MULTILINE)
_RST_TITLE = re.compile(
    r"^(?:(?P<over>([^\w\s])\2{2,}+)\n)?.*\S.*\n(?P<mark>[^\w\s])(?P=mark){2,}+ *$", re.M
)
_CONTENT_ENDS = (
    *("</article>", "</main>", r"<footer\b|<div\b[^<>]*footer"),
    *("</body>", "</section>", "</div>"),
)
_MOST_TRIED = 30


class Insertion(NamedTuple):
    position: int
    before: str
    after: str


def insertions(source: str, markup: str, heading: str, *, has_heading: bool) -> Iterator[Insertion]:
    """The likeliest first. The caller reads the page again to tell which is right."""
    if markup == "html":
        yield from _in_html(source, html.escape(heading), has_heading)
    elif has_heading:
        yield from _in_section(source, markup, heading)
    else:
        title = _rst_heading(source, heading) if markup == "rst" else f"## {heading}"
        gap = "\n" * max(2 - (len(source) - len(source.rstrip("\n"))), 0) if source else ""
        yield Insertion(len(source), f"{gap}{title}\n\n- ", "\n")


def _in_section(source: str, markup: str, heading: str) -> Iterator[Insertion]:
    words = re.escape(heading)
    line = rf"^(?:#+[ \t]+{words}:?(?:[ \t#]*|\s*\{{.*)| *{words}:? *\n([^\w\s])\1+ *)$"
    code = parser.fences(source) if markup == "markdown" else ()
    for title in re.finditer(line, source, re.IGNORECASE | re.MULTILINE):
        if any(start <= title.start() < end for start, end in code):
            continue
        following = (_RST_TITLE if markup == "rst" else _ATX).search(source, title.end())
        end = following.start() if following else len(source)
        for item in [*_ITEM.finditer(source, title.end(), end)][-1:]:
            yield Insertion(item.end(), f"\n{item[1]}", "")
        yield Insertion(
            title.end(), "\n\n- ", "" if source.startswith("\n\n", title.end()) else "\n"
        )


def _rst_heading(source: str, heading: str) -> str:
    """Each page has its own marks, and the second that it uses is a section's."""
    used = [*dict.fromkeys((m["mark"], bool(m["over"])) for m in _RST_TITLE.finditer(source))]
    mark, has_overline = next(iter(used[1:]), ("=" if ("-", False) in used else "-", False))
    line = mark * max(len(heading) * (1 if heading.isascii() else 2), 4)
    return "\n".join([line] * has_overline + [heading, line])


def _in_html(source: str, heading: str, has_heading: bool) -> Iterator[Insertion]:
    if has_heading:
        title = rf"<h[1-6]\b[^<>]*+>\s*+{re.escape(heading)}.{{0,300}}?</h[1-6]>"
        for found in re.finditer(
            rf"{title}(\s*+<[uo]l\b.*?(?=</[uo]l>))?", source, re.I | re.DOTALL
        ):
            edges = ("<li>", "</li>\n") if found[1] else ("\n<ul>\n<li>", "</li>\n</ul>")
            yield Insertion(found.end(), *edges)
        return
    edges = f"<h2>{heading}</h2>\n<ul>\n<li>", "</li>\n</ul>\n"
    for end in _CONTENT_ENDS:
        ends = [match.start() for match in re.finditer(end, source, re.IGNORECASE)]
        yield from (Insertion(position, *edges) for position in ends[: -_MOST_TRIED - 1 : -1])
    yield Insertion(len(source), *edges)
