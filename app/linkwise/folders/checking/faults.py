"""Which links would fail a reader. The importer is kinder: it takes what the author meant."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, cached_property
from typing import NamedTuple

from linkwise.folders.checking.pages import Link, Pages
from linkwise.folders.checking.standing import (
    FEWEST_FOR_A_HABIT,
    NO_PATH,
    SOURCES,
    Standing,
    Standings,
)
from linkwise.folders.checking.surroundings import Surroundings
from linkwise.folders.git import repository_top
from linkwise.readers.formats import HTML, UNREAD
from linkwise.readers.pages.page import UNDEFINED
from linkwise.readers.pages.rst.roles import LABEL, TERM
from linkwise.readers.sites import paths
from linkwise.readers.sites.resolution import Leads
from linkwise.readers.sites.resolver import TEMPLATE
from linkwise.readers.sites.site import OUTSIDE, UNLISTED, UNPUBLISHED

_NO_ID = re.compile(
    r"top$|[/!]|.*[={}$]|L\d+(?:-L?\d+)?$"
    r"|(?:user-content-)?fn(?:ref)?[-:\d]|footnote-|\*$",
    re.I,
)


class Lack(StrEnum):
    PAGE = "no such page"
    FILE = "no such file"
    FRAGMENT = "no such heading"
    LABEL = "no such label"
    DEFINITION = "no such definition"
    PUBLICATION = "not published"


class Fault(NamedTuple):
    link: Link
    lacks: Lack
    id: str
    """The file that it asks for."""
    standing: Standing = Standing.SURE
    meant: str = ""
    """The page that it plainly means, and would reach if names were matched loosely."""

    def at_most(self, standing: Standing) -> "Fault":
        return self._replace(standing=min(self.standing, standing))


class Judge:
    def __init__(self, pages: Pages) -> None:
        self._pages, self._site = pages, pages.folder.site
        self._listing, self._built = pages.folder.listing, pages.folder.built
        self._surroundings, self._standings = Surroundings(pages.folder), Standings(pages)
        self._fragments = cache(pages.fragments)
        self._adds_ids = cache(lambda id, name: self._site.adds_ids(id, pages.source(id), name))

    def faults(self, page: str) -> Iterator[Fault]:
        for fault in filter(None, map(self.fault, self._pages.links(page))):
            yield fault.at_most(self._standings.of_page(page))

    def is_unread(self, link: Link) -> bool:
        """Whether a link with no fault was taken on trust."""
        reference, folder = link.reference, self._pages.folder
        if link.found.leads is Leads.AWAY:
            return bool(TEMPLATE.search(reference.target)) and "://" not in reference.target
        if not folder.unknown_rules(link.page) or reference.is_wikilink or reference.is_embed:
            return False
        url = self._pages.url(link)
        return bool(url) and paths.suffix(url) not in SOURCES

    def fault(self, link: Link) -> Fault | None:
        found, reference = link.found, link.reference
        if reference.role == UNDEFINED:
            is_elsewhere = self._site.adds_labels or self._adds_ids(link.page, "")
            is_elsewhere = is_elsewhere or bool(self._pages.folder.unknown_rules(link.page))
            return Fault(
                link, Lack.DEFINITION, "", Standing.UNKNOWN if is_elsewhere else Standing.LIKELY
            )
        works = self._built.works(link.page, reference, self._pages.base(link.page))
        if works is False:
            return None if self._is_redirected(link) else self._unserved(link)
        if found.leads in (Leads.TO_PAGE, Leads.BY_ALIAS):
            return (None if works else self._inexact(link)) or self.lost_fragment(link, found.id)
        if works and not (found.leads is Leads.NOWHERE and self._is_moved(link)):
            return None
        if found.leads is Leads.AWAY:
            return self._foreign_label(link) or self._outside(link)
        if found.leads is Leads.TO_GENERATED:
            return self._unpublished(link) if reference.role else None
        if not works and self._is_there(link):
            return None
        return self._lacking(link, found.id) if found.id else Fault(link, Lack.LABEL, "")

    def lost_fragment(self, link: Link, id: str) -> Fault | None:
        fragment, site = link.found.fragment, self._site
        if not fragment or (link.reference.role and "#" not in link.reference.target):
            return None
        if not (page := self._pages.page(id)):
            return None
        ids = self._fragments(id)
        if (
            site.has_id(fragment, ids)
            or _NO_ID.match(fragment)
            or paths.suffix(id) == site.format(id) == ".txt"
        ):
            return None
        is_built = self._standings.is_built(id) and not link.reference.is_wikilink
        is_spelt = (is_built and site.knows_ids) or paths.suffix(id) in HTML
        if link.reference.is_wikilink or not is_spelt:  # each host has its own spelling
            titles = [page.title, *(section.title for section in page.sections)]
            case = str if is_built and site.heading_ids.slug("A") == "A" else str.casefold
            if _loose(case(fragment)) in (
                _loose(case(each)) for each in (*titles, *(() if is_built else ids))
            ):
                return Fault(link, Lack.FRAGMENT, id, Standing.UNKNOWN) if is_built else None
        if fragment in self._surroundings.ids:
            return None
        is_all_layout = bool(site.templates and page.metadata and not page.text)
        if is_all_layout or self._adds_ids(id, fragment) or self._pages.folder.unknown_rules(id):
            return Fault(link, Lack.FRAGMENT, id, Standing.DOUBTFUL)
        return Fault(link, Lack.FRAGMENT, id, Standing.SURE if site.knows_ids else Standing.LIKELY)

    def _unserved(self, link: Link) -> Fault | None:
        """The built site has nothing at its address."""
        found, url = link.found, self._pages.url(link)
        path = paths.join(link.page, url)
        if found.leads in (Leads.TO_PAGE, Leads.BY_ALIAS):
            return Fault(link, Lack.PAGE, path, self._standings.of_near_miss(link), found.id)
        if unpublished := self._unpublished(link):
            return unpublished
        if self._relative_url(link) and self._built.is_file(path):
            is_content = self._site.content.path(path) is not None and not paths.is_outside(path)
            if is_content and link.reference.is_raw and self._site.copies_content:
                return Fault(link, Lack.FILE, path, meant=path)  # by its path, and not its URL
            return Fault(
                link,
                Lack.PUBLICATION,
                path,
                min(self._standings.of_lack(link, path), Standing.LIKELY)
                if paths.suffix(path) in UNREAD
                else Standing.LIKELY,
            )
        if found.id or self._relative_url(link):
            return self._lacking(
                link,
                path if found.leads is not Leads.NOWHERE and self._relative_url(link) else found.id,
            )
        served = self._pages.served(link) or ""
        if paths.missing_page("", served, is_folder=False) is None:
            return self._lacking(link, self._site.content.id(served))
        # It lies in a part of the site that is not read, which may give a page any URL.
        id = self._site.source_at(served)
        is_there = any(map(self._built.is_file, paths.spellings(id)))
        return None if is_there else Fault(link, Lack.PAGE, id, Standing.UNKNOWN)

    def _lacking(self, link: Link, id: str) -> Fault:
        is_page = link.found.leads is Leads.NOWHERE or paths.suffix(id) in SOURCES
        return Fault(
            link, Lack.PAGE if is_page else Lack.FILE, id, self._standings.of_lack(link, id)
        )

    def _unpublished(self, link: Link) -> Fault | None:
        id = link.found.id
        is_held = self._listing.left_out.get(id) in (UNPUBLISHED, UNLISTED, OUTSIDE)
        is_held = is_held and id not in self._listing.hidden
        if is_held and (link.page in self._pages.menus or self._built.has_page(link.page)):
            return Fault(
                link,
                Lack.PUBLICATION,
                id,
                Standing.UNKNOWN if self._site.adds_pages else Standing.LIKELY,
            )
        return None

    def _foreign_label(self, link: Link) -> Fault | None:
        """No page defines it, but a docstring or another project may."""
        role, name = link.reference.role, link.reference.target
        is_bare = role in (LABEL, TERM) and ":" not in name
        return Fault(link, Lack.LABEL, "", Standing.DOUBTFUL) if is_bare else None

    def _is_moved(self, link: Link) -> bool:
        served = self._pages.served(link)
        return served is not None and self._listing.served_at(served) in self._listing.redirects

    def _is_redirected(self, link: Link) -> bool:
        """By the host."""
        served, reference = self._pages.served(link), link.reference
        is_name = reference.role or reference.is_wikilink
        if served is None or is_name or paths.suffix(served) in SOURCES:
            return False
        return self._surroundings.redirects(self._pages.folder.resolver.base_path + served)

    def _inexact(self, link: Link) -> Fault | None:
        path = self._asked_for(link)
        if not path or not self._is_exact:
            return None
        return Fault(link, Lack.PAGE, path, self._standings.of_near_miss(link), link.found.id)

    def _asked_for(self, link: Link) -> str | None:
        """The path of a link that is right but for its case or its folder."""
        url, found = self._relative_url(link), link.found
        if not url or found.leads is not Leads.TO_PAGE:
            return None
        path = paths.join(link.page, url)
        if path == found.id or self._exists(path, as_spelt=True):
            return None
        if paths.fold(path) == paths.fold(found.id):
            return path
        if self._site.has_own_urls or self._listing.first(paths.candidates(link.page, url)):
            return None
        return paths.missing_page(link.page, path, is_folder=url.endswith("/")) or path

    @cached_property
    def _is_exact(self) -> bool:
        """Whether a link must spell out its path. A folder with no generator shows it by habit."""
        if self._site.wikilinks or self._site.is_export or self._site.has_own_urls:
            return self._site.has_own_urls
        exact = loose = 0
        for id in self._pages.published:
            for link in self._pages.links(id):
                if link.found.leads is Leads.TO_PAGE and link.found.id != id:
                    is_loose = link.reference.is_wikilink or self._asked_for(link) is not None
                    exact, loose = exact + (not is_loose), loose + is_loose
        return loose < max(FEWEST_FOR_A_HABIT, 2 * exact)

    def _outside(self, link: Link) -> Fault | None:
        url = self._relative_url(link)
        path = paths.join(link.page, url)
        if not url or not paths.is_outside(path) or self._exists(path):
            return None
        is_source = paths.suffix(path) in SOURCES
        if not is_source and (self._site.has_own_urls or paths.suffix(path) in ("", *HTML)):
            return None
        # Unless its folder is there, this may be a part of some larger site.
        is_sure = self._exists(posixpath.dirname(path)) and self._is_in_project(path)
        is_sure = is_sure and not self._pages.folder.unknown_rules(link.page)
        standing = Standing.SURE if is_sure else Standing.DOUBTFUL
        return Fault(link, Lack.PAGE if is_source else Lack.FILE, path, standing)

    def _is_in_project(self, path: str) -> bool:
        return repository_top((self._pages.root / path).resolve().parent) is not None

    def _is_there(self, link: Link) -> bool:
        url, site = self._pages.url(link), self._site
        if link.found.id and self._exists(link.found.id):
            return True
        if not url:
            return False
        own = site.content.path(link.found.id)
        if link.found.leads is Leads.TO_FILE and own and site.generates(own):
            return True
        if link.reference.is_wikilink or not (url.startswith(".") or self._is_exact):
            ending = "/" + paths.fold(url).lstrip("./")
            if any(
                id.endswith(ending) for id in self._attachments.get(posixpath.basename(ending), ())
            ):
                return True
        served = self._pages.served(link)
        if self._is_redirected(link):
            return True
        places = [] if paths.EXTERNAL.match(url) else [paths.join(link.page, url)]
        if served is not None:
            places += [place.id(served) for place in (site.content, *site.static)]
        if url.startswith("/") and not site.has_own_urls:  # from the top of the repository
            places += [f"{'../' * up}{url[1:]}" for up in range(1, 4)]
        ends = ("", ".html") if site.has_own_urls else ("",)
        return any(self._exists(place + end) for place in places for end in ends)

    def _relative_url(self, link: Link) -> str:
        reference = link.reference
        if reference.is_wikilink or reference.role or paths.EXTERNAL.match(reference.target):
            return ""
        url = self._pages.url(link)
        return "" if url.startswith("/") or NO_PATH.search(url) else url

    def _exists(self, path: str, *, as_spelt: bool = False) -> bool:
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


def _loose(fragment: str) -> str:
    letters = unicodedata.normalize("NFKD", fragment.removeprefix("user-content-"))
    return "".join(filter(str.isalnum, letters))
