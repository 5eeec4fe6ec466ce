"""The main content of an HTML page, as text and links."""

import re

import turbohtml
from turbohtml import Document, Element, Node, Text

from linkwise.errors import InvalidInputError
from linkwise.readers.pages.page import Page, Reference

WIKILINK_ATTRIBUTE = "data-wikilink"

_MAX_TAGS = 500_000
_MAIN = ("main:not([hidden])", "[role=main]", "article", "#main-content", "#content", "#main")
_UNSEEN = frozenset(
    {"script", "style", "template", "noscript", "iframe", "svg", "button", "select", "title"}
)
_FURNITURE_NAME = re.compile(
    r"((site|page|top|bottom|main|global|side|left|right)[-_]?)?"
    r"(nav(bar|igation|header|footer|links)?|menu(bar)?|sidebar|breadcrumbs?|footer|pagination)"
    r"|(site|global)[-_]?header|masthead|headerlink|hash-link|skip-link|mw-editsection",
    re.IGNORECASE,
)
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "complementary"}
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dl"}
    | {"dt", "figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr"}
    | {"li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"}
)
_CELLS = frozenset({"td", "th"})
_METADATA = ("description", "keywords", "author")


def parse_html(source: str) -> Document:
    """As browsers do, turbohtml caps nesting and reopened tags, which keeps it linear."""
    if source.count("<") - source.count("</") > _MAX_TAGS:
        raise InvalidInputError(f"a page may have {_MAX_TAGS:,} HTML tags at most")
    return turbohtml.parse(source, positions=False, allow_declarative_shadow_roots=False)


def read_html(source: str) -> Page:
    tree = parse_html(source)
    main = _find_main(tree)
    if main is None:  # a frameset
        return Page(_line(tree.select_one("title")), "")
    text, references = extract(main, drop_furniture=True)
    metadata = {
        name: content
        for name in _METADATA
        if (meta := tree.select_one(f"meta[name={name} i]"))
        and (content := (meta.attr("content") or "").strip())
    }
    # <title> often adds the site's name, but outside marked content so may the first heading.
    title, heading = _line(tree.select_one("head title")), _line(main.select_one("h1"))
    if heading and (not title or title.startswith(heading) or main.tag != "body"):
        title = heading
    base = tree.select_one("base[href]")
    return Page(title, text, references, metadata, (base and base.attr("href")) or "")


def extract(root: Element, *, drop_furniture: bool) -> tuple[str, list[Reference]]:
    """What a reader sees under `root`, a line for each block, and the links in it."""
    parts: list[str] = []
    references = []
    # A stack, as pages can nest deeper than Python recurses. A number closes a link opened there.
    stack: list[tuple[Node, bool, int] | str] = [(root, False, -1)]
    while stack:
        entry = stack.pop()
        if isinstance(entry, str):
            parts.append(entry)
            continue
        node, preformatted, link_start = entry
        if isinstance(node, Text):
            parts.append(node.data if preformatted else node.data.replace("\n", " "))
        elif not isinstance(node, Element) or (tag := node.tag) in _UNSEEN:
            continue
        elif link_start >= 0:
            references.append(_reference(node, "".join(parts[link_start:])))
        else:
            if drop_furniture and node is not root and _is_furniture(node, root):
                continue
            if gap := "\n" if tag in _BLOCKS else " " if tag in _CELLS else "":
                parts.append(gap)
                stack.append(gap)
            elif tag == "a" and "href" in node.attrs:
                stack.append((node, preformatted, len(parts)))
            inside = preformatted or tag == "pre"
            stack.extend((child, inside, -1) for child in reversed(node.children))
    lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
    return "\n".join(filter(None, lines)), references


def _find_main(tree: Document) -> Element | None:
    body = tree.select_one("body")
    for selector in _MAIN:
        found = tree.select(selector)
        if len(found) == 1 and found[0].text.strip() and _is_whole_content(found[0], body):
            return found[0]
    return body


def _is_whole_content(node: Element, body: Element | None) -> bool:
    """An id or an <article> is only a hint: it may be a teaser, or a section named "Content"."""
    if node.tag == "main" or node.attr("role") == "main" or body is None:
        return True
    own, whole = (len(extract(part, drop_furniture=True)[0]) for part in (node, body))
    return node.select_one("h1") is not None or 2 * own >= whole


def _is_furniture(node: Element, root: Element) -> bool:
    tag, attributes = node.tag, node.attrs
    if tag in ("nav", "footer") or (tag in ("header", "aside") and root.tag == "body"):
        return True
    if not attributes:
        return False
    if node.attr("role") in _FURNITURE_ROLES or node.attr("rel") in ("prev", "next"):
        return True
    if "hidden" in attributes and attributes["hidden"] != "until-found":
        return True
    names = (node.attr("class") or "").split()
    # Generators make the ids of sections and headings from their titles, such as "Navigation".
    if tag in ("div", "ul", "table", "td") and "section" not in names:
        names.append(node.attr("id") or "")
    if root.tag == "body" and tag == "div" and "header" in names:
        return True
    # A wrapper may be named for the menu beside the content, which it holds too.
    return any(map(_FURNITURE_NAME.fullmatch, names)) and (
        root.tag != "body" or node.select_one("h1 ~ p") is None
    )


def _reference(link: Element, text: str) -> Reference:
    target = (link.attr("href") or "").strip()
    return Reference(target, " ".join(text.split()), WIKILINK_ATTRIBUTE in link.attrs)


def _line(node: Element | None) -> str:
    if node is None:
        return ""
    text = node.text if node.tag == "title" else extract(node, drop_furniture=True)[0]
    return " ".join(text.split())
