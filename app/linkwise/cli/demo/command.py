"""`linkwise demo`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from linkwise.cli.operate import read_settings
from linkwise.cli.output import say
from linkwise.cli.results import DOCUMENT_COLUMNS, LINK_COLUMNS, show
from linkwise.cli.train import follow
from linkwise.errors import ConflictError

if TYPE_CHECKING:
    from linkwise.client import Client

_EXAMPLE = "numpy.linalg.svd"
_DRAFT = "Smooth the signal with a low-pass filter, then find its peaks."
_QUERY = "shortest path in a graph"
_OWNER_FILE = "linkwise-demo.txt"


def demo(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free port.")] = 8000,
    data_dir: Annotated[
        Path, typer.Option(file_okay=False, help="Where the demo keeps its own data.")
    ] = Path("linkwise-demo"),
) -> None:
    """Serve NumPy's and SciPy's documentation, trained and ready to try. Downloads nothing."""
    from linkwise.cli.supervisor import running_service
    from linkwise.client import Client

    # Whatever the environment says of a real service's storage and keys is not for the demo.
    settings = read_settings(
        data_dir=data_dir,
        database_url=None,
        artifact_url=None,
        api_key=None,
        read_key=None,
        log_level="warning",
    )
    _claim(data_dir)
    say("Starting the service.")
    with (
        suppress(KeyboardInterrupt),
        running_service(settings, port=port) as service,
        Client(service.url) as client,
    ):
        say(f"It listens at {service.url}, and keeps its data in {data_dir}.")
        _load_and_train(client)
        _tour(client, service.url)
        service.wait()


def _claim(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()) and not (folder / _OWNER_FILE).exists():
            raise ConflictError(f"{folder} holds other data. Give the demo a new --data-dir.")
        (folder / _OWNER_FILE).write_text(
            "`linkwise demo` made this folder. It is safe to delete.\n"
        )
    except OSError as error:
        raise ConflictError(f"Cannot use {folder}: {error.strerror}") from None


def _load_and_train(client: "Client") -> None:
    from linkwise.cli.demo.docstrings import read_docstrings

    if client.request("GET", "/models")["active"] is not None:
        say("Using the documents and the models of the last run.")
        return
    say("Reading NumPy's and SciPy's docstrings.")
    documents = read_docstrings()
    client.upsert(documents)
    links = sum(len(document["links"]) for document in documents)
    say(f"Loaded {len(documents):,} documents, with {links:,} See Also entries as links. Training.")
    follow(client, client.train())


def _tour(client: "Client", url: str) -> None:
    from linkwise.client import ApiError

    with suppress(ApiError):  # whoever tried the demo before may have deleted the example
        similar = client.similar(_EXAMPLE, limit=5)
        say()
        say(f"Similar to {_EXAMPLE}:")
        show(similar, DOCUMENT_COLUMNS)
    say()
    say(f'Links for the draft "{_DRAFT}"')
    show(client.suggest_links({"text": _DRAFT}, limit=5), DOCUMENT_COLUMNS)
    say()
    say("Try these in another terminal:")
    say(f"  curl '{url}/search?q={_QUERY.replace(' ', '+')}&limit=3'")
    say(f"  curl '{url}/similar/{_EXAMPLE}?limit=3'")
    say(f"  curl '{url}/suggest-links?id={_EXAMPLE}&explain=true&limit=3'")
    say(f"  curl '{url}/words?word=matrix'")
    say()
    say("See Also entries that seem to be missing:")
    show(client.missing_links(limit=5), LINK_COLUMNS)
    say()
    say(f"Every route is described at {url}/docs")
    say(f"The console is at {url}/ (Ctrl-C stops).")
