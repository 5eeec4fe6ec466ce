"""How far the folder alone can show that a link is broken."""

import posixpath
import re
from enum import IntEnum
from functools import cached_property

from linkwise.folders.checking.pages import NO_PATH, Link, Pages
from linkwise.readers.formats import HTML, SOURCES, UNREAD
from linkwise.readers.sites import paths
from linkwise.readers.sites.resolution import Leads

_FEWEST_FOR_A_HABIT = 10


class Certainty(IntEnum):
    UNKNOWN = 0
    """Only a build can tell, so it is only counted."""
    DOUBTFUL = 1
    """A theme, a plugin or the host might make it work. A plain repair tells that none does."""
    SUSPECT = 2
    """The same, but so like the site's own addresses that any likely repair tells."""
    LIKELY = 3
    """It fails as the site is usually served. Only git's record makes its repair certain."""
    SURE = 4
    """It fails however the site is served."""


class Certainties:
    def __init__(self, pages: Pages) -> None:
        self._pages, self._folder, self._site = pages, pages.folder, pages.folder.site

    def of_page(self, page: str) -> Certainty:
        """The most that can be said of a link, where its file is also shown from another place."""
        is_twin = self._folder.files.get(page) in self._folder.symbolic and not self.is_built(page)
        return (
            Certainty.UNKNOWN if is_twin or self._site.project.is_included(page) else Certainty.SURE
        )

    def of_lack(self, link: Link, id: str) -> Certainty:
        """For a link that reaches nothing. `id` is the file that it asks for."""
        reference, url, site = link.reference, self._pages.url(link), self._site
        is_name = reference.is_wikilink or bool(reference.role)
        is_rooted = url.startswith("/") or bool(paths.EXTERNAL.match(url))
        may_come = site.may_make if is_name or paths.suffix(url) in SOURCES else site.may_serve
        if may_come(id) or self._has_other_source(id, url):
            return Certainty.UNKNOWN
        if self._folder.unknown_rules(link.page):
            is_path = paths.suffix(url) in SOURCES and not is_rooted
            is_gone = is_path and not self._folder.listing.ending_in(posixpath.basename(url))
            return Certainty.LIKELY if is_gone or reference.role else Certainty.UNKNOWN
        if self._leaves_site(link, id) or (NO_PATH.search(url) and not is_name):
            return Certainty.DOUBTFUL
        if is_name:
            return Certainty.DOUBTFUL if paths.EXTERNAL.match(url) else Certainty.SURE
        if is_rooted:
            return self._from_root(link, url)
        if site.has_myst and site.has_other_labels and not re.search("[/.]", url):
            return Certainty.DOUBTFUL  # it may be a label
        if self.is_built(link.page) or site.wikilinks or site.is_export:
            return Certainty.SURE
        # With no generator known, only a plain path means the same on every host.
        is_url = paths.suffix(url) in ("", *HTML) and paths.suffix(link.page) not in HTML
        as_folder = paths.join(paths.stem(link.page) + "/", url)
        return (
            Certainty.LIKELY if is_url or self._folder.built.is_file(as_folder) else Certainty.SURE
        )

    def of_near_miss(self, link: Link) -> Certainty:
        """For a link that plainly means a page, but is not that page's address."""
        if self._folder.unknown_rules(link.page):
            return Certainty.UNKNOWN
        served, url = self._pages.served(link), self._pages.url(link)
        is_only_ending = served is not None and self._folder.listing.served_at(served)
        if self.is_built(link.page) and (is_only_ending or paths.EXTERNAL.match(url)):
            return Certainty.LIKELY
        return Certainty.SURE

    def is_built(self, id: str) -> bool:
        """Unlike a README beside the site, which is read on the repository's host."""
        is_ours = id in self._folder.listing.urls or id in self._pages.menus
        return self._site.has_own_urls and is_ours

    def _from_root(self, link: Link, url: str) -> Certainty:
        """The host may serve other things beside the site."""
        served, site = self._pages.served(link), self._site
        has_host = bool(paths.EXTERNAL.match(url))
        if paths.suffix(url) in SOURCES and not has_host:
            return Certainty.SURE if self.is_built(link.page) else Certainty.LIKELY
        if served is None:
            return Certainty.DOUBTFUL
        top, _, rest = served.partition("/")
        if top in self._top_folders:
            return Certainty.SURE if site.has_own_urls else Certainty.LIKELY
        is_below_prefix = rest.strip("/") and self._folder.listing.served_at(rest)  # as /latest/
        is_whole_site = site.owns_its_root or "://" in site.base_url or link.reference.is_embed
        if site.has_own_urls and is_whole_site and not (has_host or is_below_prefix):
            return Certainty.LIKELY
        is_flat = self._is_flat and not rest
        return Certainty.SUSPECT if is_flat else Certainty.DOUBTFUL

    def _leaves_site(self, link: Link, id: str) -> bool:
        """For a book that is published beside this one, perhaps."""
        site = self._site
        is_inside = any(tree.path(posixpath.normpath(id)) for tree in (site.content, *site.trees))
        is_inside = is_inside and not paths.is_outside(id)
        if not self.is_built(link.page) or is_inside or link.reference.is_embed:
            return False
        return link.found.leads is Leads.AWAY or not site.project.names_in(posixpath.dirname(id))

    def _has_other_source(self, id: str, url: str) -> bool:
        """Whether a page that is not read, for its format or its place, would be served there."""
        if paths.suffix(url) not in ("", *HTML):
            return False
        stem = paths.stem(id).removesuffix("/index")
        ends = (*UNREAD, *SOURCES)
        files = (f"{stem}{index}{end}" for index in ("", "/index", "/_index") for end in ends)
        return any(id not in self._folder.files and self._folder.built.is_file(id) for id in files)

    @cached_property
    def _is_flat(self) -> bool:
        urls = self._folder.listing.urls.values()
        return sum("/" not in url.rstrip("/") for url in urls) >= _FEWEST_FOR_A_HABIT

    @cached_property
    def _top_folders(self) -> set[str]:
        site, urls = self._site, self._folder.listing.urls.values()
        places = [*site.static, *[site.content] * (site.copies_content and site.has_own_urls)]
        copied = (f.name for place in places for f in place.folder.glob("*") if f.is_dir())
        return {*copied, *(url.partition("/")[0] for url in urls if "/" in url.rstrip("/"))}
