"""Files that a page pulls in, whole or in part."""

import re
from collections.abc import Callable

from linkwise.errors import InvalidInputError
from linkwise.readers.pages.rewriting import Rewritten

_DEEPEST = 10
_MAX_CHARACTERS = 16_000_000
_LINES = re.compile(r"(\d{0,9})(:?)(\d{0,9})")


def expand_includes(
    source: Rewritten, pattern: re.Pattern[str], read: Callable[[re.Match[str]], str]
) -> None:
    """Replace each match by what `read` gives, at the indent that the match starts with."""
    room = _MAX_CHARACTERS

    def expand(match: re.Match[str], depth: int = 1) -> str:
        nonlocal room
        text = read(match).rstrip("\n") if depth <= _DEEPEST else ""
        indent = match[0][: len(match[0]) - len(match[0].lstrip(" \t>"))]
        room -= len(text) + len(indent) * text.count("\n") + 1000
        if room < 0:
            raise InvalidInputError(f"its includes come to over {_MAX_CHARACTERS:,} characters")
        text = pattern.sub(lambda inner: expand(inner, depth + 1), text)
        return indent + text.replace("\n", "\n" + indent)

    source.replace(pattern, expand)


def marked_part(text: str, part: str, mark: re.Pattern[str]) -> str:
    """A part of a text: a range of lines such as `2:10`, or the lines between two named marks."""
    if part and (lines := _LINES.fullmatch(part)):
        first = int(lines[1] or 1)
        last = int(lines[3]) if lines[3] else None if lines[2] else first
        text = "\n".join(text.split("\n")[max(first - 1, 0) : last])
    elif part:
        edges = [match for match in mark.finditer(text) if match["name"] == part]
        end = edges[1].start() if len(edges) > 1 else None
        text = text[edges[0].end() : end] if edges else ""
    return mark.sub("", text)
