"""Which files a link may mean, when nothing is known of the generator that publishes them."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from linkwise.readers.formats import HTML, MARKDOWN, PAGES
from linkwise.readers.pages.page import Reference

EXTERNAL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//|www\.")
RANGE = re.compile(r"(?:,\d{1,2})?(?::#.*)?$")
"""What Dendron allows after a heading: lines to skip, and the heading to end at."""

_INDEX_PAGES = (
    *("index.html", "index.htm", "index.md", "_index.md", "README.md"),
    *("index.mdx", "README.mdx", "index.markdown", "index.rst"),
)
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{0,4}")
# In a note's name, as in [[Node.js]], anything else after a dot is part of the name.
_ATTACHMENT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|m4a|wav|ogg|webm|mov|canvas|base|csv|zip"
    r"|docx?|xlsx?|pptx?)"
)
_INDEX = re.compile(r"(?:^|/)(?:_?index|readme)(?:\.\w+)?$", re.IGNORECASE)
_DEEPEST_ROOT = 4


def fold(path: str) -> str:
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).casefold()


def suffix(path: str) -> str:
    """The extension, in lower case. This is `splitext`, which is too slow to call for each link."""
    name, dot, ending = path.rpartition("/")[2].lstrip(".").rpartition(".")
    return (dot + ending).lower() if name else ""


def stem(path: str) -> str:
    """The path without a page's extension."""
    return posixpath.splitext(path)[0] if suffix(path) in PAGES else path


def join(page: str, url: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), url).lstrip("/"))


def relative(path: str, page: str) -> str:
    """The way from a page to a path."""
    return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{page}"))


def folders_above(path: str) -> list[str]:
    """The empty path, `a/` and `a/b/`, for `a/b/c.md`."""
    return [path[: slash.end()] for slash in re.finditer("^|/", path)]


def is_index(path: str) -> bool:
    return bool(_INDEX.search(path))


def as_folder(path: str) -> str:
    """`a/b.md` and `a/b/index.md` as `a/b/`."""
    return ((_INDEX.sub("", path) if is_index(path) else stem(path)) + "/").lstrip("/")


def as_html(path: str) -> str:
    """`a/b.md` as `a/b.html`, and `a/README.md` as `a/index.html`."""
    return as_folder(path) + "index.html" if is_index(path) else stem(path) + ".html"


def is_outside(path: str) -> bool:
    return path == ".." or path.startswith("../")


def split(reference: Reference, slug: Callable[[str], str]) -> tuple[str, str]:
    """The path and the fragment, decoded. A wikilink names a heading by its words."""
    path, _, fragment = reference.target.partition("#")
    if not reference.is_wikilink:
        path = unquote(path.partition("?")[0]).replace("\\", "/")
        fragment = unquote(fragment.partition(":~:")[0])
    if reference.is_wikilink or " " in fragment:
        fragment = RANGE.sub("", fragment).rpartition("#")[2].strip()
        fragment = fragment if fragment.startswith("^") else slug(fragment)
    return unicodedata.normalize("NFC", path), fragment


def based(url: str, base: str) -> str:
    """A base on another host says where the folder is published, and moves nothing within it."""
    if not base or EXTERNAL.match(base):
        return url
    return posixpath.join(posixpath.dirname(base), url)


def spellings(path: str) -> Iterator[str]:
    """The files that web servers and site generators serve at a path."""
    yield path
    yield from (path + extension for extension in PAGES)
    if posixpath.basename(path) == "index.md":
        yield path.removesuffix("index.md") + "README.md"
    if path.endswith(".html"):
        path = path.removesuffix(".html")
        yield from (path + extension for extension in (*MARKDOWN, ".rst"))
        if posixpath.basename(path) != "index":
            return
        path = posixpath.dirname(path)
    yield from _index_pages(path)


def candidates(page: str, url: str) -> Iterator[str]:
    """The files that a URL on a page may mean, the likeliest first."""
    path = join(page, url)
    if url.startswith("/"):
        # The site's root may be a folder above the page, such as that of its language.
        folders = page.split("/")[:-1][:_DEEPEST_ROOT]
        for depth in (0, *range(len(folders), 0, -1)):
            yield from spellings(posixpath.normpath("/".join([*folders[:depth], path])))
    elif suffix(page) in HTML or suffix(url) in PAGES:
        yield from spellings(path)
    else:  # the page may be served as a folder, as a closing slash suggests
        as_served = spellings(join(stem(page) + "/", url))
        if url.endswith("/"):
            yield from _index_pages(path)
            yield from as_served
        yield from spellings(path)
        yield from as_served


def missing_page(page: str, path: str, *, is_folder: bool) -> str | None:
    """The file that someone would write to fill a gap. None if the path is no page's."""
    if suffix(path) not in PAGES and _EXTENSION.fullmatch(suffix(path)):
        return None
    own_suffix = page[len(stem(page)) :]
    if own_suffix and (is_folder or path == "."):
        return posixpath.normpath(f"{path}/index{own_suffix}")
    return path if suffix(path) in PAGES else path + own_suffix


def missing_note(path: str) -> str | None:
    if _ATTACHMENT.fullmatch(suffix(path)):
        return None
    return path if suffix(path) in PAGES else path + ".md"


def _index_pages(folder: str) -> Iterator[str]:
    prefix = "" if folder in ("", ".") else folder + "/"
    return (prefix + name for name in _INDEX_PAGES)
