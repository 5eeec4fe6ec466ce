"""Marks within a line that a reader never sees: attribute lists, comments and block ids."""

import re

from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.rewriting import Construct, Rewritten
from linkwise.readers.pages.tags import TEMPLATED_TAG, without_templates

_PAIR = r"""[\w:-]++=(?:"[^"\n]*+"|'[^'\n]*+'|[^\s{}]++)"""
_NAME = r"(?:#[^\s{}]++|\.[A-Za-z_][^\s{}]*+)"
_ITEMS = rf"(?:[ ,]*+(?:{_NAME}|{_PAIR}|data-[\w-]++))*+ *+"
# A list of pairs alone must follow a link or end a heading, or it could be TeX: \sum_{i=1}.
_ATTRIBUTES = re.compile(
    r"[\[\\{](?:(?<=\[)\]\{|(?<=\\)\{|(?<=\{)(?<![{$]\{))"
    rf"(?:::?[^{{}}\n]*+| *+{_NAME}{_ITEMS}"
    rf"|(?<=[)\]]\{{) *+{_PAIR}{_ITEMS}|(?<= \{{) *+(?=id=|class=|data-){_ITEMS})\}}"
)
_CLOSING_ATTRIBUTES = re.compile(rf"\\?\{{ *+{_NAME}{_ITEMS}\}}(?=[ \t#]*+$)", re.MULTILINE)
_ID = re.compile(r"""(?<![^\s{:])(?:#|id=["']?)([^\s{}"']+)""")
_VOID = ("br", "hr", "img", "input", "link", "meta", "source")
_COMMENT = re.compile(r"%%.*?%%", re.DOTALL)
_BLOCK_ID = re.compile(r"\^(?<!\S\^)[A-Za-z0-9-]++(?=[ \t]*+$)", re.MULTILINE)
_HIGHLIGHT = re.compile(r"(?<![\w=])==(?=[^\s=])([^\n=]{1,1000}+)(?<!\s)==(?![\w=])")
_FORMULA = re.compile(
    r"\$\$[^$]{1,5000}+\$\$|\$(?<![\\\w]\$)(?!\s)[^$\n]{1,500}+(?<!\s)\$(?!\d)"
    r"|\\[(\[](?:[^\\]|\\[^()\[\]]){1,2000}+\\[)\]]"
    r"|\\begin\{(?:[^\\]|\\(?!begin|end)){1,5000}+\\end\{",
    re.DOTALL,
)
_LIKE_A_LINK = re.compile(r"\][(\[]|\[\[")
_ADDRESS = re.compile(r"\]\(<?(?:[/#]|\.\.?/|[^\s()]*(?:\.[a-z]{2}|/\)|#))")


def formulas(source: Rewritten) -> None:
    """`$T[f](t)$` holds no link. A real one may stand between prices or escaped brackets."""

    def as_text(match: re.Match[str]) -> Construct | None:
        is_tex = "\n\n" not in match[0] and (
            match[0][0] == "$" or re.search(r"[\w}]\[|\\[a-z]|[=^]", match[0])
        )
        if is_tex and _LIKE_A_LINK.search(match[0]) and not _ADDRESS.search(match[0]):
            return Construct(match[0], text=" ".join(source.as_written(match[0]).split()))
        return None

    if ("$" in source.text or "\\" in source.text) and any(
        _LIKE_A_LINK.search(match[0]) for match in _FORMULA.finditer(source.text)
    ):
        source.replace(_FORMULA, as_text, parser.code)


def attribute_lists(source: Rewritten) -> None:
    """`{#id}`, `{: .note}` and `{target="_blank"}`."""
    if "{" in source.text:
        source.replace(_ATTRIBUTES, _attributes, parser.code)


def heading_attributes(source: Rewritten) -> None:
    """For a dialect in which braces are plain text, except at the end of a line."""
    if "{" in source.text:
        source.replace(_CLOSING_ATTRIBUTES, _attributes, parser.code)


def _attributes(match: re.Match[str]) -> Construct:
    named = _ID.search(match[0])
    return Construct(match[0], id=named[1].replace("\\", "") if named else "")


def computed_attributes(source: Rewritten) -> None:
    """CommonMark takes `<span {{ attrs }}>` and `<a @click="go">` for text."""
    if not TEMPLATED_TAG.search(source.text):
        return
    closed = set(re.findall(r"</([\w.-]++)", source.text))

    def plain(tag: re.Match[str]) -> str | None:
        is_element = tag["name"] in closed or tag["name"] in _VOID or tag[0].endswith("/>")
        return without_templates(tag) if is_element else None

    source.replace(TEMPLATED_TAG, plain, parser.code)


def note_marks(source: Rewritten) -> None:
    """Obsidian's `%%comments%%`, `^block-ids` and `==highlights==`."""
    if "%%" in source.text:
        source.replace(_COMMENT, lambda _: "", parser.code)
    if "^" in source.text:
        source.replace(_BLOCK_ID, lambda match: Construct(match[0], id=match[0]), parser.code)
    highlights(source)


def highlights(source: Rewritten) -> None:
    if "==" in source.text:
        source.replace(_HIGHLIGHT, lambda match: match[1], parser.code)
