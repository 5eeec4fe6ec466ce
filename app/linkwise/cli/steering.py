"""`linkwise search-settings`, `queries` and `click`."""

import json
from itertools import islice
from typing import Annotated

import typer

from linkwise.cli.output import print_json, say
from linkwise.cli.remote import AsJson, Collection, Url, connect, parse_object, read_stdin
from linkwise.cli.results import Columns, Limit, show
from linkwise.messages import counted

_COLUMNS: Columns = {
    "Searches": lambda row: f"{row['searches']:,}",
    "Unanswered": lambda row: f"{row['unanswered']:,}",
    "Clicks": lambda row: f"{row['clicks']:,}",
    "Query": lambda row: row["q"],
}


def search_settings(
    patch: Annotated[
        str | None,
        typer.Argument(
            help="""JSON, as in '{"log_days": 30}', or - for stdin. null resets a key."""
        ),
    ] = None,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """Show the language, searchable fields, boosts, pins and log days, or change some."""
    changes = parse_object("PATCH", read_stdin() if patch == "-" else patch)
    with connect(url, collection) as client:
        current = (
            client.search_settings() if changes is None else client.patch_search_settings(changes)
        )
    if as_json:
        print_json(current)
        return
    for name, value in current.items():
        if name != "pending":
            say(f"{name}: {json.dumps(value, ensure_ascii=False)}")
    if current["pending"]:
        say(f"Still to be indexed: {counted(current['pending'], 'document')}.", aside=True)


def queries(
    unanswered: Annotated[
        bool, typer.Option("--unanswered", help="Those for which no result held all the words.")
    ] = False,
    days: Annotated[int | None, typer.Option(min=1, help="The last so many, with today.")] = None,
    limit: Limit = 50,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """List what readers searched for, commonest first."""
    with connect(url, collection) as client:
        found = list(islice(client.queries(days=days, unanswered=unanswered or None), limit))
        is_off = not found and not client.search_settings()["log_days"]
    show({"results": found}, _COLUMNS, as_json=as_json)
    if is_off:
        say(
            """The log is off. `linkwise search-settings '{"log_days": 30}'` turns it on.""",
            aside=True,
        )


def click(
    query: Annotated[str, typer.Argument(help="What a reader searched for.")],
    id: Annotated[str, typer.Argument(help="The result that they opened.")],
    url: Url = None,
    collection: Collection = "default",
) -> None:
    """Count a click in the query log."""
    with connect(url, collection) as client:
        client.click(query, id)
