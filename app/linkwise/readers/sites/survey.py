"""A first look at every file, for what the links of other pages depend on."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from linkwise.errors import InvalidInputError
from linkwise.readers.formats import HTML, MARKDOWN
from linkwise.readers.pages.front_matter import mentions_key, split_front_matter, stated_aliases
from linkwise.readers.pages.html import read_html
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.listing import BUILD_OUTPUT, REDIRECTS, PageList
from linkwise.readers.sites.resolution import Leads
from linkwise.readers.sites.resolver import Resolver
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_REFRESH = re.compile(r"http-equiv\s*=\s*[\"']?refresh", re.IGNORECASE)
_LARGEST_REDIRECT = 64 * 1024


def survey(site: Site, files: Mapping[str, Path], read: Callable[[Path], str]) -> PageList:
    pages = PageList(files)
    keys = re.compile(rf"\b(?:{'|'.join(['alias(?:es)?', *site.keys])})[\"']?\s*[:=]", re.I)
    stated: dict[str, Metadata] = {}
    for id, path in files.items():
        metadata: Metadata = {}
        redirect, reason = "", BUILD_OUTPUT if site.is_output(id) else None
        if not reason:
            metadata, redirect, reason = _judge(site, id, path, keys, read)
        stated[id] = metadata
        if reason:
            pages.left_out[id] = reason
            pages.hidden.update([id] * site.hides(metadata))
        elif redirect:
            pages.left_out[id], pages.redirects[id] = REDIRECTS, redirect
    published = {id: metadata for id, metadata in stated.items() if id not in pages.left_out}
    pages.left_out |= site.displaced(published)
    for id, metadata in stated.items():
        if (url := site.url(id, metadata)) is not None:
            pages.serve(id, url)
        if metadata and id not in pages.left_out:
            for alias in (*stated_aliases(metadata), *site.former_urls(metadata)):
                _add_alias(pages, id, alias, url if site.has_own_urls else None)
    for id, link in site.redirects():
        if id not in pages:
            pages.redirects[id] = link
            if (url := site.url(id, {})) is not None and not pages.served_at(url):
                pages.serve(id, url)
    _alias_redirects(pages, Resolver(site, pages))
    return pages


def _judge(
    site: Site, id: str, path: Path, keys: re.Pattern[str], read: Callable[[Path], str]
) -> tuple[Metadata, str, str | None]:
    """A file's front matter, where it redirects to, and why it is left out."""
    metadata, redirect = Metadata(), ""
    with suppress(InvalidInputError, OSError):  # reported when the page's turn comes
        metadata, redirect = _look(site, path, keys, read)
    with suppress(InvalidInputError, OSError):  # as is this
        metadata = site.completed(id, metadata)
        return metadata, redirect, site.left_out(id, metadata)
    return metadata, redirect, None


def _look(
    site: Site, path: Path, keys: re.Pattern[str], read: Callable[[Path], str]
) -> tuple[Metadata, str]:
    is_html = path.suffix.lower() in HTML
    if not is_html and path.suffix.lower() not in MARKDOWN:
        return {}, ""
    with path.open("rb") as file:
        start = file.read(_LARGEST_REDIRECT).lower()
    # Few files need decoding twice. In UTF-16 no word can be seen.
    may_redirect = is_html and len(start) < _LARGEST_REDIRECT
    is_telling = (b"alias" in start and not is_html) or (may_redirect and b"refresh" in start)
    if not (site.keys or b"\0" in start or is_telling):
        return {}, ""
    source = read(path)
    metadata = split_front_matter(source)[0] if mentions_key(source, keys) else {}
    redirect = read_html(source).redirect if may_redirect and _REFRESH.search(source) else ""
    return metadata, redirect or site.redirect(metadata)


def _add_alias(pages: PageList, id: str, alias: str, url: str | None) -> None:
    if alias not in pages:
        pages.aliases[id].append(alias)
    pages.name(id, alias)
    if url is not None and not alias.startswith("/"):  # a former URL beside the page's own
        pages.name(id, paths.join(url.rstrip("/"), alias))


def _alias_redirects(pages: PageList, resolver: Resolver) -> None:
    for id, link in pages.redirects.items():
        found = resolver.resolve(id, Reference(link, ""))
        if found.leads in (Leads.TO_PAGE, Leads.BY_ALIAS) and not paths.is_outside(id):
            pages.aliases[found.id].append(id)
