"""The elements that are no part of what a reader reads."""

import re

from turbohtml import Element

from linkwise.caches import cached_by_text

HEADINGS = "h1, h2, h3, h4, h5, h6"

_NEVER_SHOWN = (
    "script, style, template, noscript, noembed, noframes, iframe, object, video, audio, canvas,"
    "svg, select, datalist, textarea, title, dialog:not([open]),"
    f"button:not(:is({HEADINGS}) > *),"  # an accordion's question is a button in a heading
    "[hidden]:not([hidden=until-found], [role=tabpanel]),"
    ":is(span, i, a)[aria-hidden=true], .sr-only, .visually-hidden, .screen-reader-text"
)
_ANNOTATIONS = (
    "rt, rp, annotation, annotation-xml, [role=doc-noteref], [role=doc-backlink],"
    ".footnote-ref, .footnote-reference, .linenos, .lineno"
)
_NOT_DISPLAYED = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_FURNITURE = (
    "nav, footer, [role=navigation], [role=banner], [role=contentinfo], [role=search],"
    "[role=complementary], [rel=prev], [rel=next], a:has(> .viewcode-link)"
)
_FURNITURE_NAME = re.compile(
    r"((site|page|top|bottom|main|global|side|left|right|md|bd|td)[-_]?)?"
    r"(nav(bar|igation|header|footer|links)?|menu(bar)?|sidebar|breadcrumbs?|footer|pagination)"
    r"|(site|global)[-_]?header|masthead|headerlink|hash-link|skip-link|mw-editsection"
    r"|sphinxsidebar|prev-next-area|md-source-file|md-content__button|theme-edit-this-page"
    r"|theme-doc-toc-(mobile|desktop)|td-page-meta",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]")
_NOTE_NUMBER = re.compile(r"\W*\d+\W*")


def unseen_under(root: Element) -> set[Element]:
    found = set(root.select(f"{_NEVER_SHOWN}, {_ANNOTATIONS}, {_FURNITURE}"))
    styled = root.select("[style]:not([role=tabpanel])")
    found.update(node for node in styled if _NOT_DISPLAYED.search(node.attr("style") or ""))
    found.update(filter(is_mark, root.select("a[href^='#']")))
    found.update(node for node in root.select("[class], [id]") if _is_named_furniture(node, root))
    if root.tag == "body":
        found.update(root.select("header, aside:not(.footnote, .footnote-list)"))
    return found


def is_mark(link: Element) -> bool:
    """Whether a link within the page is a permalink's ¶ or a footnote's number."""
    text = link.text
    if not _WORD.search(text):
        return link.select_one("code") is None
    is_raised = isinstance(link.parent, Element) and link.parent.tag == "sup"
    return bool(_NOTE_NUMBER.fullmatch(text) and (is_raised or link.select_one("sup")))


def _is_named_furniture(node: Element, root: Element) -> bool:
    tag, names = node.tag, node.attr("class") or ""
    # Generators make the ids of sections and headings from their titles, such as "Navigation".
    if tag in ("div", "ul", "table", "td") and "section" not in names.split():
        names += " " + (node.attr("id") or "")
    if root.tag != "body":
        return _names_furniture(names)
    if tag == "div" and "header" in names.split():
        return True
    # A wrapper may be named for the menu beside the content, which it holds too.
    return _names_furniture(names) and node.select_one("h1 ~ p") is None


@cached_by_text(512 * 1024)
def _names_furniture(names: str) -> bool:
    return any(map(_FURNITURE_NAME.fullmatch, names.split()))
