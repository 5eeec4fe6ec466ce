"""HTML's tags one by one, with their positions, which a parser that builds a tree forgets."""

import html
import re
from typing import NamedTuple

_VALUE = r"""(?:"[^"]*+"|'[^']*+')"""
TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<[!?][^<>]*+>"
    rf"""|<(?P<closes>/?)(?P<name>[A-Za-z][\w:.-]*+)(?P<rest>(?:=\s*+{_VALUE}|[^<>])*+)>""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"""([^\s="'/]++)(?:\s*+=\s*+\{{?({_VALUE}|[^\s]++))?""")

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
NOT_PROSE = frozenset(
    {"a", "code", "kbd", "pre", "samp", "tt", "var", "math", "textarea", "button", "option"}
    | {*HEADING_LEVELS, "summary"}
)
"""Elements in which no link may be put."""


class Tag(NamedTuple):
    name: str
    """In lower case; empty for a comment or a declaration."""
    closes: bool
    is_empty: bool
    attributes: dict[str, str]


def parse_tag(match: re.Match[str]) -> Tag:
    rest = match["rest"] or ""
    attributes = {
        name.lower(): html.unescape(value[1:-1] if value[:1] in ("'", '"') else value)
        for name, value in reversed(_ATTRIBUTE.findall(rest))
    }
    name = (match["name"] or "").lower()
    return Tag(name, bool(match["closes"]), rest.endswith("/"), attributes)
