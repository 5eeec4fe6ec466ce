"""Links by a label that has no definition, which a reader sees as words in brackets."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.page import UNDEFINED, Reference
from linkwise.readers.pages.rewriting import OPENER, Rewritten, Span

# Not an index, as in `a[i][j]`, nor one of a longer row.
_LINK = re.compile(
    r"(?<![^\W\u2e80-\ud7af_])(?<![\\\])])!?"
    r"\[(?P<text>[^\[\]]{1,500}+)\]\[(?P<label>[^\[\]^]{0,200}+)\](?![\[(])"
)
_DEFINITION = re.compile(r"(?<!\])\[([^\[\]]{1,200}+)\]:")
# Citations, sets of characters, options, and tags as in `[Core][UI] Faster start`.
_NO_LINK = re.compile(
    r"\[[\d\s,-]*+\]\[\W*\d*\]|\[\^?(?:\w-\w)++\W*\].*|\[\^.*|\[.\]\[.?\]|.*\]\[[-\s.:,<].*"
    r"|\[[A-Z]\S*\]\[[A-Z]\w*\]",
    re.DOTALL,
)


def undefined(source: Rewritten) -> Iterator[tuple[Reference, Span]]:
    defined = {_folded(label) for label in _DEFINITION.findall(source.text)}
    prose = None
    for match in _LINK.finditer(source.text):
        label = match["label"] or match["text"]
        if _folded(label) in defined or OPENER in label or _NO_LINK.fullmatch(match[0]):
            continue
        prose = parser.prose(source.text) if prose is None else prose
        at = bisect_right(prose, (match.end("text"), len(source.text)))
        if at and match.end("text") < prose[at - 1][1]:
            yield Reference(label, "", role=UNDEFINED), match.span()


def _folded(label: str) -> str:
    return " ".join(label.replace(">", " ").casefold().split())
