"""A folder of pages as documents, each named by its relative path."""

import io
import os
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from linkwise.errors import InvalidInputError
from linkwise.readers.decoding import detect_encoding, open_text
from linkwise.readers.document import Target, as_document
from linkwise.readers.formats import HTML, MARKDOWN, PAGES, PRINTED, RST, format_of
from linkwise.readers.pages.html import map_html, read_html
from linkwise.readers.pages.markdown import Dialect, map_markdown, read_markdown
from linkwise.readers.pages.page import UNDEFINED, Page, Reference
from linkwise.readers.pages.printed import has_text, read_printed
from linkwise.readers.pages.rst.roles import is_cross_reference
from linkwise.readers.pages.source_map import Places, SourceMap
from linkwise.readers.sites import paths
from linkwise.readers.sites.bounds import DEEPEST
from linkwise.readers.sites.built import Built
from linkwise.readers.sites.dangling import LinkCauses
from linkwise.readers.sites.detection import find_site, unknown_rules
from linkwise.readers.sites.editions import editions
from linkwise.readers.sites.generators.docusaurus import Docusaurus
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.navigation import strings_under
from linkwise.readers.sites.resolution import AWAY, STORED, Leads, Resolution
from linkwise.readers.sites.resolver import Resolver
from linkwise.readers.sites.site import Site
from linkwise.readers.sites.survey import survey
from linkwise.readers.sites.wikilink_order import WikilinkOrder

if TYPE_CHECKING:
    from linkwise.readers.sites.cross_references import CrossReferences

_MAX_PAGE_BYTES = 16 * 1024 * 1024
_SAMPLE = 200
_NO_PAGE = (Leads.NOWHERE, Leads.TO_FILE)
_TOOL_FOLDERS = {"node_modules", "__pycache__", "__MACOSX"}


def walk(
    root: Path, exclude: Collection[str], on_error: Callable[[OSError], None]
) -> Iterator[Path]:
    """Files in a fixed order, without hidden ones. Links to folders are listed, not followed."""

    def wanted(above: str, name: str) -> bool:
        names = name, above + name
        excluded = any(fnmatchcase(each, glob.rstrip("/")) for glob in exclude for each in names)
        return not (excluded or name.startswith(".") or name in _TOOL_FOLDERS)

    for place, folders, files in os.walk(root, onerror=on_error):
        parent = Path(place)
        above = "".join(f"{name}/" for name in parent.relative_to(root).parts)
        folders[:] = sorted(name for name in folders if wanted(above, name))
        while folders and above.count("/") >= DEEPEST:
            on_error(OSError(0, f"it lies over {DEEPEST} folders deep", parent / folders.pop()))
        linked = [name for name in folders if (parent / name).is_symlink()]
        yield from (parent / name for name in sorted(files + linked) if wanted(above, name))


def open_folder(
    root: Path,
    exclude: Collection[str] = (),
    encoding: str | None = None,
    site: str | None = None,
    base_url: str | None = None,
) -> "Folder":
    """All the pages that can be listed, less those linked from outside the folder."""
    inside = root.resolve()
    pages = (
        path for path in walk(root, exclude, lambda _: None) if format_of(path) in PAGES + PRINTED
    )
    own = (path for path in pages if path.is_file() and path.resolve().is_relative_to(inside))
    return Folder(root, own, encoding, find_site(root, site, base_url))


