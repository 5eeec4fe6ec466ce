"""Whether a link would work in the built site. The resolver is kinder: it takes what was meant."""

import os
import posixpath
import re
import unicodedata
from functools import cache
from pathlib import Path

from linkwise.readers.formats import HTML, SOURCES
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.listing import REDIRECTS, PageList
from linkwise.readers.sites.resolver import TEMPLATE, Resolver
from linkwise.readers.sites.site import Site

_FOLDER = re.compile(r"(?:^|/)(?:\.{0,2}|index\.html)$")


class Built:
    def __init__(self, site: Site, pages: PageList, resolver: Resolver) -> None:
        self._site, self._pages, self._resolver = site, pages, resolver
        self._names = cache(_names_in)

    def works(self, page: str, reference: Reference, base: str = "") -> bool | None:
        """None where the site's rules do not tell. The fragment is not looked at."""
        site, url = self._site, paths.split(reference, str)[0]
        is_url = url and not (reference.role or reference.is_wikilink or TEMPLATE.search(url))
        if not is_url or not site.has_own_urls or site.unknown or base:
            return None
        if page in self._pages and not self.has_page(page):
            return None
        reference = reference._replace(is_raw=reference.is_raw or paths.suffix(page) in HTML)
        if paths.EXTERNAL.match(url):
            served = self._resolver.own_path(url)
            return None if served is None else self._serves(served, served)
        names_file = any(
            map(self._is_published, site.files_named(page, reference, url, self._pages))
        )
        if names_file and site.surely_finds_files:
            return True
        as_url = self._as_url(page, reference, url)
        return None if names_file and not as_url else as_url

    def _as_url(self, page: str, reference: Reference, url: str) -> bool | None:
        site = self._site
        if not (href := site.href(page, reference, url)):
            return None if href is None else False
        top, own = self._resolver.base_path, self._pages.urls.get(page, "")
        whole = posixpath.normpath(posixpath.join(posixpath.dirname(top + own), href))
        is_inside = f"{whole}/".startswith(top)
        if is_inside and self._serves(whole[len(top) :], href):
            return True
        if is_inside and (site.base_url or not paths.is_outside(paths.join(own, href))):
            return False
        # It leaves the site, for where anything may be served; but hardly the repository's files.
        is_meant = href == url and url[0] != "/" and self.is_file(paths.join(page, url))
        return False if is_meant else None

    def has_page(self, id: str) -> bool:
        pages = self._pages
        return id in pages.urls and (
            pages.left_out.get(id) in (None, REDIRECTS) or id in pages.hidden
        )

    def is_file(self, id: str) -> bool:
        """As it is spelt, though the disk may ignore case."""
        folder, name = posixpath.split(id)
        return self._names(self._site.root, folder).get(name, False)

    def _is_published(self, id: str) -> bool:
        is_source = paths.suffix(id) in SOURCES
        if id in self._pages.redirects or (is_source and id in self._pages):
            return id in self._pages.redirects or self.has_page(id)
        return self.is_file(id)

    def _serves(self, url: str, href: str) -> bool:
        """`url` lies below the base URL. `href` is as it was written, and shows how it ends."""
        site, pages = self._site, self._pages
        for each in filter(lambda each: each is not None, (url, site.fallback(url))):
            if (id := pages.served_at(each or "")) and self.has_page(id):
                if self._ends_alike(href, pages.urls[id]):
                    return True
            elif pages.is_alias(each or ""):
                return True
        if site.generates(url):
            return True
        spellings = (url, f"{url}.html", posixpath.join(url, "index.html"))
        files = (id for each in spellings for id in site.files_at(each, pages))
        return any(map(self.is_file, files))

    def _ends_alike(self, href: str, url: str) -> bool:
        """Hosts find `a.html` and `a/index.html` for `a`, but neither for the other."""
        asks_for_folder, is_folder = bool(_FOLDER.search(href)), bool(_FOLDER.search(url))
        if not asks_for_folder and paths.suffix(href) not in HTML:
            return self._site.adds_slashes or not is_folder
        is_bare = not is_folder and paths.suffix(url) not in HTML
        return asks_for_folder == (self._site.writes_folders if is_bare else is_folder)


def _names_in(root: Path, folder: str) -> dict[str, bool]:
    """Each with whether it is a file."""
    for form in dict.fromkeys((folder, unicodedata.normalize("NFD", folder))):
        try:
            with os.scandir(os.path.normpath(root / form)) as entries:
                return {unicodedata.normalize("NFC", e.name): e.is_file() for e in entries}
        except (OSError, ValueError):
            continue
    return {}
