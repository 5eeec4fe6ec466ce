"""The tokenizer reads on to the end of a page from each mark that is never closed."""

import re
from collections import defaultdict

from linkwise.errors import InvalidInputError

_MOST_REREAD = 20_000_000
_MARK = re.compile(
    r"(?=[<{}\[\]|])(?:<!--.*?(?:-->|(?P<comment>\Z))"
    r"|<(?P<raw>nowiki|pre|source|syntaxhighlight|math)\b[^<>]*+(?<!/)>.*?(?:</(?P=raw)|(?P<end>\Z))"
    r"|<[a-z][^<>]*+(?<=/)>|<(?:br|hr|wbr|li|dt|dd|td|th|tr)\b[^<>]*+>|\[\w++://[^\[\]]*+\]"
    r"|(?P<opens>\{\{|\[\[|\{\||<[a-z]\w*+|\[\w++://)|(?P<closes>\}\}|\]\]|\|\}(?!\})|</[a-z]\w*+))",
    re.DOTALL | re.IGNORECASE,
)
_OPENER = {"}}": "{{", "]]": "[[", "|}": "{|"}


def refuse_tangled(source: str) -> None:
    if _openers(source) * len(source) <= _MOST_REREAD:
        return
    unclosed: defaultdict[str, list[int]] = defaultdict(list)
    for mark in _MARK.finditer(source):
        if opens := mark["opens"]:
            unclosed[opens.lower()].append(len(source) - mark.start())
        elif closes := mark["closes"]:
            del unclosed[_OPENER.get(closes) or closes.lower().replace("/", "")][-1:]
        elif mark["comment"] is not None or mark["end"] is not None:
            unclosed[""] += [len(mark[0]) // 2] * _openers(mark[0])
    if sum(map(sum, unclosed.values())) > _MOST_REREAD:
        count = sum(map(len, unclosed.values()))
        raise InvalidInputError(f"{count:,} tags or brackets are never closed: close them")


def _openers(source: str) -> int:
    return sum(map(source.count, "<{["))
