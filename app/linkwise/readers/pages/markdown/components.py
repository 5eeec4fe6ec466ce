"""Elements that hold Markdown: MDX's components, and HTML with a `markdown` attribute."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.page import COMPUTED
from linkwise.readers.pages.rewriting import Construct, Rewritten
from linkwise.readers.pages.tags import TAG, parse_tag

_BRACES = r"\{[^{}]*+\}"
for _ in range(5):
    _BRACES = rf"\{{(?:[^{{}}]|{_BRACES})*+\}}"
_ELEMENT = re.compile(
    r"(?<!\\)<(?P<closes>/?)(?P<name>[A-Za-z][\w.-]*+)"
    rf"""(?P<rest>(?:\s(?:"[^"]*+"|'[^']*+'|{_BRACES}|[^<>"'{{}}])*+)?/?)>"""
)
_COMPONENT = re.compile(r"[A-Z]\w*[a-z]")
# Apart, since `re` finds a pattern that starts with a literal many times faster.
_MAY_HOLD_MARKDOWN = re.compile(r"<[A-Z]\w*[a-z]"), re.compile(r"markdown(?<=\s.{8})(?:=|\s*>)")
_MARKDOWN_ATTRIBUTE = re.compile(r"""\smarkdown(?!=["']?0)\b""")
_TITLE = re.compile(r"""\s(?:title|label)=(["'])(.{1,200}?)\1""")
_VERBATIM = ("pre", "script", "style", "svg")
_IMPORT = re.compile(
    r"""^import (?:[\w\s{},*$]{1,2000}? from )?["'][^"'\n]++["'];?[ \t]*+$""", re.MULTILINE
)
_EXPORT = re.compile(
    rf"^export (?:const|let|function|default|\{{)(?:{_BRACES}|[^\n]|\n(?!\n))*+", re.MULTILINE
)
_COMMENT = re.compile(r"\{/\*(?: #(?P<id>\S+) |(?:[^*]|\*(?!/))*+)\*/\}")
_EXPRESSION = re.compile(rf"(?<!\\)(?!\{{#)(?=\{{(?:[\"']([^\"'\n]*+)[\"']\}})?){_BRACES}")
_PLAIN_VALUE = re.compile(r"""\{\s*+(useBaseUrl\()?["']([^"'\n]*+)["']\)?\s*+\}""")
_MATH_OR_CODE = re.compile(r"\$\$[^$]*+\$\$|\$[^\s$][^$\n]*+\$")


def components(source: Rewritten, *, all_elements: bool = False) -> None:
    if "import " in source.text:
        source.replace(_IMPORT, lambda _: "", parser.fences)
    if "{/*" in source.text:
        source.replace(_COMMENT, lambda m: Construct(m[0], id=m["id"] or ""), parser.backticks)
    if all_elements or any(sign.search(source.text) for sign in _MAY_HOLD_MARKDOWN):
        source.edit(_outdented(source.text, all_elements))
        source.replace(_ELEMENT, _Elements(source, all_elements).construct, parser.backticks)


def mdx(source: Rewritten) -> None:
    """In MDX every element holds Markdown, and braces hold JavaScript."""
    source.replace(_EXPORT, lambda _: "", parser.fences)
    components(source, all_elements=True)
    math = [match.span() for match in _MATH_OR_CODE.finditer(source.text)]
    source.replace(
        _EXPRESSION,
        lambda match: (
            None
            if any(start < match.start() < end for start, end in math[:1000])
            else Construct(match[0], text=match[1] or "")
        ),
        parser.code,
    )


def _holds_markdown(match: re.Match[str], all_elements: bool) -> bool:
    if all_elements:
        return match["name"] not in _VERBATIM
    return bool(_COMPONENT.match(match["name"]) or _MARKDOWN_ATTRIBUTE.search(match["rest"]))


@dataclass
class _Container:
    name: str
    indent: int
    """Of its tag, once that is outdented."""
    surplus: int | None = None
    """How much further its first line is indented."""


def _outdented(text: str, all_elements: bool) -> Iterator[tuple[int, int, str]]:
    """Moves each body out to its tag, as four spaces would make it code."""
    fences = iter(parser.fences(text))
    fence, closed = next(fences, None), set(re.findall(r"</([\w.-]++)", text))
    stack: list[_Container] = []
    for line in re.finditer(r"^([ \t]*+)[^\n]+", text, re.MULTILINE):
        while fence and fence[1] <= line.start():
            fence = next(fences, None)
        in_code, width = bool(fence and fence[0] <= line.start()), len(line[1].expandtabs(4))
        indent = width
        if stack:
            inner = stack[-1]
            if inner.surplus is None:
                inner.surplus = max(width - inner.indent, 0)
            indent = max(width - inner.surplus, min(width, inner.indent))
            if not in_code and line[0].count(f"</{inner.name}>") > line[0].count(f"<{inner.name}"):
                stack.pop()
        if indent != width:
            yield line.start(), line.end(1), " " * indent
        tag = None if in_code else _ELEMENT.match(text, line.end(1))
        if not tag or tag["closes"] or tag["rest"].endswith("/") or tag["name"] not in closed:
            continue
        is_nested = bool(stack) and stack[-1].name == tag["name"]
        if f"</{tag['name']}>" not in line[0] and (is_nested or _holds_markdown(tag, all_elements)):
            stack.append(_Container(tag["name"], indent))


class _Elements:
    """Hides tags from the parser, which would read no Markdown up to the next empty line."""

    def __init__(self, source: Rewritten, all_elements: bool) -> None:
        self._source = source
        self._all_elements = all_elements
        self._closed = set(re.findall(r"</([\w.-]++)", source.text))
        self._open: list[tuple[str, bool]] = []
        """Each with whether it became a link."""

    def construct(self, match: re.Match[str]) -> str | None:
        name, text, is_empty = match["name"], match.string, match["rest"].endswith("/")
        if match["closes"]:
            if not self._open or self._open[-1][0] != name:
                if not _holds_markdown(match, self._all_elements):
                    return None
                self._open.append((name, False))
            tag = "</a>" if self._open.pop()[1] else _as_html(name, "/", "")
        elif _holds_markdown(match, self._all_elements) and (is_empty or name in self._closed):
            tag = _as_link(match) or _as_html(name, "", _as_values(match["rest"]))
            if not is_empty and not tag.startswith("<a "):
                tag += _title(match)
            if not is_empty:
                self._open.append((name, tag.startswith("<a ")))
        else:
            return None
        stand_in = self._source.stand_in(Construct(match[0], tag=tag))
        before = text[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
        if before.strip() or not text.startswith("\n", match.end()):
            return stand_in
        return f"\n{before}{stand_in}\n"


def _as_values(attributes: str) -> str:
    """With a string in place of each expression."""

    def value(expression: re.Match[str]) -> str:
        if plain := _PLAIN_VALUE.fullmatch(expression[0]):
            return f'"{"/" + plain[2].lstrip("/") if plain[1] else plain[2]}"'
        return f'"{COMPUTED}"' if attributes.endswith("=", 0, expression.start()) else ""

    return re.sub(_BRACES, value, attributes)


def _as_html(name: str, slash: str, rest: str) -> str:
    """A component called `Select` or `Button` is not HTML's, and may well show its words."""
    return f"<{slash}{'component' if _COMPONENT.match(name) else name}{rest}>"


def _title(match: re.Match[str]) -> str:
    """A tab's label or a box's title, without which its words could be taken for another's."""
    named = _TITLE.search(match["rest"]) if _COMPONENT.match(match["name"]) else None
    return f"<p>{html.escape(html.unescape(named[2]))}</p>" if named else ""


def _as_link(match: re.Match[str]) -> str | None:
    """`<Link to="...">`, and cards with an `href`."""
    tag = TAG.fullmatch(f"<a{match['rest']}>") if _COMPONENT.match(match["name"]) else None
    attributes = parse_tag(tag).attributes if tag else {}
    url = attributes.get("to") or attributes.get("href")
    if not url or "(" in url or "{" in url:
        return None
    title, is_empty = html.escape(attributes.get("title", "")), match["rest"].endswith("/")
    return f'<a href="{html.escape(url)}">{title and title + " "}{"</a>" if is_empty else ""}'
