"""What the disk has for a link, where no generator's rules say how it is followed."""

import os
import posixpath
import unicodedata
from functools import cached_property

from linkwise.folders.checking.pages import Link, Pages
from linkwise.folders.git import repository_top
from linkwise.readers.sites import paths
from linkwise.readers.sites.resolution import Leads

_FEWEST_FOR_A_HABIT = 10


class Disk:
    def __init__(self, pages: Pages) -> None:
        self._pages, self._site, self._listing = pages, pages.folder.site, pages.folder.listing

    def asked_for(self, link: Link) -> str | None:
        """The path of a link that is right but for its case or its folder."""
        url, found = self._pages.relative_url(link), link.found
        if not url or found.leads is not Leads.TO_PAGE:
            return None
        path = paths.join(link.page, url)
        if path == found.id or self.exists(path, as_spelt=True):
            return None
        if paths.fold(path) == paths.fold(found.id):
            return path
        if self._site.has_own_urls or self._listing.near(link.page, url):
            return None
        return paths.missing_page(link.page, path, is_folder=url.endswith("/")) or path

    @cached_property
    def is_exact(self) -> bool:
        """Whether a link must spell out its path. A folder with no generator shows it by habit."""
        if self._site.wikilinks or self._site.is_export or self._site.has_own_urls:
            return self._site.has_own_urls
        exact = loose = 0
        for id in self._pages.published:
            for link in self._pages.links(id):
                if link.found.leads is Leads.TO_PAGE and link.found.id != id:
                    is_loose = link.reference.is_wikilink or self.asked_for(link) is not None
                    exact, loose = exact + (not is_loose), loose + is_loose
        return loose < max(_FEWEST_FOR_A_HABIT, 2 * exact)

    def is_in_project(self, path: str) -> bool:
        return repository_top((self._pages.root / path).resolve().parent) is not None

    def is_there(self, link: Link) -> bool:
        url, site = self._pages.url(link), self._site
        if link.found.id and self.exists(link.found.id):
            return True
        if not url:
            return False
        own = site.content.path(link.found.id)
        if link.found.leads is Leads.TO_FILE and own and site.generates(own):
            return True
        if link.reference.is_wikilink or not (url.startswith(".") or self.is_exact):
            ending = "/" + paths.fold(url).lstrip("./")
            if any(
                id.endswith(ending) for id in self._attachments.get(posixpath.basename(ending), ())
            ):
                return True
        served = self._pages.served(link)
        places = [] if paths.EXTERNAL.match(url) else [paths.join(link.page, url)]
        if served is not None:
            places += [place.id(served) for place in (site.content, *site.static)]
        if url.startswith("/") and not site.has_own_urls:  # from the top of the repository
            places += [f"{'../' * up}{url[1:]}" for up in range(1, 4)]
        ends = ("", ".html") if site.has_own_urls else ("",)
        return any(self.exists(place + end) for place in places for end in ends)

    def exists(self, path: str, *, as_spelt: bool = False) -> bool:
        if as_spelt and paths.fold(path) == paths.fold(self._listing.first([path]) or ""):
            return path in self._listing  # the disk may ignore case
        forms = {path, unicodedata.normalize("NFD", path)}
        return any(os.path.exists(self._pages.root / form) for form in forms)  # noqa: PTH110

    @cached_property
    def _attachments(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for id in map(paths.fold, self._pages.attachments):
            by_name.setdefault(posixpath.basename(id), []).append(f"/{id}")
        return by_name
