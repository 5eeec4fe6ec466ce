"""Where a link's address is written in its page's source."""

import re

from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Span

# What stands before an address, the most telling first.
_IN_A_LINK = (r"\]\(\s*<?", r"(?i:href|to|src|poster|data)\s*=\s*[\"']?", r"(?<![\w./#-])")
_IN_A_WIKILINK = (r"\[\[\s*", r"\|\s*", r"(?<![\w.#-])")
_END = r"(?![\w/%#-]|\.\w)"
_DEFINITION = r"(?m)^[ \t>]*+(?:\[(?P<label>[^\]]++)\]|\.\. _(?P<name>[^:\n]++)):\s*+<?"
_LABEL = re.compile(r"\[([^\[\]]+)\](?:\[\])?$|^`?(.+?)`?_$", re.DOTALL)


def address_at(source: str, span: Span, text: str, reference: Reference) -> int | None:
    """Where `text` stands in the link at `span`, or in the definition of its label."""
    is_wikilink, own = reference.is_wikilink, source[span[0] : span[1]]
    pattern = f"(?P<address>{re.escape(text)}){_END}"
    label = None if is_wikilink or reference.role else _LABEL.search(own)
    if label and (start := _defined(source, label[1] or label[2], pattern)) is not None:
        return start
    for before in _IN_A_WIKILINK if is_wikilink else _IN_A_LINK:
        before = "" if text.startswith("#") and before.startswith("(?<!") else before
        after = r"(?=\s*(?:\\?\||\]\]))" if is_wikilink and not before.startswith("(?<!") else ""
        if matches := list(re.finditer(before + pattern + after, own)):
            return span[0] + matches[-1].start("address")
    if reference.role and own.endswith("]"):  # its definition holds a template's tag
        return _defined(source, "", r"[^\n]*?" + pattern)
    return None


def _defined(source: str, label: str, pattern: str) -> int | None:
    """The first definition of a label counts."""
    code = parser.fences(source)
    for match in re.finditer(_DEFINITION + pattern, source):
        is_code = any(start <= match.start() < end for start, end in code)
        if not is_code and (
            not label or _folded(match["label"] or match["name"]) == _folded(label)
        ):
            return match.start("address")
    return None


def _folded(label: str) -> str:
    return " ".join(label.replace("`", "").replace(">", " ").casefold().split())
