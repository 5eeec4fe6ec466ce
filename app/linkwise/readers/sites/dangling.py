"""Why many of a folder's links lead nowhere, for the summary of an import."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.resolution import STORED, Leads, Resolution
from linkwise.readers.sites.site import Site

_FEWEST = 5
_SMALLEST_SHARE = 0.05
_MOST_KEPT = 2000
_EXAMPLES = 3
_WEB = re.compile(r"(https?://[^/?#]+)(/[^?#]*)")


class Dangling(NamedTuple):
    """How many links lead nowhere, and their commonest cause."""

    links: int
    examples: list[str]
    """Each as `page: the link as written`."""
    cause: str


class _Lost(NamedTuple):
    page: str
    reference: Reference
    id: str


def are_many(dangling: int, links: int) -> bool:
    return dangling >= max(_FEWEST, _SMALLEST_SHARE * links)


class LinkCauses:
    """Gathers a folder's links as they are read, to explain those that lead nowhere."""

    def __init__(self, site: Site, pages: PageList) -> None:
        self._site, self._pages = site, pages
        self._total = self._dangling = 0
        self._lost: list[_Lost] = []
        self._web: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, page: str, reference: Reference, found: Resolution) -> None:
        self._total += found.leads in STORED
        if found.leads is Leads.NOWHERE:
            self._dangling += 1
            if len(self._lost) < _MOST_KEPT:
                self._lost.append(_Lost(page, reference, found.id))
        url = found.leads is Leads.AWAY and _WEB.match(reference.target)
        if url and len(self._web) < _MOST_KEPT and len(self._web[url[1]]) < _MOST_KEPT:
            self._web[url[1]][url[2]] = None

    def dangling(self) -> Dangling | None:
        """None unless they are many."""
        if not are_many(self._dangling, self._total):
            return None
        by_cause = defaultdict(list)
        for lost in self._lost:
            by_cause[self._cause(lost)].append(lost)
        cause = max(by_cause, key=lambda cause: len(by_cause[cause]))
        shown = {lost.reference.target: lost.page for lost in by_cause[cause]}
        examples = [f"{page}: {target}" for target, page in shown.items()][:_EXAMPLES]
        return Dangling(self._dangling, examples, cause)

    def own_address(self) -> str | None:
        """A base URL under which many of the links to one host would name pages of the folder."""
        if "://" in self._site.base_url:
            return None
        bases = Counter(
            host + prefix
            for host, urls in self._web.items()
            if len(urls) >= _FEWEST
            for url in urls
            for prefix in self._prefixes(url)
            if "/blob/" not in prefix and "/tree/" not in prefix  # the sources, on a forge
        )
        for base, count in bases.most_common(1):
            if count >= _FEWEST:
                return base
        return None

    def _cause(self, lost: _Lost) -> str:
        site, target = self._site, lost.reference.target
        if lost.id and any(os.path.isfile(site.root / id) for id in paths.spellings(lost.id)):  # noqa: PTH113
            return "their pages are in the folder, but were excluded or not read"
        if lost.reference.is_wikilink:
            return "they name notes that are not written yet, or not in this folder"
        if not lost.id:
            return "their labels are defined outside the pages, as in docstrings or another project"
        if target.startswith("/") and (prefix := next(self._prefixes(target), "/")) != "/":
            return f"the site is served under {prefix}: give its address with --base-url"
        name = posixpath.basename(paths.stem(lost.id).removesuffix("/index"))
        if not self._pages.note(lost.page, name):
            return "their pages are not in this folder: import the site's whole folder"
        if site.label:
            return "pages with those names are elsewhere in the folder, so they may have moved"
        return "no generator was recognised, so URLs were taken for paths: name it with --site"

    def _prefixes(self, url: str) -> Iterator[str]:
        """The shortest start of a URL without which it is a page's."""
        parts = url.partition("#")[0].strip("/").split("/")
        for length in range(min(len(parts), 5)):
            rest = "/".join(parts[length:])
            if rest and (self._pages.served_at(rest) or rest in self._pages):
                yield "/".join(["", *parts[:length], ""])
                return
