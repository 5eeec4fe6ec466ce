"""An unsaved page as a folder of its own, whose links lead into a collection."""

from collections.abc import Callable, Iterator
from pathlib import Path

from linkwise.folders.linking.styles import Style, Styles, markup_of
from linkwise.readers.formats import RST
from linkwise.readers.markup import WrittenLink, map_markup
from linkwise.readers.pages.page import Page, Reference
from linkwise.readers.pages.rst.roles import DOCUMENT
from linkwise.readers.pages.source_map import SourceMap
from linkwise.readers.sites import paths
from linkwise.readers.sites.folder import Folder
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.posted import Posted
from linkwise.readers.sites.resolution import Resolution

_SUFFIXES = {"markdown": ".md", "html": ".html", "rst": ".rst", "text": ".txt"}


class _Site(Posted):
    wikilinks = "target|text"

    def __init__(self, format: str) -> None:
        super().__init__()
        self._suffix = _SUFFIXES[format]

    def format(self, id: str) -> str:
        return self._suffix


class DraftFolder(Folder):
    """A folder whose only page is the draft. It reads no file."""

    def __init__(
        self,
        id: str,
        text: str,
        format: str,
        places: SourceMap | None,
        resolve: Callable[[WrittenLink], Resolution],
    ) -> None:
        """`places` is of the text, if that is markup."""
        self._places = places
        site = _Site(format)
        super().__init__(site.root, (), site=site)
        self.files, self.listing = {id: Path(id)}, PageList(())
        self._text, self._format, self._resolve = text, format, resolve

    def source(self, path: Path) -> str:
        return self._text

    def parse(self, id: str, source: str) -> Page:
        return self.map(id, source).page

    def map(self, id: str, source: str) -> SourceMap:
        return (source == self._text and self._places) or map_markup(source, self._format)

    def resolve(self, id: str, reference: Reference, base: str = "") -> Resolution:
        return self._resolve(WrittenLink(id, reference, base))

    def label(self, id: str, fragment: str, title: str) -> tuple[str, str]:
        return "", ""

    def sample(self) -> Iterator[tuple[str, str]]:
        return iter(())

    def unknown_rules(self, id: str) -> str:
        return ""


class DraftStyles(Styles):
    """How the site serves its pages is not known, so by default a link names its target's id."""

    def address(self, id: str, target: str, like: Reference, base: str) -> str | None:
        if target.startswith(("/", "http://", "https://")):
            return None if like.is_wikilink or like.role else target
        if like.role == DOCUMENT and paths.suffix(target) not in RST:
            return None
        return super().address(id, target, like, base)

    def _plain(self, id: str, source: str) -> list[Style]:
        roles = [Style(Reference("page", "", role=DOCUMENT))]
        return roles * (markup_of(self._folder, id) == "rst") + [Style(Reference("page.md", ""))]
