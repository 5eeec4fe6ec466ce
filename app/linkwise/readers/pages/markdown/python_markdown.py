"""Where Python-Markdown, which MkDocs uses, differs from CommonMark."""

import re
from collections.abc import Iterator

from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.rewriting import Construct, Rewritten

_TIGHT_HEADING = re.compile(r"(?<=\n)#{1,6}+(?=[^\s!])|\A#{1,6}+(?=[^\s!])")
_SPACED_URL = re.compile(r"""\]\((?=[^\s()<>"']++ ++[^\s()"'])[^\n()<>"']{1,500}+\)""")
_DEFINITION = re.compile(
    r"(?<=[^\n])\n(?= {0,3}\[[^\]\n^]{1,200}+\]: *+\S++(?: ++[\"'(].*+)? *+$)", re.M
)
_LABEL = re.compile(r"^ {0,3}\[([^\]\n^]{1,200}+)\]: *+\S++(?: ++[\"'(].*+)? *+$", re.MULTILINE)
_ROW_WITH_CODE = re.compile(r"^[ \t]*+\|[^\n`]*+`[^\n]*+", re.MULTILINE)
_CODE = re.compile(r"(?<!`)(`++)[^`]*+\1")
_INLINE_TAG = re.compile(r"^[ \t]*+(?=</?(?:a|b|br|em|i|img|small|span|strong|sub|sup)\b)", re.M)
_BLOCK_TAG = re.compile(r"<(/?)(div|table|details|section|figure|center|blockquote)\b([^<>]*+)>")
_EMPTY_LINES = re.compile(r"\n(?:[ \t]*+\n)++")
_EMOJI = re.compile(r"(?<![\w:])(?::(?:[a-z][\w+-]{0,60}+|[+-]1):){1,20}+(?![\w:])")


def as_commonmark(source: Rewritten) -> None:
    def row(match: re.Match[str]) -> str:
        return _CODE.sub(lambda code: re.sub(r"(?<!\\)\|", r"\\|", code[0]), match[0])

    source.replace(_SPACED_URL, lambda match: match[0].replace(" ", "%20"), parser.code)
    _drop_overridden_definitions(source)
    source.replace(_DEFINITION, lambda _: "\n\n", parser.fences)
    source.replace(
        _ROW_WITH_CODE, lambda m: new if (new := row(m)) != m[0] else None, parser.fences
    )
    if "<" in source.text:
        _join_raw_blocks(source)


def tight_headings(source: Rewritten) -> None:
    source.replace(_TIGHT_HEADING, lambda match: match[0] + " ", parser.fences)


def emoji(source: Rewritten) -> None:
    source.replace(_EMOJI, lambda match: Construct(match[0]), parser.code)


def _drop_overridden_definitions(source: Rewritten) -> None:
    """Of several with one label the last holds, where CommonMark takes the first."""
    found = list(_LABEL.finditer(source.text)) if "]:" in source.text else []
    if len({match[1].lower() for match in found}) < len(found):
        code = list(parser.fences(source.text))
        found = [match for match in found if not any(a <= match.start() < b for a, b in code)]
        last = {match[1].lower(): match for match in found}
        source.edit((*match.span(), "") for match in found if last[match[1].lower()] is not match)


def _join_raw_blocks(source: Rewritten) -> None:
    """A block element is raw up to its end tag, and an inline one never starts a raw block."""
    raw = list(_raw_blocks(source.text))
    source.edit(
        (*gap.span(), "\n") for span in raw for gap in _EMPTY_LINES.finditer(source.text, *span)
    )
    source.replace(_INLINE_TAG, lambda m: m[0] + source.stand_in(Construct("")), parser.code)


def _raw_blocks(text: str) -> Iterator[tuple[int, int]]:
    fences = iter(parser.backticks(text))
    fence, name, depth, start = next(fences, None), "", 0, 0
    for tag in _BLOCK_TAG.finditer(text):
        while fence and fence[1] <= tag.start():
            fence = next(fences, None)
        if fence and fence[0] <= tag.start():
            continue
        if depth and tag[2] == name:
            depth += -1 if tag[1] else 1
            if not depth and "```" not in text[start : tag.start()]:
                yield start, tag.start()
        elif not depth and not tag[1] and text[tag.start() - 1 : tag.start()] in ("", "\n"):
            name, depth, start = tag[2], int("markdown" not in tag[3]), tag.start()
