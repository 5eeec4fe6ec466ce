"""A folder's pages by each name that a link may use: path, ending of a path, URL and alias."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from linkwise.readers.formats import PAGES
from linkwise.readers.sites import paths
from linkwise.readers.sites.note_names import NoteNames, fold_name
from linkwise.readers.sites.paths import fold

# Why a file is no page. Each ends a phrase that begins with a number of files.
BUILD_OUTPUT = "of build output or templates"
UNPUBLISHED = "that the site does not publish"
OUTSIDE = "outside the site's content"
UNLISTED = "that SUMMARY.md does not list"
NAVIGATION = "of the site's navigation"
REDIRECTS = "that only redirect"

_SERVED_WITHOUT = re.compile(r"(?:(?:^|/)index)?(?:\.html?)?$")


class PageList:
    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = dict.fromkeys(sorted(ids, key=lambda id: (id.count("/"), id)))
        self._folded = {fold(id): id for id in reversed(self._ids)}
        self._served: dict[str, str] = {}
        self._named: dict[str, str] = {}
        self._former: set[str] = set()
        self.urls: dict[str, str] = {}
        self.aliases: dict[str, list[str]] = defaultdict(list)
        self.left_out: dict[str, str] = {}
        """The files that are no pages, each with the reason."""
        self.hidden: set[str] = set()
        """Those of them that are served all the same."""
        self.redirects: dict[str, str] = {}
        """From the id of a page that has moved to a link, on that page, to where it went."""

    def __contains__(self, id: str) -> bool:
        return id in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def serve(self, id: str, url: str) -> None:
        self.urls[id] = url
        key = _url_key(url)
        if key not in self._served or self._served[key] in self.left_out:
            self._served[key] = id

    def name(self, id: str, alias: str) -> None:
        self._former.add(_url_key(alias))
        self._named.setdefault(_url_key(fold(alias)), id)

    def first(self, ids: Iterable[str]) -> str | None:
        """Case matters only between files that differ in nothing else."""
        for id in ids:
            if found := self._folded.get(fold(id)):
                return id if id in self._ids else found
        return None

    def at(self, path: str) -> str | None:
        """The page that a path means, with or without its extension."""
        whole = fold(path)
        is_index = (stem := paths.stem(whole)).endswith("index") or stem in ("", ".")
        is_possible = is_index or stem in self._stems or whole in self._stems
        # A collection's list holds no ids, and finds each by `first`.
        return self.first(paths.spellings(path)) if is_possible or not self._ids else None

    def near(self, page: str, url: str) -> str | None:
        """The page that a URL on another most likely means."""
        if paths.suffix(url) in PAGES and not url.startswith("/"):
            return self.at(paths.join(page, url))
        return self.first(paths.candidates(page, url))

    def served_at(self, url: str) -> str | None:
        return self._served.get(_url_key(url))

    def named(self, alias: str) -> str | None:
        return self._named.get(_url_key(fold(alias)))

    def is_alias(self, url: str) -> bool:
        """As it is spelt."""
        return _url_key(url) in self._former

    def note(self, page: str, name: str) -> str | None:
        """The page that a wikilink means, which may be a folder's index."""
        if paths.stem(fold_name(name)).rpartition("/")[2] not in self._last_names:
            return self.at(name)
        for spelling in paths.spellings(name):
            if found := self.first([spelling]) or self._names.best(page, spelling):
                return found
        return None

    def ending_in(self, path: str) -> list[str]:
        """The pages in any folder whose paths end so, the shallowest first."""
        return self._names.all(path)

    @cached_property
    def _stems(self) -> set[str]:
        """The files, with and without extensions, and their folders. No other path can match."""
        return {path for id in self._folded for path in (paths.stem(id), id.rpartition("/")[0], id)}

    @cached_property
    def _last_names(self) -> set[str]:
        """The same for a wikilink, which may give only the end of a path."""
        names = {name for id in self._folded for name in id.split("/")[-2:]} | {"index"}
        names |= {fold_name(name) for name in names}
        return names | {*map(paths.stem, names)} | {paths.stem(paths.stem(n)) for n in names}

    @cached_property
    def _names(self) -> NoteNames:
        return NoteNames(id for id in self._ids if id not in self.left_out)


def _url_key(url: str) -> str:
    """Hosts serve `a`, `a/`, `a.html` and `a/index.html` alike, or redirect between them."""
    url = url.strip("/ ")
    return _SERVED_WITHOUT.sub("", url) if url.endswith(("index", "html", "htm")) else url
