"""Read each source's documents and links, stepping over what cannot be read."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from typing import Any

from linkwise.errors import InvalidInputError
from linkwise.folders.forks import forked_map
from linkwise.folders.importing.preparing import is_exported, prefixed, prepare
from linkwise.folders.importing.report import Report
from linkwise.folders.importing.sender import Item
from linkwise.folders.importing.sources import Options, Source
from linkwise.folders.importing.stored import Stored
from linkwise.messages import counted
from linkwise.readers.document import is_id
from linkwise.readers.exports.notion.rows import DatabaseFile
from linkwise.readers.pages.page import Page
from linkwise.readers.pages.printed import NoTextError
from linkwise.readers.pages.source_map import Places
from linkwise.readers.sites.folder import Folder
from linkwise.readers.tables.records import RecordFile
from linkwise.readers.tables.rows import DocumentFile, OnError, Row, RowError

_MOST_BAD_ROWS = 100
_PAGES_AHEAD = 24
_TEXT_LIKE = ("body", "content", "description", "abstract", "summary")

Edges = dict[str, dict[str, None]]
"""From each source to its targets, in order and once each."""


class Reading:
    def __init__(
        self, options: Options, report: Report, stored: Stored, advance: Callable[[int], None]
    ) -> None:
        """`advance` gets the number of bytes of files newly read."""
        self._options = options
        self._report = report
        self._stored = stored
        self._advance = advance
        self._page_paths: dict[str, Path] = {}
        self._bad_rows: Counter[str] = Counter()
        self._guessed: dict[Path, str] = {}
        self.edges: Edges = {}
        self.edge_files: dict[str, Path] = {}
        """Where each source of an edge was first seen."""
        self.edges_are_complete = False
        """Whether they stand for all of the documents' links, and so replace the stored ones."""
        self.damaged: set[str] = set()
        """The paths of the files of records of which something was skipped."""
        self.nameless: Counter[str] = Counter()
        """By such a path, the number of skipped rows whose id is unknown."""

    def load_edges(self, file: RecordFile) -> None:
        prefix = self._options.prefix
        ids: dict[str, str] = {}  # one string for each id, however many edges name it
        for number, edge in self._rows(file, file.links):
            try:
                source = prefixed("source", edge.get("source"), prefix)
                target = prefixed("target", edge.get("target"), prefix)
            except InvalidInputError as error:
                self.skip_row(str(file.path), number, error.detail)
            else:
                self.edges.setdefault(source, {})[ids.setdefault(target, target)] = None
                self.edge_files.setdefault(source, file.path)
                self._report.edges += 1

    def pages(self, source: Source) -> Iterator[Item]:
        if (folder := source.folder) is None:
            return
        for path, page in zip(source.pages, self._parsed_ahead(folder, source.pages), strict=True):
            id = self._options.prefix + folder.id(path)
            try:
                self._advance(path.stat().st_size)
                if reason := folder.left_out(path):
                    self._leave_out(source, id, path, reason)
                    continue
                document = folder.document(folder.id(path), *page) if page else folder.read(path)
                item = self._item(path, None, document, source.name)
                self._claim(id, path)
            except NoTextError as error:
                self._leave_out(source, id, path, error.detail)
                continue
            except (InvalidInputError, OSError) as error:
                self._report.skip(path, error)
                source.unreadable[id] = path
            else:
                yield item
            source.found += 1
        self._guessed |= folder.guessed

    def _parsed_ahead(
        self, folder: Folder, paths: Sequence[Path]
    ) -> Iterator[tuple[Page, Places | None] | None]:
        """On all cores. None for a page that is left to this process, such as one to report on."""

        def parse(path: Path) -> tuple[Page, Places | None] | None:
            with suppress(InvalidInputError, OSError):
                if folder.stands_alone(folder.id(path)) and not folder.left_out(path):
                    page = folder.page(path)
                    return None if path in folder.guessed else page
            return None

        if self._options.is_upload or not paths:  # an upload's limits are those of one process
            return repeat(None, len(paths))
        with suppress(InvalidInputError, OSError):
            folder.left_out(paths[0])  # surveys the site once, for all
        return forked_map(parse, paths, ahead=_PAGES_AHEAD)

    def records(self, source: Source) -> Iterator[Item]:
        for file in source.tables:
            count = None
            for count, (number, document) in enumerate(self._rows(file, file.documents)):
                if count == 0:
                    self._warn_of_unused_text(file.path, document)
                options = self._options
                restoring = is_exported(document) and not (options.source or options.prefix)
                source.found += 1
                try:
                    yield self._item(file.path, number, document, source.name, restoring=restoring)
                except InvalidInputError as error:
                    self.skip_row(str(file.path), number, error.detail)
                    with suppress(InvalidInputError):
                        source.unreadable[prefixed("id", document.get("id"), options.prefix)] = None
            if isinstance(file, DatabaseFile) and source.folder and str(file.path) in self.damaged:
                id = self._options.prefix + source.folder.id(file.path)
                source.unreadable[id] = None
                source.unread_folders.append(f"{id}/")  # the rows that have no page
            if count is None:
                source.empty.append(file.path if source.path.is_dir() else source.path)
        if not (source.found or source.tables or source.edge_lists):
            source.empty.append(source.path)

    def skip_row(self, path: str, number: int | None, reason: str) -> None:
        self._bad_rows[path] += 1
        self.damaged.add(path)
        self._report.skip(path, reason if number is None else RowError(number, reason))

    def conclude(self, sources: Sequence[Source]) -> None:
        """Reports what shows only once all is read."""
        if not self._report.skipped:
            for path in (path for source in sources for path in source.empty):
                self._report.skip(path, "no documents found")
        for assignment in self._options.assignments:
            if not assignment.matched:
                self._report.warnings.append(
                    f"--set {assignment.typed!r} matched no document. Its pattern is compared with "
                    "ids, which start inside the imported folder"
                )
        for path, encoding in list(self._guessed.items())[:1]:
            self._report.warnings.append(
                f"Not UTF-8: {counted(len(self._guessed), 'file')}. {self._report.shown(path)} "
                f"was read as {encoding}; "
                "if its text looks wrong, use --encoding"
            )

    def _leave_out(self, source: Source, id: str, path: Path, reason: str) -> None:
        self._report.ignore(path, reason)
        source.unpublished[id] = path
        # A site whose last page has become a draft is no failed mount.
        source.found += is_id(id) and self._stored.held(id) is not None

    def _warn_of_unused_text(self, path: Path, document: dict[str, Any]) -> None:
        metadata = document.get("metadata")
        if "text" not in document and isinstance(metadata, dict):
            for name in [name for name in metadata if name.lower() in _TEXT_LIKE][:1]:
                self._report.warnings.append(
                    f"{path} has no text, and {name!r} became metadata, which is not searched. "
                    f"To search it, use --column text={name}"
                )

    def _claim(self, id: str, path: Path) -> None:
        if (first := self._page_paths.setdefault(id, path)) != path:
            raise InvalidInputError(
                f"{self._report.shown(first)} has the same id: import their common parent folder, "
                "or each folder with its own --prefix"
            )

    def _item(
        self,
        path: Path,
        row: int | None,
        read: dict[str, Any],
        mark: str | None,
        *,
        restoring: bool = False,
    ) -> Item:
        options = self._options
        document = prepare(read, options.prefix, mark, options.assignments, restoring=restoring)
        # Edges ride with a document that sets its links, or each run would drop and add them again.
        if "links" in document or self.edges_are_complete:
            document["links"] = [*document.get("links", ()), *self.edges.get(document["id"], ())]
        return Item(row, str(path), document)

    def _rows(self, file: DocumentFile, read: Callable[[OnError], Iterator[Row]]) -> Iterator[Row]:
        path, done = str(file.path), 0

        def check_patience() -> None:
            if self._bad_rows[path] >= _MOST_BAD_ROWS:
                raise InvalidInputError(f"left unfinished after {_MOST_BAD_ROWS} bad rows")

        def on_error(error: RowError) -> None:
            self.skip_row(path, None, error.detail)
            self.nameless[path] += 1
            check_patience()

        try:
            for count, row in enumerate(read(on_error)):
                check_patience()
                if count % 256 == 0:
                    position = file.position()
                    self._advance(position - done)
                    done = position
                yield row
            self._advance(file.path.stat().st_size - done)
            if encoding := file.guessed_encoding():
                self._guessed[file.path] = encoding
        except (InvalidInputError, OSError) as error:
            self._report.skip(path, error)
            self.damaged.add(path)
            self.nameless[path] += 1