class Folder:
    def __init__(
        self,
        root: Path,
        pages: Iterable[Path],
        encoding: str | None = None,
        site: Site | None = None,
    ) -> None:
        """`pages` has every file that a link may point to."""
        self.root, self.encoding, self.site = root, encoding, site or find_site(root)
        self.files = {self.id(path): path for path in pages}
        self.guessed: dict[Path, str] = {}
        """The pages read so far in a legacy encoding that nobody named."""
        self._has_text = cache(has_text)

    def read(self, path: Path) -> dict[str, Any]:
        """Raises `InvalidInputError` or `OSError` for a file that cannot be read."""
        return self.document(self.id(path), *self.page(path))

    def page(self, path: Path) -> tuple[Page, Places | None]:
        """The part of `read` that takes long."""
        id = self.id(path)
        if paths.suffix(id) in PRINTED:
            source, places, page = "", None, read_printed(path)
        else:
            places = self.map(id, source := self.source(path))
            page = places.page if places else self.parse(id, source)
        page.metadata = self.site.completed(id, page.metadata)
        self.site.complete(id, page, source, self.listing)
        return page, places.kept if places else None

    def stands_alone(self, id: str) -> bool:
        """Whether another process could parse it. Sphinx's pages are parsed together."""
        return self.site.format(id) not in (*RST, *PRINTED) and not self.site.has_myst

    def left_out(self, path: Path) -> str | None:
        """Why a file is no page of the site."""
        return self.listing.left_out.get(self.id(path))

    def id(self, path: Path) -> str:
        # macOS hands out decomposed names; the id must not depend on who runs the import.
        return unicodedata.normalize("NFC", path.relative_to(self.root).as_posix())

    def source(self, path: Path) -> str:
        if path.stat().st_size > _MAX_PAGE_BYTES:
            raise InvalidInputError(f"a page may have {_MAX_PAGE_BYTES >> 20} MB at most")
        with io.BytesIO(path.read_bytes()) as stream:
            encoding = self.encoding or detect_encoding(stream)
            with open_text(stream, encoding) as text:
                source = text.read()
        if source.count("\0") > max(len(source) // 20, 3):
            raise InvalidInputError("this is not text; if it is UTF-16, use --encoding utf-16-le")
        if not self.encoding and not encoding.startswith("utf"):
            self.guessed[path] = encoding
        return source.replace("\0", " ")

    def parse(self, id: str, source: str) -> Page:
        if self.site.format(id) in RST:
            return self._cross_references.map(id, source).page
        if paths.suffix(id) in MARKDOWN:
            page = read_markdown(source, self._dialect(id))
            stated = [page.metadata.get(key) for key in self.site.link_keys]
            page.extras += (Reference(url, "") for url in strings_under(stated, ["link"]))
            return page
        return read_html(source) if paths.suffix(id) in HTML else Page("", source.strip())

    def map(self, id: str, source: str) -> SourceMap | None:
        """Where the text and the references of `parse` stand in the source. None for plain text."""
        if self.site.format(id) in RST:
            return self._cross_references.map(id, source)
        if paths.suffix(id) in MARKDOWN:
            return map_markdown(source, self._dialect(id))
        return map_html(source) if paths.suffix(id) in HTML else None

    def resolve(self, id: str, reference: Reference, base: str = "") -> Resolution:
        if reference.role == UNDEFINED:
            return Resolution(Leads.NOWHERE)
        if is_cross_reference(reference):
            return self._cross_references.resolve(id, reference) or AWAY
        found = self.resolver.resolve(id, reference, base)
        if self.site.has_myst and paths.suffix(id) in MARKDOWN:  # a link may name a label
            may_be_label = reference.target[:1] == "#" or found.leads in _NO_PAGE
            may_be_label = may_be_label and not reference.is_embed
            return (may_be_label and self._cross_references.resolve(id, reference)) or found
        if found.leads is Leads.NOWHERE and type(self.site) is Site:
            return self._by_slug(id, reference) or found
        return found

    def labels(self, role: str) -> dict[str, str]:
        """From each name that a Sphinx role may take to the page that defines it."""
        return self._cross_references.labels(role)

    def label(self, id: str, fragment: str, title: str) -> tuple[str, str]:
        """The name by which Sphinx's `ref` finds a heading, and the fragment that it leads to."""
        return self._cross_references.label(id, fragment, title)

    def document(self, id: str, page: Page, places: Places | None = None) -> dict[str, Any]:
        def target(reference: Reference) -> Target | None:
            found = self.resolve(id, reference, page.base)
            if paths.suffix(found.id) == ".pdf" and found.id in self.files:
                found = found if self._has_text(self.files[found.id]) else AWAY
            self.causes.add(id, reference, found)
            return Target(found.id, found.fragment) if found.leads in STORED and found.id else None

        url = self.listing.urls.get(id)
        has_own = str(page.metadata.get("url")).startswith(("http://", "https://"))
        if url is not None and "://" in self.site.base_url and not has_own:
            page.metadata["url"] = self.site.base_url + quote(url, errors="replace")
        title, aliases = Path(id).stem, self.listing.aliases.get(id, ())
        return as_document(id, page, target, title=title, aliases=aliases, places=places)

    def sample(self) -> Iterator[tuple[str, str]]:
        """The ids and sources of a few pages from all over the site, to learn its habits from."""
        ids = [id for id in self.files if id not in self.listing.left_out]
        ids = [id for id in ids if self.site.format(id) in (*MARKDOWN, *HTML, *RST)]
        for id in ids[:: len(ids) // _SAMPLE + 1]:
            with suppress(InvalidInputError, OSError):
                yield id, self.source(self.files[id])

    @cached_property
    def listing(self) -> PageList:
        return survey(self.site, self.files, self.source)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.site, self.listing)

    @cached_property
    def built(self) -> Built:
        return Built(self.site, self.listing, self.resolver)

    @cached_property
    def editions(self) -> dict[str, str]:
        """By id: a name that the pages of one language and version share."""
        return editions(self.site, self.files)

    @cached_property
    def symbolic(self) -> dict[Path, Path]:
        """The symbolic links in the folder and among the site's pages, each with where it leads."""
        trees = (
            tree.folder for tree in (self.site.content, *self.site.trees) if not tree.is_read_whole
        )
        found = (path for top in (self.root, *trees) for path in walk(top, (), lambda _: None))
        return {path: Path(os.path.realpath(path)) for path in found if path.is_symlink()}

    def unknown_rules(self, id: str) -> str:
        """Why it is not known how a page is served. Empty if it is."""
        return self._strangers.get(id, "")

    @cached_property
    def _strangers(self) -> dict[str, str]:
        return unknown_rules(self.site, self.files)

    @cached_property
    def causes(self) -> LinkCauses:
        """Of the links in the documents read so far."""
        return LinkCauses(self.site, self.listing)

    @cached_property
    def wikilink_order(self) -> WikilinkOrder:
        exists = cache(lambda name: bool(self.resolver.note("", name.lstrip("./"))))
        return WikilinkOrder(self.site, exists, lambda: (source for _, source in self.sample()))

    def _by_slug(self, id: str, reference: Reference) -> Resolution | None:
        """A last resort for a Docusaurus site whose pages came without their config."""
        url = reference.target.partition("#")[0]
        if reference.is_wikilink or paths.suffix(id) not in MARKDOWN or paths.suffix(url):
            return None
        for route in ("", "/docs") if url.startswith("/") else ("",):
            link = reference._replace(target=route + reference.target)
            if (found := self._as_docusaurus.resolve(id, link)).leads is Leads.TO_PAGE:
                return found
        return None

    @cached_property
    def _as_docusaurus(self) -> Resolver:
        site = Docusaurus(self.site.root, self.site.root)
        return Resolver(site, survey(site, self.files, self.source))

    @cached_property
    def _cross_references(self) -> "CrossReferences":
        from linkwise.readers.sites.cross_references import CrossReferences  # loads docutils

        return CrossReferences(self.site, self.listing, self.files, self.source)

    def _dialect(self, id: str) -> Dialect:
        myst = [self._cross_references.myst(id).rewrite] if self.site.has_myst else []
        site, rewrites = self.site, [*myst, *self.site.rewrites(id)]
        own_host = urlsplit(site.base_url).netloc * site.links_bare_urls
        title = site.listed_titles.get(id, "")
        return Dialect(rewrites, site.heading_ids, self.wikilink_order, own_host, title)
