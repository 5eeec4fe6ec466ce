"""Which page a written link leads to, in a folder or in a collection."""

import posixpath
import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from linkwise.readers.formats import HTML, MARKDOWN, PAGES
from linkwise.readers.pages.page import COMPUTED, Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.resolution import AWAY, Leads, Resolution
from linkwise.readers.sites.site import Site

_MOST_REDIRECTS = 10
_REMEMBERED = 20_000
_ON_A_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/]*)(.*)", re.IGNORECASE)
TEMPLATE = re.compile(rf"\{{[{{%]|\$\{{|{COMPUTED}")


class Resolver:
    """Follows links. Ids are paths from the folder, with forward slashes, in composed Unicode."""

    def __init__(self, site: Site, pages: PageList, *, guesses: bool = True) -> None:
        """With `guesses`, a link that names no page takes one whose name is near.

        That is wrong where pages are still arriving, as the link should wait for its own.
        """
        self._site, self._pages, self._guesses = site, pages, guesses
        base = urlsplit(site.base_url)
        self._host = base.netloc.lower().removeprefix("www.")
        self.base_path = unquote(base.path).rstrip("/") + "/"
        # These depend on a page's folder alone, and a folder's pages link to much the same.
        self._note_from = lru_cache(_REMEMBERED)(self._note)
        self._by_url_from = lru_cache(_REMEMBERED)(self._by_url)

    def resolve(self, page: str, reference: Reference, base: str = "") -> Resolution:
        """`base` is the page's `<base href>`."""
        found = self._resolve(page, reference, base)
        for _ in range(_MOST_REDIRECTS):
            if (link := self._pages.redirects.get(found.id)) is None:
                break
            moved = self._resolve(found.id, Reference(link, ""), "")
            leads = Leads.BY_ALIAS if moved.leads is Leads.TO_PAGE else moved.leads
            found = Resolution(leads, moved.id, moved.fragment or found.fragment)
        if found.id in self._pages.left_out:
            return found._replace(leads=Leads.TO_GENERATED)
        return AWAY if paths.is_outside(found.id) else found

    def note(self, page: str, name: str) -> Resolution | None:
        return self._note_from(page[: page.rfind("/") + 1], name)

    def _note(self, page: str, name: str) -> Resolution | None:
        if name.startswith(("./", "../")):
            return _page(self._pages.at(paths.join(page, name)))
        name = posixpath.normpath(name).strip("/")
        if not self._guesses:
            return _page(self._pages.note(page, name))
        return (
            _page(self._pages.at(self._site.home.id(name)))
            or _page(self._pages.note(page, name))
            or _page(self._pages.named(name), Leads.BY_ALIAS)
            or _page(self._pages.note(page, name.replace(" ", "-")))  # as wikis name their files
        )

    def _resolve(self, page: str, reference: Reference, base: str) -> Resolution:
        if own := self._site.follow(page, reference, self._pages):
            return own
        url, fragment = paths.split(reference, self._site.heading_ids.slug)
        if not url:
            found = Resolution(Leads.TO_PAGE, page)
        elif reference.is_wikilink:
            found = AWAY if "://" in url else self.note(page, url) or _missing_note(page, url)
        elif TEMPLATE.search(url):
            found = AWAY
        elif paths.EXTERNAL.match(url):
            found = self._on_this_site(page, url)
        elif reference.role:
            found = self._by_role(page, url, reference.role)
        elif paths.suffix(page) in HTML and not self._site.has_own_urls:
            neighbour = page[: page.rfind("/") + 1] + "index" + page[page.rfind(".") :]
            found = self._by_url_from(neighbour, paths.based(url, base))
        else:
            found = self._by_url(page, paths.based(url, base))
        return found if found is AWAY or not fragment else found._replace(fragment=fragment)

    def own_path(self, url: str) -> str | None:
        """What follows the base URL, if an address with a host lies below that."""
        match = _ON_A_HOST.fullmatch(url)
        if not match or not self._host or match[1].lower() != self._host:
            return None
        is_below = (match[2] + "/").startswith(self.base_path)
        return match[2][len(self.base_path) :] if is_below else None

    def _on_this_site(self, page: str, address: str) -> Resolution:
        if (url := self.own_path(address)) is None:
            return AWAY
        found = self._served(url) or _page(self._file(self._site.content.id(url)))
        return found or self._unserved(page, url)

    def _by_role(self, page: str, url: str, role: str) -> Resolution:
        """Hugo's and Jekyll's tags name files, from the site's root or by their name alone."""
        url = f"/{url}" if role == "link" else url
        found = self._pages.near(page, url) if role != "post_url" else None
        if found := found or self._pages.note(page, url.strip("/")):
            return Resolution(Leads.TO_PAGE, found)
        return _missing(page, paths.join(page, f"/_posts/{url}" if role == "post_url" else url))

    def _by_url(self, page: str, url: str) -> Resolution:
        site, pages = self._site, self._pages
        is_absolute = url.startswith("/")
        names_source = paths.suffix(url) in PAGES and paths.suffix(url) not in HTML
        served = None
        if is_absolute:
            is_below = (url + "/").startswith(self.base_path)
            served = url[len(self.base_path) if is_below else 1 :]
        elif site.has_own_urls and page in pages.urls:
            served = paths.join(pages.urls[page], url)
            served = "" if served == "." else served
        if served is not None and site.has_own_urls and names_source and site.renames_sources:
            if found := self._served(paths.stem(served)):
                return found
        elif served is not None and site.has_own_urls and not names_source:
            if found := self._served(served):
                return found
            if site.generates(served):
                return Resolution(Leads.TO_GENERATED)
        path = site.content.id(served or "") if is_absolute else paths.join(page, url)
        id = self._file(path) if is_absolute else None
        if id := id or pages.near(page, url):
            return Resolution(Leads.TO_PAGE, id)
        if found := self._by_other_name(page, url, path):
            return found
        is_on_site = served is not None and site.has_own_urls and page in pages.urls
        if is_on_site and not names_source and paths.missing_page("", url, is_folder=False):
            return self._unserved(page, served or "")
        return _missing(page, path, is_folder=url.endswith("/"))

    def _by_other_name(self, page: str, url: str, path: str) -> Resolution | None:
        pages, folder = self._pages, f"/{self._site.root.name}/"
        spellings = paths.spellings(path) if pages.redirects else ()
        if moved := next((id for id in spellings if id in pages.redirects), None):
            return Resolution(Leads.BY_ALIAS, moved)
        if not self._guesses:
            return _page(pages.named(path), Leads.BY_ALIAS)
        if url.startswith(folder) and (id := self._file(url.removeprefix(folder))):
            return Resolution(Leads.TO_PAGE, id)  # published under the folder's name
        is_note = paths.suffix(page) in MARKDOWN and not url.startswith(".")
        if is_note and not self._site.has_own_urls:  # Obsidian's shortest form
            return self.note(page, url)
        return _page(pages.named(path), Leads.BY_ALIAS)

    def _file(self, path: str) -> str | None:
        return self._pages.at(posixpath.normpath(path))

    def _served(self, url: str) -> Resolution | None:
        pages = self._pages
        found = _page(pages.served_at(url)) or _page(pages.named(url), Leads.BY_ALIAS)
        if not found and (other := self._site.fallback(url)) is not None:
            return _page(pages.served_at(other))
        return found

    def _unserved(self, page: str, url: str) -> Resolution:
        if paths.is_outside(url):
            return AWAY
        if self._site.generates(url):
            return Resolution(Leads.TO_GENERATED)
        if paths.missing_page("", url, is_folder=False) is None:
            return Resolution(Leads.TO_FILE, self._site.content.id(url))
        return _missing(page, self._site.source_at(url))


def _page(id: str | None, leads: Leads = Leads.TO_PAGE) -> Resolution | None:
    return Resolution(leads, id) if id else None


def _missing(page: str, path: str, *, is_folder: bool = False) -> Resolution:
    id = paths.missing_page(page, path, is_folder=is_folder)
    return Resolution(Leads.NOWHERE, id) if id else Resolution(Leads.TO_FILE, path)


def _missing_note(page: str, name: str) -> Resolution:
    is_relative = name.startswith(("./", "../"))
    path = paths.join(page, name) if is_relative else posixpath.normpath(name).strip("/")
    id = paths.missing_note(path)
    return Resolution(Leads.NOWHERE, id) if id else Resolution(Leads.TO_FILE, path)
