"""`linkwise similar` and `suggest`."""

from enum import StrEnum
from typing import Annotated

import typer

from linkwise.cli.remote import AsJson, Collection, Url, connect, read_stdin
from linkwise.cli.results import (
    DOCUMENT_COLUMNS,
    LINK_COLUMNS,
    Columns,
    Fields,
    Filter,
    Limit,
    Model,
    Offset,
    read_fields,
    read_paging,
    show,
)

Draft = Annotated[
    str | None, typer.Option("--text", help="An unsaved text in place of an id; - reads stdin.")
]
Id = Annotated[str | None, typer.Argument(help="A stored document.", show_default=False)]


class Direction(StrEnum):
    OUT = "out"
    IN = "in"


_EVIDENCE_COLUMNS: Columns = {
    "Anchor": lambda result: (result.get("anchor") or {}).get("text", ""),
    "Shared words": lambda result: ", ".join(result["evidence"]["words"][:5]),
}


def similar(
    id: Id = None,
    text: Draft = None,
    model: Model = None,
    fields: Fields = None,
    filter: Filter = None,
    limit: Limit = 10,
    offset: Offset = 0,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """List the documents nearest to one, or to a text."""
    subject, paging = _subject(id, text), read_paging(filter, limit, offset)
    if subject is None:
        raise typer.BadParameter("give a document's id, or --text")
    with connect(url, collection) as client:
        reply = client.similar(subject, model=model, fields=read_fields(fields), **paging)
    show(reply, DOCUMENT_COLUMNS, as_json=as_json)


def suggest(
    id: Id = None,
    text: Draft = None,
    direction: Annotated[
        Direction, typer.Option(help="in: the documents that should link to this one.")
    ] = Direction.OUT,
    explain: Annotated[bool, typer.Option("--explain", help="Add anchors and evidence.")] = False,
    include_backlinks: Annotated[
        bool, typer.Option("--include-backlinks", help="Also offer pages linked the other way.")
    ] = False,
    fields: Fields = None,
    filter: Filter = None,
    limit: Limit = 10,
    offset: Offset = 0,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """List the links that a document or a text lacks; with neither, the collection's best."""
    subject, paging = _subject(id, text), read_paging(filter, limit, offset)
    if subject is None and direction is Direction.IN:
        raise typer.BadParameter("--direction needs a document's id, or --text")
    backlinks, evidence = include_backlinks or None, _EVIDENCE_COLUMNS if explain else {}
    with connect(url, collection) as client:
        if subject is None:
            links = client.missing_links(explain=explain, include_backlinks=backlinks, **paging)
            show(links, {**LINK_COLUMNS, **evidence}, as_json=as_json)
        else:
            reply = client.suggest_links(
                subject,
                direction=direction.value,
                explain=explain,
                include_backlinks=backlinks,
                fields=read_fields(fields),
                **paging,
            )
            show(reply, {**DOCUMENT_COLUMNS, **evidence}, as_json=as_json)


def _subject(id: str | None, text: str | None) -> str | dict[str, str] | None:
    if text is None:
        return id
    if id is not None:
        raise typer.BadParameter("give an id or --text, not both")
    return {"text": read_stdin() if text == "-" else text}
