"""What the commands that list results share: their options and their table."""

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from linkwise.cli.output import Cell, print_json, print_table, say
from linkwise.cli.remote import parse_object
from linkwise.messages import counted

if TYPE_CHECKING:
    from linkwise.client.client import Paging

Limit = Annotated[int, typer.Option("--limit", "-n", min=1, help="How many results.")]
Offset = Annotated[int, typer.Option(min=0, help="How many to pass over first.")]
Filter = Annotated[
    str | None, typer.Option(metavar="JSON", help="""On metadata, as in '{"team": "infra"}'.""")
]
Fields = Annotated[
    list[str] | None,
    typer.Option("--fields", metavar="FIELDS", show_default="all", help="The metadata to return."),
]
Model = Annotated[str | None, typer.Option(help="auto, or a model such as geld or encoder.")]
Columns = Mapping[str, Callable[[Any], Cell]]


def columns(*fields: str) -> Columns:
    return {field.capitalize(): itemgetter(field) for field in fields}


DOCUMENT_COLUMNS = columns("score", "id", "title")
LINK_COLUMNS = columns("score", "source", "target")


def show(reply: Mapping[str, Any], columns: Columns, *, as_json: bool = False) -> None:
    if as_json:
        print_json(reply)
        return
    if results := reply["results"]:
        print_table(list(columns), ([get(row) for get in columns.values()] for row in results))
    show_gaps(reply)


def show_gaps(reply: Mapping[str, Any]) -> None:
    """Say if a reply is empty, or lacks what the service has yet to work through."""
    if not reply["results"]:
        say("No results.", aside=True)
    if reply.get("ready") is False:
        say("The worker has yet to look through the latest version. Try again soon.", aside=True)
    if reply.get("pending"):
        say(f"Not indexed yet: {counted(reply['pending'], 'document')}.", aside=True)


def read_fields(given: list[str] | None) -> str | None:
    return ",".join(given) if given else None


def read_paging(filter: str | None, limit: int, offset: int) -> "Paging":
    return {"filter": parse_object("--filter", filter), "limit": limit, "offset": offset}
