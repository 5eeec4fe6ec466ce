"""The main content of an HTML page, as text, sections and links."""

import re

from turbohtml import Document, Element

from linkwise.readers.pages.front_matter import take_front_matter
from linkwise.readers.pages.html.confluence_export import exported_content, exported_facts
from linkwise.readers.pages.html.parsing import parse
from linkwise.readers.pages.html.walking import TreeWalk
from linkwise.readers.pages.page import Page, Reference
from linkwise.readers.pages.rewriting import Rewritten
from linkwise.readers.pages.source_map import SourceMap
from linkwise.readers.pages.tags import EMBEDDING, embedded_urls

_MAIN = ("main:not([hidden])", "[role=main]", "article", "#main-content", "#content", "#main")
_METADATA = ("description", "keywords", "author")
_REFRESH = re.compile(r"\s*(\d{1,4})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(\S.*)", re.I | re.DOTALL)
_TAG_OR_TEMPLATE = re.compile(
    r"(?P<tag><[A-Za-z][^<>]*+>)|\{%-?\s*+comment\b.*?(?:endcomment\s*+-?%\}|\Z)"
    r"|\{%[^%{]*+%\}|\{\{[^{}]*+\}\}",
    re.DOTALL,
)
_REDIRECT_SECONDS = 15
_REDIRECT_CHARACTERS = 500


def read_html(source: str) -> Page:
    return _read(Rewritten(source), with_positions=False)[0]


def map_html(source: str) -> SourceMap:
    """Reads the page with positions."""
    rewritten = Rewritten(source)
    page, walk = _read(rewritten, with_positions=True)
    return SourceMap(source, rewritten, page, walk.writer)


def read_element(content: Element, title: str) -> Page:
    """One element as a page, for a reader that knows where the content and the title are."""
    return TreeWalk(content).writer.page(title, {})


def words_in(node: Element | None) -> str:
    if node is None:
        return ""
    return " ".join(node.text.split()) if node.tag == "title" else TreeWalk(node).words()


def _read(source: Rewritten, *, with_positions: bool) -> tuple[Page, TreeWalk]:
    length = len(source.text)
    stated_title, stated = take_front_matter(source)
    if len(source.text) < length:  # a generator's source, and so a template
        source.replace(_TAG_OR_TEMPLATE, lambda match: None if match["tag"] else "")
    tree = parse(source, with_positions=with_positions)
    main = _find_main(tree)
    metadata = {
        name: content
        for name in _METADATA
        if (meta := tree.select_one(f"meta[name={name} i]"))
        and (content := (meta.attr("content") or "").strip())
    }
    # <title> often adds the site's name, but outside marked content so may the first heading.
    title, heading = words_in(tree.select_one("head title")), words_in(main.select_one("h1"))
    if heading and (not title or title.startswith(heading) or main.tag != "body"):
        title = heading
    if "wiki-content" in (main.attr("class") or ""):
        title, facts = exported_facts(tree)
        metadata |= facts
    walk = TreeWalk(main, source.text if with_positions else None)
    for node in tree.select("[id], a[name]"):
        walk.writer.ids.update(filter(None, (node.attr("id"), node.attr("name"))))
    for node in main.select(", ".join(EMBEDDING)):
        tag = node.source_location.start_tag if with_positions and node.source_location else None
        for url in embedded_urls(node.tag, node.attr):
            span = (tag.start_offset, tag.end_offset) if tag else None
            walk.writer.extras.append((Reference(url, "", is_embed=True), span))
    page = walk.writer.page(stated_title or title, metadata | stated)
    if base := tree.select_one("base[href]"):
        page.base = base.attr("href") or ""
    if len(page.text) <= _REDIRECT_CHARACTERS:
        page.redirect = _redirect(tree)
    return page, walk


def _redirect(tree: Document) -> str:
    """A page that reloads after minutes is a dashboard."""
    for meta in tree.select("meta[http-equiv=refresh i]"):
        match = _REFRESH.match(meta.attr("content") or "")
        if match and int(match[1]) <= _REDIRECT_SECONDS:
            return match[2].strip().strip("'\"")
    return ""


def _find_main(tree: Document) -> Element:
    if (content := exported_content(tree)) is not None:
        return content
    body = tree.select_one("body") or Element("body")  # a frameset has none
    for selector in _MAIN:
        found = tree.select(selector)
        if len(found) == 1 and found[0].text.strip() and _is_whole_content(found[0], body):
            return _without_side_columns(found[0])
    return body


def _is_whole_content(node: Element, body: Element) -> bool:
    """An id or an <article> is only a hint: it may be a teaser, or a section named "Content"."""
    if node.tag == "main" or node.attr("role") == "main" or node.select_one("h1"):
        return True
    return _is_most_of(node, body)


def _without_side_columns(main: Element) -> Element:
    """Themes put their toolbars and "On this page" in <main> too, beside the page's <article>."""
    articles, heading = main.select("article"), main.select_one("h1")
    if len(articles) == 1 and heading and heading.closest("article") == articles[0]:
        return articles[0] if _is_most_of(articles[0], main) else main
    return main


def _is_most_of(part: Element, whole: Element) -> bool:
    return 2 * len(words_in(part)) >= len(words_in(whole))
