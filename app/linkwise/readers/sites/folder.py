"""A folder of pages as documents, each named by its relative path."""

import os
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from linkwise.errors import InvalidInputError
from linkwise.ids import check_id
from linkwise.readers.decoding import detect_encoding, open_text
from linkwise.readers.formats import HTML, MARKDOWN, format_of
from linkwise.readers.pages.front_matter import split_front_matter, stated_aliases
from linkwise.readers.pages.html import read_html
from linkwise.readers.pages.markdown import read_markdown
from linkwise.readers.pages.page import Page
from linkwise.readers.sites.resolver import Resolver

_MAX_PAGE_BYTES = 16 * 1024 * 1024
_MAX_ANCHOR_CHARACTERS = 200
_TOOL_FOLDERS = {"node_modules", "__pycache__", "__MACOSX"}


def walk(
    root: Path, exclude: Collection[str], on_error: Callable[[OSError], None]
) -> Iterator[Path]:
    """Files in a fixed order, without hidden ones. Links to folders are listed, not followed."""

    def wanted(path: Path) -> bool:
        names = (path.name, path.relative_to(root).as_posix())
        excluded = any(fnmatchcase(name, glob.rstrip("/")) for glob in exclude for name in names)
        return not (excluded or path.name.startswith(".") or path.name in _TOOL_FOLDERS)

    for parent, folders, files in os.walk(root, onerror=on_error):
        folders[:] = sorted(name for name in folders if wanted(Path(parent, name)))
        linked = [name for name in folders if Path(parent, name).is_symlink()]
        yield from filter(wanted, (Path(parent, name) for name in sorted(files + linked)))


@dataclass
class Folder:
    root: Path
    pages: Sequence[Path]
    """Every page that a link may point to."""
    encoding: str | None = None
    guessed: dict[Path, str] = field(default_factory=dict)
    """The pages read so far in a legacy encoding that nobody named."""

    def read(self, path: Path) -> dict[str, Any]:
        """Raises `InvalidInputError` or `OSError` for a file that cannot be read."""
        page_id = self._id(path)
        source = self._source(path)
        if format_of(path) in MARKDOWN:
            page = read_markdown(source)
        elif format_of(path) in HTML:
            page = read_html(source)
        else:
            page = Page("", source.strip())
        anchors: dict[str, str] = {}
        for reference in page.references:
            target = self._resolver.resolve(page_id, reference, page.base)
            if target and target != page_id and not anchors.get(target) and _is_id(target):
                anchors[target] = reference.text[:_MAX_ANCHOR_CHARACTERS]
        return {
            "id": page_id,
            "title": page.title or unicodedata.normalize("NFC", path.stem),
            "text": page.text,
            "links": list(anchors),
            "anchors": {target: text for target, text in anchors.items() if text},
            "metadata": page.metadata,
        }

    def _id(self, path: Path) -> str:
        # macOS hands out decomposed names; the id must not depend on who runs the import.
        return unicodedata.normalize("NFC", path.relative_to(self.root).as_posix())

    def _source(self, path: Path) -> str:
        if path.stat().st_size > _MAX_PAGE_BYTES:
            raise InvalidInputError(f"a page may have {_MAX_PAGE_BYTES >> 20} MB at most")
        with path.open("rb") as stream:
            encoding = self.encoding or detect_encoding(stream, html=format_of(path) in HTML)
            with open_text(stream, encoding) as text:
                source = text.read()
        if source.count("\0") > max(len(source) // 20, 3):
            raise InvalidInputError("this is not text; if it is UTF-16, use --encoding utf-16-le")
        if not self.encoding and not encoding.startswith("utf"):
            self.guessed[path] = encoding
        return source.replace("\0", " ")

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(map(self._id, self.pages), self._aliases(), self.root.resolve().name)

    def _aliases(self) -> Iterator[tuple[str, str]]:
        for path in self.pages:
            if format_of(path) in MARKDOWN:
                with suppress(InvalidInputError, OSError):  # reported when the page's turn comes
                    source = self._source(path)
                    metadata = split_front_matter(source)[0] if "alias" in source else {}
                    for alias in stated_aliases(metadata):
                        yield alias, self._id(path)


def _is_id(target: str) -> bool:
    try:
        check_id(target)
    except ValueError:
        return False
    return True
