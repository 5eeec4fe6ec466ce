"""One posted Markdown or HTML document, read by the rules of a folder's pages."""

import posixpath
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, NamedTuple
from urllib.parse import urldefrag, urljoin

from linkwise.readers.document import Target, as_document, is_id
from linkwise.readers.pages.front_matter import stated_aliases
from linkwise.readers.pages.heading_ids import github_slug
from linkwise.readers.pages.html import map_html, read_html
from linkwise.readers.pages.markdown import map_markdown, read_markdown
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Span
from linkwise.readers.pages.source_map import SourceMap
from linkwise.readers.sites import paths


class Wanted(NamedTuple):
    """What a link asks of a collection."""

    ids: tuple[str, ...]
    """Those that it may mean, the likeliest first."""
    name: str
    """A wikilink's note name, to look for if none of the ids exists."""
    fallback: str | None
    """The id under which it dangles. None for attachments and other sites."""


class Markup:
    def __init__(self, source: str, format: Literal["markdown", "html"], id: str) -> None:
        """`id` may be empty, for a draft. Raises `InvalidInputError`."""
        self._source, self._is_html, self._id = source, format == "html", id
        self._page = read_html(source) if self._is_html else read_markdown(source)
        self._links = {link: self._want(link) for link in dict.fromkeys(self._page.references)}
        self.wanted = list(dict.fromkeys(filter(None, self._links.values())))

    def document(self, find: Callable[[Wanted], str | None]) -> dict[str, Any]:
        """Every field that markup can state, and so no `id`."""

        def resolve(reference: Reference) -> Target | None:
            wanted = self._links[reference]
            id = wanted and (find(wanted) or wanted.fallback)
            return Target(id, paths.split(reference, github_slug)[1]) if id else None

        aliases = stated_aliases(self._page.metadata)
        document = as_document(self._id, self._page, resolve, aliases=aliases)
        del document["id"]
        return {"aliases": []} | document

    def span(self, start: int, end: int) -> Span | None:
        """Where a span of the text stands in the markup, if a link may be put around it there."""
        return self._map.span(start, end)

    @cached_property
    def _map(self) -> SourceMap:
        return map_html(self._source) if self._is_html else map_markdown(self._source)

    def _want(self, reference: Reference) -> Wanted | None:
        url = paths.split(reference, github_slug)[0]
        if not url:
            return None
        if reference.is_wikilink:
            wanted = _note(self._id, url)
        elif paths.EXTERNAL.match(url) or self._id.startswith(("/", "http://", "https://")):
            wanted = _address(self._id, reference.target)
        else:
            wanted = _path(self._id, paths.based(url, self._page.base), reference.role)
        ids = (id for id in dict.fromkeys(wanted.ids) if is_id(id) and not paths.is_outside(id))
        fallback = wanted.fallback
        if fallback and (paths.is_outside(fallback) or not is_id(fallback)):
            fallback = None
        return Wanted(tuple(ids), wanted.name, fallback)


def _note(page: str, name: str) -> Wanted:
    if name.startswith(("./", "../")):
        path, name = paths.join(page, name), ""
    else:
        path = posixpath.normpath(name).strip("/")
    return Wanted((path, path + ".md"), name, None if "://" in name else paths.missing_note(path))


def _path(page: str, url: str, role: str) -> Wanted:
    if role == "link":  # Jekyll's starts at the site's root
        url = "/" + url.lstrip("/")
    elif role == "post_url":
        url = "/_posts/" + url.lstrip("/")
    path = paths.join(page, url)
    ids = (*paths.candidates(page, url), paths.stem(path), "/" + path)
    name = url.strip("/") if role == "ref" and not url.startswith(".") else ""
    return Wanted(ids, name, paths.missing_page(page, path, is_folder=url.endswith("/")))


def _address(page: str, written: str) -> Wanted:
    """A CMS may use URLs as ids. A link to another site counts only if that page is stored."""
    try:
        url, root = urldefrag(urljoin(page, written)).url, urljoin(page, "/")
    except ValueError:
        return Wanted((), "", None)
    bare = url.partition("?")[0].rstrip("/")
    is_page = url.startswith(root) and paths.missing_page("", bare[len(root) :], is_folder=False)
    return Wanted((url, bare, bare + "/"), "", url if is_page and url[:2] != "//" else None)
