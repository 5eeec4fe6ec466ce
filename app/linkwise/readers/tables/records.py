"""A file of records, gzipped or not, as documents or as links."""

import csv
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from linkwise.readers.compression import decompressed
from linkwise.readers.decoding import detect_encoding, open_text
from linkwise.readers.formats import NDJSON, TABLES, format_of
from linkwise.readers.tables.csv import (
    DOCUMENT_FIELDS,
    FORMATS,
    LINK_FIELDS,
    Columns,
    columns_of,
    read_csv_documents,
    read_csv_links,
)
from linkwise.readers.tables.json import read_json, read_ndjson
from linkwise.readers.tables.rows import OnError, Row, RowError, read_lines
from linkwise.readers.tables.table import column_name, find_table
from linkwise.records import Section

_JSON = (".json", *NDJSON)
_LINES_SAMPLED = 50
_MAX_PAIR_CHARACTERS = 1_000_000


@dataclass
class RecordFile:
    path: Path
    encoding: str | None = None
    columns: Columns = field(default_factory=dict)
    decimal: str | None = None
    _raw: IO[bytes] | None = field(default=None, init=False)

    def position(self) -> int:
        return 0 if self._raw is None or self._raw.closed else self._raw.tell()

    def holds_links(self) -> bool:
        """Whether it has a source and a target, and neither a title nor a text."""
        with self._open() as stream:
            if format_of(self.path) in _JSON:
                rows = islice(self._json_rows(stream, lambda _: None), 1)
                names = {column_name(key) for row in rows for key in row.value}
            else:
                known = self._names(*LINK_FIELDS, *DOCUMENT_FIELDS)
                table = find_table(stream, known, self.encoding)
                names = set(table.names if table else ())
        return names >= self._names(*LINK_FIELDS) and not names & self._names("title", "text")

    def guessed_encoding(self) -> str | None:
        if self.encoding or format_of(self.path) not in TABLES:
            return None
        with self._open() as stream:
            encoding = detect_encoding(stream)
        return None if encoding.startswith("utf") else encoding

    def documents(self, on_error: OnError) -> Iterator[Row]:
        with self._open() as stream:
            if format_of(self.path) in _JSON:
                for number, record in self._json_rows(stream, on_error):
                    document = self._document(record)
                    if "id" in self.columns and "id" not in document:
                        on_error(RowError(number, f"there is no {self.columns['id']!r}"))
                    else:
                        yield Row(number, document)
            else:
                yield from read_csv_documents(
                    stream,
                    encoding=self.encoding,
                    columns=self.columns,
                    decimal=self.decimal,
                    on_error=on_error,
                )

    def links(self, on_error: OnError) -> Iterator[Row]:
        """A file with no such header holds two ids a line, as graph tools write them."""
        has_header = self.holds_links() or set(self.columns).intersection(LINK_FIELDS)
        with self._open() as stream:
            if format_of(self.path) in _JSON:
                for number, record in self._json_rows(stream, on_error):
                    yield Row(number, self._take(record, LINK_FIELDS))
            elif has_header:
                yield from read_csv_links(
                    stream, encoding=self.encoding, columns=self.columns, on_error=on_error
                )
            else:
                yield from self._pairs(stream, on_error)

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        with self.path.open("rb") as self._raw, decompressed(self._raw) as stream:
            yield stream

    @cached_property
    def _column_of(self) -> dict[str, str]:
        return columns_of((*DOCUMENT_FIELDS, *LINK_FIELDS), self.columns)

    def _names(self, *fields: str) -> set[str]:
        return {self._column_of[name] for name in fields}

    def _json_rows(self, stream: IO[bytes], on_error: OnError) -> Iterator[Row]:
        is_array = stream.read(100).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[")
        if format_of(self.path) in NDJSON and not is_array:
            yield from read_ndjson(stream, encoding=self.encoding, on_error=on_error)
            return
        for row in read_json(stream, encoding=self.encoding, on_error=on_error, unwrap=True):
            yield from self._unwrap(row)

    def _unwrap(self, row: Row) -> list[Row]:
        """APIs wrap their records, as in `{"count": 2, "results": [...]}`."""
        lists = [
            value
            for value in row.value.values()
            if isinstance(value, list) and value and all(isinstance(item, dict) for item in value)
        ]
        if len(lists) != 1 or self._take(dict(row.value), ("id", "title", "text", "source")):
            return [row]
        return [Row(number, record) for number, record in enumerate(lists[0], 1)]

    def _document(self, record: dict[str, Any]) -> dict[str, Any]:
        document = self._take(record, DOCUMENT_FIELDS)
        document |= {name: record.pop(name) for name in _exported_fields(record, document)}
        if record.get("format") in FORMATS:  # it stays metadata too, as any other value does
            document["format"] = record["format"]
        for name in ("title", "text"):
            if type(document.get(name)) in (int, float):  # a film called 1917
                document[name] = str(document[name])
        if record and isinstance(metadata := document.get("metadata", {}), dict):
            document["metadata"] = record | metadata
        return document

    def _take(self, record: dict[str, Any], fields: tuple[str, ...]) -> dict[str, Any]:
        """Move the fields out of a record. Names match as a table's headers do."""
        keys = {column_name(key): key for key in record} | {key: key for key in record}
        used = {name: keys[column] for name in fields if (column := self._column_of[name]) in keys}
        taken = {name: record[key] for name, key in used.items()}
        for key in used.values():
            record.pop(key, None)
        for name in self.columns.keys() & fields - used.keys():
            taken[name] = _pop(record, self.columns[name])
        return {name: value for name, value in taken.items() if value is not None}

    def _pairs(self, stream: IO[bytes], on_error: OnError) -> Iterator[Row]:
        with open_text(stream, self.encoding or detect_encoding(stream)) as text:
            lines = _filled_lines(text)
            head = list(islice(lines, _LINES_SAMPLED))
            common = (
                mark for mark in "\t,;" if 2 * sum(mark in line for _, line in head) > len(head)
            )
            delimiter = next(common, " ")
            for number, line in chain(head, lines):
                parsed = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
                cells = [cell.strip() for cell in next(parsed)]
                if len(cells) < 2:
                    on_error(RowError(number, f"expected a source and a target, not {line[:40]!r}"))
                else:
                    yield Row(number, dict(zip(LINK_FIELDS, cells, strict=False)))


def _exported_fields(record: dict[str, Any], document: dict[str, Any]) -> Iterator[str]:
    """Other programs' records use these names too, so only the service's own shape counts."""
    sections, fragments = record.get("sections"), record.get("fragments")
    links, keys = document.get("links"), set(Section._fields)
    is_list = sections and isinstance(sections, list)
    if is_list and all(isinstance(each, dict) and each.keys() == keys for each in sections or ()):
        yield "sections"
    if fragments and isinstance(fragments, dict) and isinstance(links, list):
        targets = set(map(str, links))
        if all(name in targets and isinstance(ids, list) for name, ids in fragments.items()):
            yield "fragments"
    reviewers, verdicts = record.get("reviewers"), map(document.get, ("accepted", "rejected"))
    if reviewers and isinstance(reviewers, dict):
        judged = {str(name) for names in verdicts if isinstance(names, list) for name in names}
        if all(name in judged and isinstance(by, str) for name, by in reviewers.items()):
            yield "reviewers"
    if document.keys() >= {"accepted", "rejected", "anchors"}:
        yield from (name for name in ("verdicts", "link_spans", "unlinkable") if record.get(name))
    if isinstance(record.get("metadata_owners"), dict) and "metadata" in document:
        yield "metadata_owners"


def _filled_lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(text), 1):
        if len(line) > _MAX_PAIR_CHARACTERS:
            raise RowError(number, f"an edge may have {_MAX_PAIR_CHARACTERS:,} characters at most")
        if (line := line.strip()).strip(",;") and line[0] not in "#%":
            yield number, line


def _pop(record: dict[str, Any], name: str) -> Any:
    """`name` may be a path into nested objects, such as `fields.body`."""
    holder: Any = record
    while isinstance(holder, Mapping) and name not in holder and "." in name:
        outer, _, name = name.partition(".")
        holder = holder.get(outer)
    return holder.pop(name, None) if isinstance(holder, dict) else None
