"""Where a link's address is written, and what to write there instead."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from linkwise.folders.checking.faults import Fault, Lack
from linkwise.folders.checking.pages import Link, Pages
from linkwise.folders.checking.repairs import Repair
from linkwise.folders.linking.written import address_at
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.addresses import address, quoted

_OTHER_WAYS = re.compile(r"\]:|href=|src=|\{[{%]|\]\(<")
_PLAIN_HEADING = re.compile(r"[^#|\[\]^]+")


class Written(NamedTuple):
    """An address as it stands in the source, and what a repair would put there."""

    start: int
    text: str
    replacement: str | None
    is_in_place: bool = True
    """False if the address is not in this file, as when it was included."""


def locate(pages: Pages, fault: Fault, repair: Repair | None) -> Written:
    link = fault.link
    source, old = pages.source(link.page), link.reference.target
    new = _new_address(pages, fault, repair) if repair and repair.target else None
    if (start := _plainly_at(pages, link)) is not None:
        return Written(start, old, new)
    span = pages.span(link)
    if link.page in pages.menus and span:
        written = source[slice(*span)]
        root = old.removesuffix(written.lstrip("/"))  # what the generator puts before it
        own = new and written[: written.startswith("/")] + new.removeprefix(root)
        return Written(span[0], written, own if (new or "").startswith(root) else None)
    for text, replacement in _forms(old, new):
        if (
            start := address_at(source, span or (0, len(source)), text, link.reference)
        ) is not None:
            return Written(start, text, replacement)
    return Written(span[0] if span else 0, old, new, is_in_place=False)


def _plainly_at(pages: Pages, link: Link) -> int | None:
    """Without a second reading of the page: if the address stands nowhere but in its links."""
    source, reference = pages.source(link.page), link.reference
    if link.page in pages.menus or pages.folder.site.project.inclusions or not reference.target:
        return None
    twins = [each for each in pages.links(link.page) if each.reference.target == reference.target]
    opener, closers = ("[[", ("]]", "|")) if reference.is_wikilink else ("](", (")",))
    starts, start = [], -1
    while (start := source.find(opener + reference.target, start + 1)) >= 0:
        if source.startswith(closers, start + 2 + len(reference.target)):
            starts.append(start + 2)
    # Pictures, and links in the front matter, are not listed in the order of the source.
    is_ordered = len(twins) == 1 or (
        all(each.reference._replace(text="") == reference._replace(text="") for each in twins)
        and source.rfind("\n---") < min(starts, default=0)
    )
    # An example in code could stand in for a link that is written in some other way.
    is_only = len(starts) == len(twins) and (
        source.count(reference.target) == len(starts) or not _OTHER_WAYS.search(source)
    )
    return starts[twins.index(link)] if is_only and is_ordered else None


def _new_address(pages: Pages, fault: Fault, repair: Repair) -> str | None:
    link, reference = fault.link, fault.link.reference
    if fault.lacks is Lack.LABEL:
        return repair.fragment
    path, _, fragment = reference.target.partition("#")
    if repair.fragment is not None:
        fragment = _new_fragment(pages, reference, repair.fragment, repair.heading)
    if fault.lacks is not Lack.FRAGMENT or repair.target != fault.id:
        query = "" if reference.is_wikilink else "".join(path.partition("?")[1:])
        is_here = repair.target == link.page and fragment and not reference.role
        like = reference if path else _usual_link(link)
        base = pages.base(link.page)
        found = "" if is_here else address(pages.folder, link.page, repair.target, like, base=base)
        if found is None:
            return None
        path = found + query
    return f"{path}#{fragment}" if fragment else path


def _new_fragment(pages: Pages, reference: Reference, id: str, title: str) -> str:
    """A notes app names a heading by its words."""
    old = reference.target.partition("#")[2]
    if not reference.is_wikilink:
        return quoted(title if " " in unquote(old) and title else id)
    own = paths.RANGE.sub("", old)
    by_id = pages.folder.wikilink_order.is_text_first or ("-" in own and " " not in own)
    return (title if not by_id and _PLAIN_HEADING.fullmatch(title) else id) + old[len(own) :]


def _usual_link(link: Link) -> Reference:
    """For a link within its page, which now has to leave it."""
    return link.reference._replace(target="page" if link.reference.is_wikilink else link.page)


def _forms(old: str, new: str | None) -> Iterator[tuple[str, str | None]]:
    yield old, new
    yield html.escape(old, quote=False), new and html.escape(new, quote=False)
    yield re.sub(r"([()_])", r"\\\1", old), new
    if old.startswith("/") and old[1:]:  # a filter may have put it at the root
        yield old[1:], new[1:] if new and new.startswith("/") else None
    # A template's tag may hold the path, with the fragment after it.
    (path, _, fragment), (new_path, _, new_fragment) = (
        old.partition("#"),
        (new or "").partition("#"),
    )
    if new and path == new_path:
        yield f"#{fragment}", f"#{new_fragment}"
    if path:
        yield path, new_path if new and fragment == new_fragment else None
