"""`linkwise mirror`."""

import os
import signal
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from linkwise.cli.output import print_json, say
from linkwise.cli.remote import AsJson, Collection, Url, connect
from linkwise.messages import counted
from linkwise.models.registry import MODELS


def mirror(
    opensearch_url: Annotated[
        str,
        typer.Argument(
            metavar="OPENSEARCH_URL",
            help="A login is read from OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD.",
        ),
    ],
    index: Annotated[str, typer.Option(metavar="NAME", help="The alias that you will query.")],
    follow: Annotated[bool, typer.Option("--follow", help="Keep it in step, for ever.")] = False,
    model: Annotated[str, typer.Option(help=f"Whose vectors: auto, {', '.join(MODELS)}.")] = "auto",
    related: Annotated[
        int, typer.Option(min=0, max=100, help="Related pages for each document.")
    ] = 10,
    analyzer: Annotated[str, typer.Option(help="OpenSearch's, for the texts.")] = "english",
    shards: Annotated[
        int | None, typer.Option(min=1, help="Of each index.", show_default="the cluster's")
    ] = None,
    ca_cert: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="To trust, for https.")
    ] = None,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """Copy the collection to OpenSearch, or bring its copy up to date."""
    from linkwise.mirror import Layout, Mirror, connect_opensearch

    if model not in ("auto", *MODELS):
        raise typer.BadParameter(f"expected auto, {', '.join(MODELS)}", param_hint="--model")
    # A mounted secret often ends in a newline.
    user = os.getenv("OPENSEARCH_USERNAME", "").rstrip("\r\n")
    password = os.getenv("OPENSEARCH_PASSWORD", "").rstrip("\r\n")
    login = (user, password) if user or password else None
    with (
        closing(connect_opensearch(opensearch_url, login=login, ca_cert=ca_cert)) as cluster,
        connect(url, collection) as client,
    ):
        layout = Layout(model, related, analyzer, shards)
        keeper = Mirror(client, cluster, index, layout, lambda line: say(line, aside=True))
        if follow:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                keeper.follow()
            return
        outcome = keeper.sync()
    if as_json:
        print_json(outcome._asdict())
    else:
        held = counted(outcome.documents, "document")
        say(f"{index} has {held}: {outcome.written:,} written, {outcome.deleted:,} deleted.")
