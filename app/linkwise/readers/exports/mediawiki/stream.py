"""A dump's XML, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from linkwise.errors import InvalidInputError
from linkwise.readers.xml import feed, xml_parser

_CHUNK = 256 * 1024
_MAX_REVISION_BYTES = 32 << 20
_DEEPEST = 20
_KEPT = {
    "siteinfo": {"base", "case"},
    "namespaces": {"namespace"},
    "page": {"title"},
    "revision": {"timestamp", "model", "text"},
}
_RECORDS = {"page", "revision", "upload", "logitem"}


@dataclass
class SiteInfo:
    base: str = ""
    """The address of the main page."""
    case: str = "first-letter"
    namespaces: dict[int, str] = field(default_factory=dict)


@dataclass
class WikiPage:
    title: str = ""
    redirect: str = ""
    revision: dict[str, str] = field(default_factory=dict)
    """The newest one's `timestamp`, `model` and `text`."""


class PageStream:
    def __init__(self, stream: IO[bytes]) -> None:
        self.site = SiteInfo()
        """Complete once the first page has come."""
        self._stream = stream
        self._open = [""]
        self._text: list[str] | None = None
        self._namespace = ""
        self._page, self._revision = WikiPage(), dict[str, str]()
        self._ready: list[WikiPage] = []
        self._since_record = 0

    def __iter__(self) -> Iterator[WikiPage]:
        parser = xml_parser()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        # XML allows nothing before its declaration, but a blank line there is a common slip.
        chunk = self._stream.read(_CHUNK).lstrip()
        while True:
            self._since_record += len(chunk)
            if self._since_record > _MAX_REVISION_BYTES:
                raise InvalidInputError(
                    f"a page of a dump may have {_MAX_REVISION_BYTES >> 20} MB at most"
                )
            try:
                feed(parser, chunk, is_last=not chunk)
            except InvalidInputError:
                yield from self._ready
                raise
            yield from self._ready
            self._ready.clear()
            if not chunk:
                return
            chunk = self._stream.read(_CHUNK)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name in _KEPT.get(self._open[-1], ()):
            self._text, self._namespace = [], attributes.get("key", "")
        elif name == "redirect":
            self._page.redirect = attributes.get("title", "")
        self._open.append(name)
        if len(self._open) > _DEEPEST:
            raise InvalidInputError("the XML is nested too deeply for a MediaWiki dump")

    def _characters(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def _end(self, name: str) -> None:
        self._open.pop()
        if self._text is not None and name in _KEPT.get(self._open[-1], ()):
            self._keep(name, "".join(self._text))
            self._text = None
        elif name == "revision":
            if self._revision.get("timestamp", "") >= self._page.revision.get("timestamp", ""):
                self._page.revision = self._revision
            self._revision = {}
        elif name == "page":
            self._ready.append(self._page)
            self._page = WikiPage()
        if name in _RECORDS:
            self._since_record = 0

    def _keep(self, name: str, text: str) -> None:
        if name == "title":
            self._page.title = text
        elif name == "namespace":
            if self._namespace.removeprefix("-").isdecimal() and len(self._namespace) < 10:
                self.site.namespaces[int(self._namespace)] = text.strip()
        elif name in _KEPT["siteinfo"]:
            setattr(self.site, name, text.strip())
        else:
            self._revision[name] = text
