"""Documents and links from CSV or TSV, as people and spreadsheets save them."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import IO, Any

import orjson

from linkwise.errors import InvalidInputError
from linkwise.readers.cells import Convert, infer_types
from linkwise.readers.rows import OnError, Row, RowError, refuse
from linkwise.readers.table import Table, column_name, find_table

LIST_FIELDS = ("links", "aliases", "accepted", "rejected")
DOCUMENT_FIELDS = ("id", "title", "text", "anchors", "metadata", *LIST_FIELDS)
LINK_FIELDS = ("source", "target")

Columns = Mapping[str, str]
"""From a field to the column that holds it, where their names differ."""


def read_csv_documents(
    stream: IO[bytes],
    *,
    encoding: str | None = None,
    columns: Columns | None = None,
    decimal: str | None = None,
    on_error: OnError = refuse,
) -> Iterator[Row]:
    """Columns that are no document field become metadata. The stream must be seekable."""
    fields = _fields_by_column(DOCUMENT_FIELDS, columns)
    table = find_table(stream, fields, encoding)
    if table is None:
        return
    _require(table, fields, any, ("title", "text"))
    for field in set(columns or ()).intersection(DOCUMENT_FIELDS):
        _require(table, fields, all, (field,))
    others = [name for name in table.names if name not in fields]
    types = infer_types(table.rows(lambda _: None), others, decimal)
    for number, cells in table.rows(on_error):
        try:
            document = _document(cells, fields, types)
        except InvalidInputError as error:
            on_error(RowError(number, error.detail))
        else:
            yield Row(number, document)


def read_csv_links(
    stream: IO[bytes],
    *,
    encoding: str | None = None,
    columns: Columns | None = None,
    on_error: OnError = refuse,
) -> Iterator[Row]:
    """`{"source", "target"}` rows. Other columns, such as a weight, are left out."""
    fields = _fields_by_column(LINK_FIELDS, columns)
    table = find_table(stream, fields, encoding)
    if table is None:
        return
    _require(table, fields, all, LINK_FIELDS)
    for number, cells in table.rows(on_error):
        yield Row(number, {field: cells[name] for name, field in fields.items()})


def parse_list(field: str, cell: str) -> list[Any]:
    """A JSON array, or ids between vertical bars."""
    if cell.startswith("[") and cell.endswith("]"):
        return list(_parse_json(field, cell))
    return [item.strip() for item in cell.split("|") if item.strip()]


def _fields_by_column(fields: Collection[str], columns: Columns | None) -> dict[str, str]:
    renamed = {column_name(name): f for f, name in (columns or {}).items() if f in fields}
    return {field: field for field in fields if field not in renamed.values()} | renamed


def _require(
    table: Table,
    fields: Mapping[str, str],
    enough: Callable[[Iterator[bool]], bool],
    needed: Collection[str],
) -> None:
    names = [name for name, field in fields.items() if field in needed]
    if not enough(name in table.names for name in names):
        wanted = (" or " if enough is any else " and ").join(map(repr, names))
        found = ", ".join(repr(name[:40]) for name in table.names[:20])
        raise InvalidInputError(
            f"no header names {wanted}; row {table.header_row} has {found}. "
            "Rename the columns, or map them with `linkwise import --column FIELD=NAME`"
        )


def _document(
    cells: Mapping[str, str], fields: Mapping[str, str], types: Mapping[str, Convert]
) -> dict[str, Any]:
    document: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    for name, cell in cells.items():
        field = fields.get(name)
        if field in LIST_FIELDS:
            document[field] = parse_list(field, cell)
        elif not cell:
            continue
        elif field is None:
            metadata[name.removeprefix("metadata.")] = types[name](cell)
        elif field in ("anchors", "metadata"):
            document[field] = _parse_json(field, cell)
            if not isinstance(document[field], dict):
                raise InvalidInputError(f"{field}: expected a JSON object, not {cell[:40]!r}")
        else:
            document[field] = cell
    if metadata:
        document["metadata"] = document.get("metadata", {}) | metadata
    return document


def _parse_json(field: str, cell: str) -> Any:
    try:
        return orjson.loads(cell)
    except orjson.JSONDecodeError as error:
        raise InvalidInputError(f"{field}: {cell[:40]!r} is not valid JSON: {error.msg}") from None
