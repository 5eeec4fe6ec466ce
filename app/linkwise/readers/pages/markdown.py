"""Markdown, with front matter and Obsidian's wikilinks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from linkwise.readers.pages.front_matter import split_front_matter
from linkwise.readers.pages.html import WIKILINK_ATTRIBUTE, extract, parse_html
from linkwise.readers.pages.page import Page, Reference

_WIKILINK = re.compile(r"(!?)\[\[([^\[\]\n]{1,1000})\]\]")
_IMAGE_SIZE = re.compile(r"\d+(x\d+)?")
_PHRASING_TAG = re.compile(
    r"<!--|</?(a|abbr|b|br|cite|code|del|div|em|font|i|img|ins|kbd|li|mark|ol|p|q|s|small|span"
    r"|strong|sub|sup|u|ul|var)[\s/>]",
    re.IGNORECASE,
)


def read_markdown(source: str) -> Page:
    """The title is the front matter's, else a first-level heading that opens the page."""
    metadata, body = split_front_matter(source)
    root = parse_html("<body>" + _PARSER.render(body)).select_one("body")
    assert root is not None
    text, references = extract(root, drop_furniture=False)
    references += _wikilinks_in(metadata)
    key = next((key for key in metadata if key.lower() == "title"), None)
    title = " ".join(str(metadata.pop(key)).split()) if key else ""
    if not title and (heading := root.select_one("h1")):
        line = extract(heading, drop_furniture=False)[0]
        title = line if text.startswith(line) else ""
    return Page(title, text, references, metadata)


def read_note_aliases(source: str) -> list[str]:
    """The other names that a note's front matter gives it."""
    if "alias" not in source:
        return []
    metadata, _ = split_front_matter(source)
    names = metadata.get("aliases") or metadata.get("alias") or []
    return [str(name) for name in (names if isinstance(names, list) else str(names).split(","))]


def _wikilinks_in(value: Any) -> Iterator[Reference]:
    if isinstance(value, str):
        yield from map(_parse_wikilink, _WIKILINK.finditer(value))
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _wikilinks_in(item)


def _parse_wikilink(match: re.Match[str]) -> Reference:
    target, _, label = match[2].partition("|")
    note, _, heading = target.removesuffix("\\").partition("#")
    if match[1] and (_IMAGE_SIZE.fullmatch(label) or (not label and "." in note)):
        label = ""  # an embedded picture shows no words
    elif not label.strip():
        label = note.rpartition("/")[2] or heading
    return Reference(note.strip(), label.strip(), is_wikilink=True)


def _wikilink_rule(state: StateInline, silent: bool) -> bool:
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    if match is None or state.src.startswith("(", match.end()):  # [[1]](url) is a plain link
        return False
    if not silent:
        target, label, _ = _parse_wikilink(match)
        link = f'<a {WIKILINK_ATTRIBUTE} href="{escape(target)}">{escape(label)}</a>'
        state.push("html_inline", "", 0).content = link
    state.pos = match.end()
    return True


def _reference_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A footnote such as `[^1]: [[Note]]` is text, though it looks like a link definition."""
    is_footnote = state.src.startswith("[^", state.bMarks[start] + state.tShift[start])
    return not is_footnote and reference(state, start, end, silent)


def _render_inline_html(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """`List<String>` and `the <title> tag` are words; as tags they would hide what follows."""
    content = tokens[index].content
    return content if _PHRASING_TAG.match(content) else escape(content)


_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_PARSER.inline.ruler.before("link", "wikilink", _wikilink_rule)
_PARSER.block.ruler.at("reference", _reference_rule)
_PARSER.add_render_rule("html_inline", _render_inline_html)
