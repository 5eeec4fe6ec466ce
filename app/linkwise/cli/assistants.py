"""`linkwise mcp`."""

from contextlib import suppress
from typing import Annotated

import typer

from linkwise.cli.remote import Collection, Url, connect, describe_error, parse_object


def mcp(
    filter: Annotated[
        str | None,
        typer.Option(metavar="JSON", help="The assistant sees only the pages that this admits."),
    ] = None,
    allow_writes: Annotated[
        bool, typer.Option("--allow-writes", help="Add tools that store pages and verdicts.")
    ] = False,
    url: Url = None,
    collection: Collection = "default",
) -> None:
    """Give an assistant the collection, as an MCP server on standard input and output."""
    from linkwise.assistants.server import create_server
    from linkwise.client.scope import Scope

    admitted = parse_object("--filter", filter)
    if admitted and allow_writes:
        raise typer.BadParameter("--filter cannot limit writes, so leave out --allow-writes")
    with connect(url, collection) as client, suppress(KeyboardInterrupt):
        create_server(Scope(client, admitted), describe_error, allow_writes=allow_writes).run()
