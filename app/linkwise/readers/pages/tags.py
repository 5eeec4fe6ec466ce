"""HTML's tags one by one, with their positions, which a parser that builds a tree forgets."""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from linkwise.readers.pages.page import COMPUTED
from linkwise.readers.pages.rewriting import CLOSER, OPENER

_VALUE = r"""(?:"[^"]*+"|'[^']*+')"""
TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<[!?][^<>]*+>"
    rf"""|<(?P<closes>/?)(?P<name>[A-Za-z][\w:.-]*+)(?P<rest>(?:=\s*+{_VALUE}|[^<>])*+)>""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"""([^\s="'/]++)(?:\s*+=\s*+\{{?({_VALUE}|[^\s]++))?""")
_TEMPLATE = (
    r"\{\{[^{}]{0,500}+\}\}|\{[^{}]{0,500}+\}|<\?[^?<]{0,500}+\?>|<%[^%<]{0,500}+%>"
    rf"|{OPENER}\d++{CLOSER}"
)
_PLAIN = rf"""(?:=\s*+{_VALUE}|[^<>{{}}@#"'{OPENER}])"""
TEMPLATED_TAG = re.compile(
    rf"<(?P<name>[A-Za-z][\w.-]*+)(?=\s|[{{{OPENER}]){_PLAIN}{{0,500}}+"
    rf"(?:(?:{_TEMPLATE}|(?<=\s)[@#]){_PLAIN}{{0,500}}+){{1,20}}+>"
)
"""A start tag with a template's or a framework's code where attributes should stand."""
_QUOTED_OR_COMPUTED = re.compile(
    rf"(?P<quoted>=\s*+{_VALUE})|(?P<value>=\s*+)?(?:{_TEMPLATE})|(?<=\s)[@#]"
)

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
NOT_PROSE = frozenset(
    {"a", "code", "kbd", "pre", "samp", "tt", "var", "math", "textarea", "button", "option"}
    | {*HEADING_LEVELS, "summary"}
)
"""Elements in which no link may be put."""
EMBEDDING = {
    **dict.fromkeys(("img", "source"), ("src", "srcset")),
    **dict.fromkeys(("audio", "track", "embed", "iframe"), ("src",)),
    **{"video": ("src", "poster"), "object": ("data",)},
}
"""The elements that show other files, and the attributes that name those."""
_LONGEST_LIST = 4000
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,++|[^,]*+)")


class Tag(NamedTuple):
    name: str
    """In lower case; empty for a comment or a declaration."""
    closes: bool
    is_empty: bool
    attributes: dict[str, str]


def embedded_urls(name: str, attribute: Callable[[str], str | None]) -> Iterator[str]:
    for key in EMBEDDING.get(name, ()):
        if value := (attribute(key) or "").strip():
            is_list = key == "srcset" and "{" not in value
            yield from _CANDIDATE.findall(value[:_LONGEST_LIST]) if is_list else [value]


def without_templates(tag: re.Match[str]) -> str:
    """A match of `TEMPLATED_TAG` as plain HTML."""
    return _QUOTED_OR_COMPUTED.sub(
        lambda part: part["quoted"] or (f'="{COMPUTED}" ' if part["value"] else " "), tag[0]
    )


def parse_tag(match: re.Match[str]) -> Tag:
    rest = match["rest"] or ""
    name = (match["name"] or "").lower()
    return Tag(name, bool(match["closes"]), rest.endswith("/"), attributes_in(rest))


def attributes_in(text: str) -> dict[str, str]:
    return {
        name.lower(): html.unescape(value[1:-1] if value[:1] in ("'", '"') else value)
        for name, value in reversed(_ATTRIBUTE.findall(text))
    }
