"""The fragment that leads to a heading, wherever its generator puts the id."""

import re
from itertools import islice
from urllib.parse import unquote

from turbohtml import Element, Text

from linkwise.readers.pages.html.unseen import is_mark

_SECTION_CLASS = re.compile(r"sect|chapter|appendix|preface|refentry")
_NEARBY = 8


def heading_id(heading: Element, root: Element) -> str:
    """The fragment that leads to a heading. Empty if none does."""
    if own := heading.attr("id"):
        return own
    for link in heading.select("a[href^='#']"):
        if is_mark(link) and not link.closest("sup") and (href := link.attr("href") or "")[1:]:
            return unquote(href[1:])
    above = _starting_with(heading, root)
    sections = [node for node in above if _is_section(node)]
    # MediaWiki writes an escaped spelling first. A footnote's mark has an id for the way back.
    inside = heading.select(":is([id], a[name]):not(sup, sup *)")[::-1]
    return next(filter(None, map(_id, sections + inside + above)), "")


def _starting_with(heading: Element, root: Element) -> list[Element]:
    """The empty anchors just before it and the elements that it opens, the nearest first."""
    found, node = list[Element](), heading
    for _ in range(_NEARBY):
        for sibling in islice(node.previous_siblings, _NEARBY):
            if isinstance(sibling, Text | Element) and sibling.text.strip():
                return found + _trailing_anchor(sibling)
            if isinstance(sibling, Element) and sibling.tag in ("a", "span", "p"):
                found += [sibling, *sibling.select("a")]
        if not isinstance(node.parent, Element) or node.parent == root:
            break
        node = node.parent
        found.append(node)
    return found


def _trailing_anchor(node: Text | Element) -> list[Element]:
    """A paragraph without an end tag takes in the anchor that is written after it."""
    for child in islice(reversed(node.children), _NEARBY):
        if isinstance(child, Element) and child.tag == "a" and not child.text.strip():
            return [child]
        if child.text.strip():
            break
    return []


def _is_section(node: Element) -> bool:
    return node.tag == "section" or bool(_SECTION_CLASS.search(node.attr("class") or ""))


def _id(node: Element) -> str:
    return node.attr("id") or (node.tag == "a" and node.attr("name")) or ""
