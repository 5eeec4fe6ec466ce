"""A folder's pages and their links, each read once and only when it is asked for."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from linkwise.errors import InvalidInputError
from linkwise.folders.checking.config import Config, matches
from linkwise.folders.checking.menus import Menu, read_menus
from linkwise.folders.forks import forked_map
from linkwise.messages import reason_of
from linkwise.readers.formats import PAGES, UNREAD, format_of
from linkwise.readers.pages.page import Page, Reference
from linkwise.readers.pages.rewriting import Span
from linkwise.readers.pages.source_map import SourceMap
from linkwise.readers.sites import paths
from linkwise.readers.sites.detection import find_site
from linkwise.readers.sites.folder import Folder, walk
from linkwise.readers.sites.listing import NAVIGATION, OUTSIDE, UNLISTED
from linkwise.readers.sites.resolution import Resolution

_CHECKED = (None, OUTSIDE, UNLISTED)
"""A README is worth checking, and a chapter that has moved is not listed until it is repaired."""
NO_PATH = re.compile(r"[{}<>$*|]|^[^/]*@[^/]*\.\w+$")
"""A stand-in for the reader to fill, or an address that lacks its scheme."""
_LINKED = "it is a symbolic link to a folder, or out of this one"


class Link(NamedTuple):
    """A link that a page has, with where it leads."""

    page: str
    number: int
    """Its place among the page's references."""
    reference: Reference
    found: Resolution


class RememberingFolder(Folder):
    """A folder that reads each file once."""

    def source(self, path: Path) -> str:
        if path not in self._sources:
            self._sources[path] = super().source(path)
        return self._sources[path]

    @cached_property
    def _sources(self) -> dict[Path, str]:
        return {}


