"""Follows the links of a built site as a browser would, on a host such as GitHub Pages."""

import posixpath
import re
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

import turbohtml

_REFRESH = re.compile(r"""http-equiv=["']?refresh[^>]*url=([^"'>\s]+)""", re.IGNORECASE)
_CONTENT = (
    ".theme-doc-markdown",
    ".vp-doc",
    ".sl-markdown-content",
    "article",
    "main",
    "[role=main]",
)
_ADDRESSES = {"a": "href", "img": "src", "video": "src", "source": "src", "iframe": "src"}

Key = tuple[str, str]


def key(address: str) -> Key:
    """What is left of an address when a generator has rewritten it: a name and a fragment."""
    path, _, fragment = unquote(address).partition("#")
    stem = re.sub(r"\.(?:mdx?|html|rst|markdown)$", "", path.partition("?")[0].rstrip("/"))
    name = re.sub(r"(?:^|/)(?:_?index|readme)$", "", stem, flags=re.IGNORECASE)
    return posixpath.basename(name).strip("."), fragment


class Browser:
    def __init__(self, root: Path, base_url: str) -> None:
        self._root, self._base = root, urljoin("https://site.invalid/", base_url or "/")
        self._tree = cache(lambda file: turbohtml.parse(file.read_text(errors="replace")))
        self._ids = cache(self._read_ids)

    def verdicts(self, path: str) -> dict[Key, bool]:
        """Whether each address within the site works, in the content of the page at that path."""
        verdicts = dict[Key, bool]()
        for node in self._content(path, ", ".join(f"{t}[{a}]" for t, a in _ADDRESSES.items())):
            address = node.attr(_ADDRESSES[node.tag]) or ""
            url = urljoin(self._base + quote(path), address)
            # Where the site's address is not known, anything may be served above it.
            steps = posixpath.normpath(posixpath.join(posixpath.dirname(path), address))
            if url.startswith(self._base) and not (steps.startswith("..") and ".invalid" in url):
                is_here = "#" in url and url.partition("#")[0] == self._base + quote(path)
                name = key(url[url.index("#") :] if is_here else address)
                verdicts[name] = verdicts.get(name, True) and self._works(url)
        return verdicts

    def prose(self, path: str) -> str:
        blocks = self._content(path, "p, li, td")
        return " ".join(" ".join(node.text.split()) for node in blocks)

    def _content(self, path: str, selector: str) -> list[turbohtml.Element]:
        if not (file := self._file(path)):
            return []
        tree = self._tree(file)
        return next(filter(None, map(tree.select_one, _CONTENT)), tree).select(selector)

    def _works(self, url: str, redirects: int = 5) -> bool:
        if not url.startswith(self._base):
            return True
        file = self._file(unquote(urlsplit(url).path)[len(urlsplit(self._base).path) :])
        fragment = unquote(urlsplit(url).fragment).partition(":~:")[0]
        if not file or file.suffix != ".html" or fragment in self._ids(file):
            return bool(file)
        if moved := redirects and _REFRESH.search(file.read_text(errors="replace")):
            new = urljoin(self._base + file.relative_to(self._root).as_posix(), moved[1])
            return self._works(new if "#" in new else f"{new}#{fragment}", redirects - 1)
        return fragment in ("", "top")

    def _read_ids(self, file: Path) -> set[str]:
        nodes = self._tree(file).select("[id], a[name]")
        return {node.attr(name) for node in nodes for name in ("id", "name")} - {""}

    def _file(self, path: str) -> Path | None:
        names = [f"{path or '.'}/index.html"] + [path, f"{path}.html"] * (not path.endswith("/"))
        return next(filter(Path.is_file, (self._root / name.lstrip("/") for name in names)), None)
