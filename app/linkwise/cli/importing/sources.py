"""Sort the paths that a user names into pages, files of documents and edge lists."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from linkwise.cli.importing.assignments import Assignment
from linkwise.cli.importing.report import Report
from linkwise.cli.output import printable
from linkwise.errors import InvalidInputError
from linkwise.readers.formats import PAGES, RECORDS, format_of
from linkwise.readers.sites.detection import find_site
from linkwise.readers.sites.folder import Folder, walk
from linkwise.readers.tables.records import RecordFile


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, str] = field(default_factory=dict)
    exclude: Collection[str] = ()
    encoding: str | None = None
    decimal: str | None = None
    site: str | None = None
    base_url: str | None = None
    prefix: str = ""
    assignments: Sequence[Assignment] = ()
    source: str | None = None
    prune: bool = False
    dry_run: bool = False


@dataclass
class Source:
    """One path of the command line."""

    path: Path
    name: str | None
    """What its documents are marked with, so that a later run can prune them."""
    folder: Folder | None = None
    pages: list[Path] = field(default_factory=list)
    tables: list[RecordFile] = field(default_factory=list)
    edge_lists: list[RecordFile] = field(default_factory=list)
    is_whole_site: bool = False
    """Whether it has all pages of its kind, so that one that is absent was moved or deleted."""

    found: int = 0
    """How many documents have been met, read or not."""
    empty: list[Path] = field(default_factory=list)
    spared: set[str] = field(default_factory=set)
    """The ids of the pages that are there, and were not read."""
    unread_folders: list[str] = field(default_factory=list)
    """The starts of such ids."""
    is_incomplete: bool = False
    """Whether documents with unknown ids were left unread."""

    @property
    def files(self) -> list[Path]:
        return [*self.pages, *(file.path for file in self.tables)]

    def has_page(self, id: str) -> bool:
        folder = self.folder
        return bool(folder and id in folder.files and not folder.left_out(folder.files[id]))


class Finder:
    def __init__(self, options: Options, report: Report, cleanup: ExitStack) -> None:
        self._options = options
        self._report = report
        self._cleanup = cleanup
        self._parents: dict[Path, Folder] = {}

    def find(self, path: Path) -> Source:
        source = Source(path, self._options.source or self._default_name(path))
        if path == Path("-"):
            self._add_records(source, self._spool_stdin())
        elif path.is_dir():
            self._fill_from_folder(source)
        elif not path.is_file():
            self._skip(source, path, "not a regular file: pipe NDJSON into `linkwise import -`")
        elif format_of(path) in PAGES:
            source.folder, source.pages = self._parent_folder(path.parent), [path]
        elif format_of(path) in RECORDS:
            self._add_records(source, path)
        else:
            reason = (
                f"not a known kind of file: {', '.join(PAGES + RECORDS)}; unpack archives first"
            )
            self._skip(source, path, reason)
        return source

    def record_file(self, path: Path) -> RecordFile:
        options = self._options
        return RecordFile(path, options.encoding, options.columns, options.decimal)

    def _default_name(self, path: Path) -> str | None:
        """Two folders called `docs` must not prune each other, yet readers need not see paths."""
        if path == Path("-"):
            return None
        absolute = path.absolute().resolve()
        digest = hashlib.sha256(os.fsencode(f"{absolute}\0{self._options.prefix}")).hexdigest()
        return printable(f"{absolute.name}-{digest[:12]}")

    def _fill_from_folder(self, source: Source) -> None:
        root, report = source.path, self._report
        records = []
        unread: list[OSError] = []
        for path in walk(root, self._options.exclude, unread.append):
            if path.is_symlink() and not _stays_within(path, root):
                report.ignore(path, "linked to a folder, or from outside this one")
            elif format_of(path) not in PAGES + RECORDS or not path.is_file():
                report.ignore(path, "of other kinds")
            elif format_of(path) in PAGES:
                source.pages.append(path)
            else:
                records.append(path)
        source.folder = folder = self._folder(root, source.pages)
        source.is_whole_site = bool(source.pages)
        if source.pages and folder.site.label:
            report.sites.append((printable(str(root)), folder.site.label))
        for error in unread:
            report.skip(error.filename, error)
            if Path(error.filename) == root:
                source.is_incomplete = True
            else:
                source.unread_folders.append(
                    f"{self._options.prefix}{folder.id(Path(error.filename))}/"
                )
        for path in records:
            if source.pages:  # a site's package.json, or a note's attachment
                report.ignore(path, "of data among pages (name them to import them)")
            else:
                self._add_records(source, path)

    def _parent_folder(self, parent: Path) -> Folder:
        if parent not in self._parents:
            pages = [path for path in parent.glob("*") if format_of(path) in PAGES]
            self._parents[parent] = self._folder(parent, _files(pages))
        return self._parents[parent]

    def _folder(self, root: Path, pages: Iterable[Path]) -> Folder:
        options = self._options
        return Folder(
            root, pages, options.encoding, find_site(root, options.site, options.base_url)
        )

    def _skip(self, source: Source, path: Path, reason: str | Exception) -> None:
        self._report.skip(path, reason)
        source.is_incomplete = True

    def _add_records(self, source: Source, path: Path) -> None:
        file = self.record_file(path)
        try:
            (source.edge_lists if file.holds_links() else source.tables).append(file)
        except (InvalidInputError, OSError) as error:
            self._skip(source, path, error)

    def _spool_stdin(self) -> Path:
        """The readers look at a file's start before they read it."""
        path = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()), "stdin.ndjson")
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        return path


def _files(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if path.is_file()]


def _stays_within(link: Path, root: Path) -> bool:
    """A link in a cloned repository must not publish some other file of this machine."""
    return link.is_file() and link.resolve().is_relative_to(root.resolve())