class Pages:
    def __init__(self, root: Path, config: Config, unversioned: Collection[str] = ()) -> None:
        """The files and folders in `unversioned` may be linked to, but are not checked."""
        self.root, self.config = root, config
        self.skipped: dict[str, str] = {}
        """The files and folders that could not be read, each with the reason."""
        site, inside = find_site(root, config.site, config.base_url), root.resolve()
        files, links = list[Path](), list[Path]()
        for path in walk(root, (), self._skip_folder):
            is_away = path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(inside)
            (files if path.is_file() and not is_away else links).append(path)
        pages = [path for path in files if format_of(path) in PAGES]
        self.folder = folder = RememberingFolder(root, pages, config.encoding, site)
        unwanted = tuple(f"{path.rstrip('/')}/" for path in unversioned)

        def versioned(found: Iterable[Path]) -> list[str]:
            return [id for id in map(folder.id, found) if not f"{id}/".startswith(unwanted)]

        self._choose(versioned(files))
        unfollowed = versioned(path for path in links if path.is_dir() or format_of(path) in PAGES)
        self.skipped |= dict.fromkeys(self._wanted(filter(self._is_content, unfollowed)), _LINKED)
        self.menus = self._read_menus()
        """The files that hold the site's sidebars, which may lie outside the folder."""
        self._parsed: dict[str, Page | None] = {}
        self._links: dict[str, list[Link]] = {}
        self.map = lru_cache(8)(self._map)

    def _choose(self, ids: list[str]) -> None:
        folder, listing = self.folder, self.folder.listing
        self.attachments = [id for id in ids if id not in folder.files]
        kept = [id for id in ids if id in folder.files and listing.left_out.get(id) in _CHECKED]
        self.published = [id for id in kept if self._is_of_site(id)]
        # Of a project's files beside its site, only such as the README are sure to be prose.
        beside = [id for id in kept if not self._is_of_site(id)]
        prose = [id for id in beside if "/" not in id or folder.site.unknown]
        prose += [
            id for id in ids if listing.left_out.get(id) == NAVIGATION or id in listing.hidden
        ]
        self.checked = self._wanted([*self.published, *prose])
        unread = (id for id in self.attachments if paths.suffix(id) in UNREAD)
        self.unchecked = {
            OUTSIDE: self._wanted(sorted({*beside} - {*prose})),
            "in other formats": self._wanted(filter(self._is_content, unread)),
        }
        """The pages that are passed over, by the reason."""

    def _read_menus(self) -> dict[str, Menu]:
        site = self.folder.site
        try:
            menus = read_menus(site)
        except (InvalidInputError, OSError) as error:
            config = site.home.id(site.config_file().name)
            self.skipped[config] = f"its navigation: {reason_of(error)}"
            return {}
        return {id: menus[id] for id in self._wanted(menus)}

    def source(self, id: str) -> str:
        """Of a page that could be read, or of a menu."""
        menu = self.menus.get(id)
        return menu.source if menu else self.folder.source(self.folder.files[id])

    def page(self, id: str) -> Page | None:
        """None for an attachment, and for a page that cannot be read."""
        if id not in self.folder.files:
            return None
        if id not in self._parsed:
            try:
                self._parsed[id] = self.folder.parse(id, self.source(id))
            except (InvalidInputError, OSError) as error:
                self._parsed[id], self.skipped[id] = None, reason_of(error)
        return self._parsed[id]

    def read_all(self, meanwhile: Callable[[], object]) -> None:
        """The checked pages and their links, on all cores."""
        site = self.folder.site

        def read(id: str) -> tuple[Page | None, list[Link], str | None, set[Path]]:
            site.project.inclusions = set()
            return self.page(id), self.links(id), self.skipped.get(id), site.project.inclusions

        ids = [*filter(self.folder.stands_alone, self.checked)]
        included = site.project.inclusions
        results = forked_map(read, ids, meanwhile)
        for id, (page, links, why, files) in zip(ids, results, strict=True):
            self._parsed[id], self._links[id] = page, links
            self.skipped |= {id: why} if why else {}
            included |= files
        site.project.inclusions = included

    def title(self, id: str) -> str:
        page = self.page(id)
        return page.title if page else ""

    def fragments(self, id: str) -> set[str]:
        page = self.page(id)
        return {section.id for section in page.sections} | page.fragment_ids if page else set()

    def links(self, id: str) -> list[Link]:
        if id not in self._links:
            menu = self.menus.get(id)
            page = self.page(id) or Page("", "", menu.references if menu else [])
            self._links[id] = [
                Link(id, number, reference, self.folder.resolve(id, reference, page.base))
                for number, reference in enumerate(page.all_references)
            ]
        return self._links[id]

    def span(self, link: Link) -> Span | None:
        """Where it is written in its page's source."""
        if link.page in self.menus:
            return self.menus[link.page].spans[link.number]
        source_map = self.map(link.page)
        spans = source_map.references if source_map else []
        return spans[link.number] if link.number < len(spans) else None

    def url(self, link: Link) -> str:
        """Its path, decoded and from the page's `<base>`."""
        url = paths.split(link.reference, str)[0]
        is_local = url and not paths.EXTERNAL.match(url)
        return paths.based(url, self.base(link.page)) if is_local else url

    def served(self, link: Link) -> str | None:
        """The URL that it asks for, below the site's own."""
        url, top = self.url(link), self.folder.resolver.base_path
        if paths.EXTERNAL.match(url):
            url = "/" + url.partition("//")[2].partition("/")[2]
        if url.startswith("/"):
            if url.startswith(top):
                return url[len(top) :]
            return url[1:] if self.folder.site.owns_its_root else None
        own = self.folder.listing.urls.get(link.page)
        return None if own is None else paths.join(own, url)

    def relative_url(self, link: Link) -> str:
        """Empty unless it is a plain path from its page."""
        reference = link.reference
        if reference.is_wikilink or reference.role or paths.EXTERNAL.match(reference.target):
            return ""
        url = self.url(link)
        return "" if url.startswith("/") or NO_PATH.search(url) else url

    def base(self, id: str) -> str:
        return page.base if (page := self.page(id)) else ""

    def _wanted(self, ids: Iterable[str]) -> list[str]:
        return [id for id in ids if not any(matches(id, glob) for glob in self.config.exclude)]

    def _is_content(self, id: str) -> bool:
        site = self.folder.site
        return site.content.path(id) is not None and not site.is_output(id)

    def _is_of_site(self, id: str) -> bool:
        return id in self.folder.listing.urls or self.folder.site.content.path(id) is not None

    def _map(self, id: str) -> SourceMap | None:
        return self.folder.map(id, self.source(id))

    def _skip_folder(self, error: OSError) -> None:
        self.skipped[Path(error.filename).relative_to(self.root).as_posix()] = reason_of(error)
