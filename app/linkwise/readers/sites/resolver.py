"""Match the links in a folder's pages to its files."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from linkwise.readers.formats import MARKDOWN, PAGES
from linkwise.readers.pages.page import Reference

_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//|www\.")
_INDEX_PAGES = ("index.html", "index.htm", "index.md", "_index.md", "README.md")
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{0,4}")
# In a note's name, as in [[Node.js]], anything else after a dot is part of the name.
_ATTACHMENT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|m4a|wav|ogg|webm|mov|canvas|base|csv|zip"
    r"|docx?|xlsx?|pptx?)"
)


def _fold(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


class Resolver:
    """Paths are relative to the folder, with forward slashes, in composed Unicode."""

    def __init__(self, paths: Iterable[str], aliases: Iterable[tuple[str, str]], name: str) -> None:
        """`aliases` pairs a further name with its page's path; `name` is the folder's own."""
        self._name = name
        self._paths = set(paths)
        self._folded: dict[str, str] = {}
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self._paths, key=lambda path: (path.count("/"), path)):
            folded = _fold(path)
            self._folded.setdefault(folded, path)
            while "/" in folded:
                folded = folded.partition("/")[2]
                self._by_ending[folded].append(path)
        self._aliases = {_fold(alias).strip("/ "): path for alias, path in aliases}

    def resolve(self, page: str, reference: Reference, base: str = "") -> str | None:
        """The target's path, or the path it would have if someone wrote it.

        None for what is no page of this folder: other sites, attachments, the page's own sections.
        """
        if reference.is_wikilink:
            return self._resolve_wikilink(
                page, unicodedata.normalize("NFC", reference.target.partition("#")[0])
            )
        url = re.split("[?#]", reference.target, maxsplit=1)[0]
        if not url or _EXTERNAL.match(url):
            return None
        # A base on another host says where the folder is published, and moves nothing within it.
        if not _EXTERNAL.match(base):
            url = posixpath.join(posixpath.dirname(base), url)
        return self._resolve_url(
            page, unicodedata.normalize("NFC", unquote(url)).replace("\\", "/")
        )

    def _resolve_url(self, page: str, url: str) -> str | None:
        path = _join(page, url)
        found = self._find(path)
        if not found and url.startswith(f"/{self._name}/"):  # published under the folder's name
            found = self._find(_join(page, url.removeprefix(f"/{self._name}")))
        if not found and _suffix(page) in MARKDOWN and not url.startswith("."):
            found = self._find_note(page, url.strip("/"))  # Obsidian's shortest form
        if found:
            return found
        suffix = _suffix(path)
        if _is_outside(path) or (suffix not in PAGES and _EXTENSION.fullmatch(suffix)):
            return None
        own_suffix = posixpath.splitext(page)[1]
        if url.endswith("/") or path == ".":
            return posixpath.normpath(f"{path}/index{own_suffix}")
        return path if suffix in PAGES else path + own_suffix

    def _resolve_wikilink(self, page: str, name: str) -> str | None:
        if not name or "://" in name:
            return None
        if name.startswith(("./", "../")):
            path = _join(page, name)
            found = self._find(path)
        else:
            path = posixpath.normpath(name).strip("/")
            found = self._find_note(page, path)
        if found:
            return found
        if _is_outside(path) or _ATTACHMENT.fullmatch(_suffix(path)):
            return None
        return path if _suffix(path) in PAGES else path + ".md"

    def _find(self, path: str) -> str | None:
        for spelling in _spellings(path):
            if spelling in self._paths:
                return spelling
            if found := self._folded.get(_fold(spelling)):
                return found
        return None

    def _find_note(self, page: str, name: str) -> str | None:
        """As Obsidian does: the whole path, else a path that ends so, the nearest one first."""
        folder = posixpath.dirname(page) + "/"
        for spelling in _spellings(name):
            if spelling in self._paths:
                return spelling
            ending = _fold(spelling)
            if ending in self._folded:
                return self._folded[ending]
            if matches := self._by_ending.get(ending):
                return next((path for path in matches if path.startswith(folder)), matches[0])
        return self._aliases.get(_fold(name))


def _join(page: str, url: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), url).lstrip("/"))


def _is_outside(path: str) -> bool:
    return path == ".." or path.startswith("../")


def _spellings(path: str) -> Iterator[str]:
    """The files that web servers and site generators serve at a path."""
    yield path
    yield from (path + suffix for suffix in PAGES)
    if path.endswith(".html"):
        yield path.removesuffix(".html") + ".md"
    yield from (posixpath.normpath(f"{path}/{name}") for name in _INDEX_PAGES)
