"""The main content of an HTML page, as text and links."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from linkwise.readers.pages.page import Page, Reference

WIKILINK_ATTRIBUTE = "data-wikilink"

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


def read_html(source: str) -> Page:
    tree = LexborHTMLParser(source)
    main = _find_main(tree)
    if main is None:  # a frameset
        return Page(_line(tree.css_first("title")), "")
    text, references = extract(main, drop_furniture=True)
    metadata = {
        name: content
        for name in _METADATA
        if (meta := tree.css_first(f"meta[name={name} i]"))
        and (content := meta.attrs.sget("content").strip())
    }
    # <title> often adds the site's name, but outside marked content so may the first heading.
    title, heading = _line(tree.css_first("head title")), _line(main.css_first("h1"))
    if heading and (not title or title.startswith(heading) or main.tag != "body"):
        title = heading
    base = tree.css_first("base[href]")
    return Page(title, text, references, metadata, base.attrs.sget("href") if base else "")


def extract(root: LexborNode, *, drop_furniture: bool) -> tuple[str, list[Reference]]:
    """What a reader sees under `root`, a line for each block, and the links in it."""
    parts: list[str] = []
    references = []
    # A stack, as pages can nest deeper than Python recurses. A number closes a link opened there.
    stack: list[tuple[LexborNode, bool, int] | str] = [(root, False, -1)]
    while stack:
        entry = stack.pop()
        if isinstance(entry, str):
            parts.append(entry)
            continue
        node, preformatted, link_start = entry
        tag = node.tag
        if link_start >= 0:
            references.append(_reference(node, "".join(parts[link_start:])))
        elif node.is_text_node:
            text = node.text_content or ""
            parts.append(text if preformatted else text.replace("\n", " "))
        elif node.is_element_node and tag not in _UNSEEN:
            if drop_furniture and node is not root and _is_furniture(node, root):
                continue
            if gap := "\n" if tag in _BLOCKS else " " if tag in _CELLS else "":
                parts.append(gap)
                stack.append(gap)
            elif tag == "a" and "href" in node.attrs:
                stack.append((node, preformatted, len(parts)))
            inside = preformatted or tag == "pre"
            children = list(node.iter(include_text=True))
            stack.extend((child, inside, -1) for child in reversed(children))
    lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
    return "\n".join(filter(None, lines)), references


def _find_main(tree: LexborHTMLParser) -> LexborNode | None:
    for selector in _MAIN:
        found = tree.css(selector)
        if len(found) == 1 and found[0].text(strip=True) and _is_whole_content(found[0], tree):
            return found[0]
    return tree.body


def _is_whole_content(node: LexborNode, tree: LexborHTMLParser) -> bool:
    """An id or an <article> is only a hint: it may be a teaser, or a section named "Content"."""
    if node.tag == "main" or node.attrs.get("role") == "main" or tree.body is None:
        return True
    own, whole = (len(extract(part, drop_furniture=True)[0]) for part in (node, tree.body))
    return node.css_first("h1") is not None or 2 * own >= whole


def _is_furniture(node: LexborNode, root: LexborNode) -> bool:
    tag, attributes = node.tag, node.attributes
    if tag in ("nav", "footer") or (tag in ("header", "aside") and root.tag == "body"):
        return True
    if not attributes:
        return False
    if attributes.get("role") in _FURNITURE_ROLES or attributes.get("rel") in ("prev", "next"):
        return True
    if "hidden" in attributes and attributes["hidden"] != "until-found":
        return True
    names = (attributes.get("class") or "").split()
    # Generators make the ids of sections and headings from their titles, such as "Navigation".
    if tag in ("div", "ul", "table", "td") and "section" not in names:
        names.append(attributes.get("id") or "")
    if root.tag == "body" and tag == "div" and "header" in names:
        return True
    # A wrapper may be named for the menu beside the content, which it holds too.
    return any(map(_FURNITURE_NAME.fullmatch, names)) and (
        root.tag != "body" or node.css_first("h1 ~ p") is None
    )


def _reference(link: LexborNode, text: str) -> Reference:
    target = link.attrs.sget("href").strip()
    return Reference(target, " ".join(text.split()), WIKILINK_ATTRIBUTE in link.attrs)


def _line(node: LexborNode | None) -> str:
    if node is None:
        return ""
    text = node.text() if node.tag == "title" else extract(node, drop_furniture=True)[0]
    return " ".join(text.split())
