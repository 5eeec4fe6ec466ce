"""Which links would fail a reader. The importer is kinder: it takes what the author meant."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from linkwise.folders.checking.certainty import Certainties, Certainty
from linkwise.folders.checking.disk import Disk
from linkwise.folders.checking.pages import Link, Pages
from linkwise.folders.checking.theme_and_host import ThemeAndHost
from linkwise.readers.formats import HTML, SOURCES, UNREAD
from linkwise.readers.pages.page import UNDEFINED
from linkwise.readers.pages.rst.roles import LABEL, TERM
from linkwise.readers.sites import paths
from linkwise.readers.sites.listing import OUTSIDE, UNLISTED, UNPUBLISHED
from linkwise.readers.sites.resolution import Leads
from linkwise.readers.sites.resolver import TEMPLATE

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
    """A link that would fail, with what it lacks and how certain that is."""

    link: Link
    lacks: Lack
    id: str
    """The file that it asks for."""
    certainty: Certainty = Certainty.SURE
    meant: str = ""
    """The page that it plainly means, and would reach if names were matched loosely."""

    def at_most(self, certainty: Certainty) -> "Fault":
        return self._replace(certainty=min(self.certainty, certainty))


class Judge:
    """Finds the faults among a folder's links."""

    def __init__(self, pages: Pages) -> None:
        self._pages, self._site = pages, pages.folder.site
        self._listing, self._built = pages.folder.listing, pages.folder.built
        self._theme_and_host, self._certainties = ThemeAndHost(pages.folder), Certainties(pages)
        self._disk, self._fragments = Disk(pages), cache(pages.fragments)
        self._adds_ids = cache(lambda id, name: self._site.adds_ids(id, pages.source(id), name))

    def faults(self, page: str) -> Iterator[Fault]:
        for fault in filter(None, map(self.fault, self._pages.links(page))):
            yield fault.at_most(self._certainties.of_page(page))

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
            return self._undefined(link)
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
        if not works and (self._disk.is_there(link) or self._is_redirected(link)):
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
        is_built = self._certainties.is_built(id) and not link.reference.is_wikilink
        is_spelt = (is_built and site.knows_ids) or paths.suffix(id) in HTML
        if link.reference.is_wikilink or not is_spelt:  # each host has its own spelling
            titles = [page.title, *(section.title for section in page.sections)]
            case = str if is_built and site.heading_ids.slug("A") == "A" else str.casefold
            names = titles if is_built else [*titles, *ids]
            if _loose(case(fragment)) in (_loose(case(name)) for name in names):
                return Fault(link, Lack.FRAGMENT, id, Certainty.UNKNOWN) if is_built else None
        if fragment in self._theme_and_host.ids:
            return None
        is_all_layout = bool(site.templates and page.metadata and not page.text)
        if is_all_layout or self._adds_ids(id, fragment) or self._pages.folder.unknown_rules(id):
            return Fault(link, Lack.FRAGMENT, id, Certainty.DOUBTFUL)
        return Fault(
            link, Lack.FRAGMENT, id, Certainty.SURE if site.knows_ids else Certainty.LIKELY
        )

    def _undefined(self, link: Link) -> Fault:
        is_known = not (self._site.adds_labels or self._pages.folder.unknown_rules(link.page))
        is_whole = is_known and not self._adds_ids(link.page, "")
        return Fault(link, Lack.DEFINITION, "", Certainty.LIKELY if is_whole else Certainty.UNKNOWN)

    def _unserved(self, link: Link) -> Fault | None:
        """The built site has nothing at its address."""
        found, url = link.found, self._pages.url(link)
        path = paths.join(link.page, url)
        if found.leads in (Leads.TO_PAGE, Leads.BY_ALIAS):
            return Fault(link, Lack.PAGE, path, self._certainties.of_near_miss(link), found.id)
        if unpublished := self._unpublished(link):
            return unpublished
        is_relative = bool(self._pages.relative_url(link))
        if is_relative and self._built.is_file(path):
            is_content = self._site.content.path(path) is not None and not paths.is_outside(path)
            if is_content and link.reference.is_raw and self._site.copies_content:
                return Fault(link, Lack.FILE, path, meant=path)  # by its path, and not its URL
            is_page = paths.suffix(path) in UNREAD
            return Fault(
                link, Lack.PUBLICATION, path, Certainty.UNKNOWN if is_page else Certainty.LIKELY
            )
        if found.id or is_relative:
            by_path = is_relative and found.leads is not Leads.NOWHERE
            return self._lacking(link, path if by_path else found.id)
        served = self._pages.served(link) or ""
        if paths.missing_page("", served, is_folder=False) is None:
            return self._lacking(link, self._site.content.id(served))
        # It lies in a part of the site that is not read, which may give a page any URL.
        id = self._site.source_at(served)
        is_there = any(map(self._built.is_file, paths.spellings(id)))
        return None if is_there else Fault(link, Lack.PAGE, id, Certainty.UNKNOWN)

    def _lacking(self, link: Link, id: str) -> Fault:
        is_page = link.found.leads is Leads.NOWHERE or paths.suffix(id) in SOURCES
        return Fault(
            link, Lack.PAGE if is_page else Lack.FILE, id, self._certainties.of_lack(link, id)
        )

    def _unpublished(self, link: Link) -> Fault | None:
        id = link.found.id
        is_held = self._listing.left_out.get(id) in (UNPUBLISHED, UNLISTED, OUTSIDE)
        is_held = is_held and id not in self._listing.hidden
        if is_held and (link.page in self._pages.menus or self._built.has_page(link.page)):
            certainty = Certainty.UNKNOWN if self._site.adds_pages else Certainty.LIKELY
            return Fault(link, Lack.PUBLICATION, id, certainty)
        return None

    def _foreign_label(self, link: Link) -> Fault | None:
        """No page defines it, but a docstring or another project may."""
        role, name = link.reference.role, link.reference.target
        is_bare = role in (LABEL, TERM) and ":" not in name
        return Fault(link, Lack.LABEL, "", Certainty.DOUBTFUL) if is_bare else None

    def _is_moved(self, link: Link) -> bool:
        served = self._pages.served(link)
        return served is not None and self._listing.served_at(served) in self._listing.redirects

    def _is_redirected(self, link: Link) -> bool:
        """By the host."""
        served, reference = self._pages.served(link), link.reference
        is_name = reference.role or reference.is_wikilink
        if served is None or is_name or paths.suffix(served) in SOURCES:
            return False
        return self._theme_and_host.redirects(self._pages.folder.resolver.base_path + served)

    def _inexact(self, link: Link) -> Fault | None:
        path = self._disk.asked_for(link)
        if not path or not self._disk.is_exact:
            return None
        return Fault(link, Lack.PAGE, path, self._certainties.of_near_miss(link), link.found.id)

    def _outside(self, link: Link) -> Fault | None:
        url = self._pages.relative_url(link)
        path = paths.join(link.page, url)
        if not url or not paths.is_outside(path) or self._disk.exists(path):
            return None
        is_source = paths.suffix(path) in SOURCES
        if not is_source and (self._site.has_own_urls or paths.suffix(path) in ("", *HTML)):
            return None
        # Unless its folder is there, this may be a part of some larger site.
        is_sure = self._disk.exists(posixpath.dirname(path)) and self._disk.is_in_project(path)
        is_sure = is_sure and not self._pages.folder.unknown_rules(link.page)
        certainty = Certainty.SURE if is_sure else Certainty.DOUBTFUL
        return Fault(link, Lack.PAGE if is_source else Lack.FILE, path, certainty)


def _loose(fragment: str) -> str:
    letters = unicodedata.normalize("NFKD", fragment.removeprefix("user-content-"))
    return "".join(filter(str.isalnum, letters))
