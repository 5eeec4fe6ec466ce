"""`linkwise audit` and `dismiss`."""

from enum import StrEnum
from typing import Annotated

import typer

from linkwise.cli.output import print_table, say
from linkwise.cli.remote import AsJson, Collection, Url, connect
from linkwise.cli.results import Columns, Filter, Limit, Offset, columns, read_paging, show


class Kind(StrEnum):
    ORPHANS = "orphans"
    DANGLING = "dangling"
    DUPLICATES = "duplicates"
    UNFOCUSED = "unfocused"
    ODD_LINKS = "odd-links"


_COLUMNS: dict[Kind, Columns] = {
    Kind.ORPHANS: columns("id", "title"),
    Kind.DANGLING: columns("source", "target"),
    Kind.DUPLICATES: columns("score", "source", "target"),
    Kind.UNFOCUSED: columns("score", "id", "reason"),
    Kind.ODD_LINKS: columns("score", "source", "target", "reason"),
}


def audit(
    kind: Annotated[
        Kind | None, typer.Argument(help="Without one, each is counted.", show_default=False)
    ] = None,
    dismissed: Annotated[
        bool, typer.Option("--dismissed", help="The dismissed findings instead.")
    ] = False,
    min_score: Annotated[
        float | None, typer.Option(help="For unfocused and odd-links, 0.5 unless given.")
    ] = None,
    filter: Filter = None,
    limit: Limit = 10,
    offset: Offset = 0,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """List the pages and links that an editor should look at."""
    paging = read_paging(filter, limit, offset)
    paging["min_score"] = min_score
    with connect(url, collection) as client:
        reply = client.audit((kind or Kind.ORPHANS).value, dismissed=dismissed, **paging)
    if kind is None and not as_json:
        print_table(["Kind", "Findings"], ([k, f"{n:,}"] for k, n in reply["counts"].items()))
        return
    show(reply, _COLUMNS[Kind(reply["kind"])], as_json=as_json)
    if reply["next"] and not as_json:
        total = reply["counts"][reply["kind"]]
        say(f"{total:,} in all; --offset {offset + limit} shows the next.", aside=True)


def dismiss(
    kind: Annotated[Kind, typer.Argument(show_default=False)],
    id: Annotated[str, typer.Argument(help="The finding's id, or source.", show_default=False)],
    target: Annotated[str | None, typer.Argument(help="Of a pair.", show_default=False)] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False,
    url: Url = None,
    collection: Collection = "default",
) -> None:
    """Take a finding off the audit for good."""
    with connect(url, collection) as client:
        client.dismiss(kind.value, id, target, undo=undo)
