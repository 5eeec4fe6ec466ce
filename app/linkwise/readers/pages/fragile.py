"""What is plain text to the parser, though a site makes something of it that a link would break."""

import re
from collections.abc import Iterator

from linkwise.readers.pages.rewriting import Span

# Each branch of these patterns starts with a literal, which `re` finds many times faster.
_IN_TEXT = re.compile(
    r"://[^\s<>]+|w(?<!\ww)ww\.[^\s<>]+|@\w[\w./-]*|#(?<!\S#)\w[\w/-]*"
    r"|\$\$[^$]{1,5000}+\$\$|\$(?!\s)[^$\n]{1,500}+(?<!\s)\$(?!\d)"
    r"|\{\{[^{}]{1,1000}+\}\}|\{%[^{}]{1,1000}+\}|\[[^\[\]]{1,1000}+\]|\+\+\S{1,100}?\+\+"
    # A bracket would be escaped after `\`, open a picture after `!`, and be a label after `]`.
    r"|\\(?=\S)|!(?=\S)|\](?=\S)"
)
_SCHEME_OR_MAILBOX = re.compile(r"[\w.+-]*")
_LONGEST_MAILBOX = 64
_OPEN_FRONT_MATTER = re.compile(r"---[ \t]*+\n[\w-]++:(?!.*\n---)", re.DOTALL)
_EMOJI = re.compile(r":[\w+-]{1,60}+(?=:)")
# The edges of formulas, and of shortcodes and components whose body need not be read as Markdown.
_EDGE = re.compile(
    r"\\(?:[(\[]|(?P<bracket>[)\]]))|\\(?:begin|(?P<end>end))\{(?P<tex>[\w*]++)"
    r"|\{\{<\s*+(?P<slash>/?)\s*+(?P<shortcode>[\w/-]++)"
    r"|<(?P<closes>/?)(?=\w{0,30}(?:Code|Button|Link|Badge|Tree|Mermaid|Kbd))(?P<tag>[A-Z]\w*+)"
)


def fragile_in_text(text: str) -> Iterator[Span]:
    """Addresses, tags, formulas, templates' tags, labels and keys."""
    for match in _IN_TEXT.finditer(text):
        start, end = match.span()
        if text[start] in ":@":
            before = _SCHEME_OR_MAILBOX.match(text[max(start - _LONGEST_MAILBOX, 0) : start][::-1])
            start -= before.end() if before else 0
        is_open = text[end - 1] in "\\!]" and text[end : end + 1].strip()
        yield start, end + bool(is_open)


def fragile_in_source(source: str) -> Iterator[Span]:
    """The fragile spans that the source has, and the text no longer shows."""
    if _OPEN_FRONT_MATTER.match(source):
        yield 0, len(source)
    yield from (match.span() for match in _EMOJI.finditer(source))
    opened: dict[str, int] = {}
    for edge in _EDGE.finditer(source):
        name = edge["tex"] or edge["shortcode"] or edge["tag"] or "formula"
        if not any(edge.group("bracket", "end", "slash", "closes")):
            opened[name] = edge.start()
        elif name in opened:
            yield opened.pop(name), edge.end()
