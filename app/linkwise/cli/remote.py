"""What the commands that talk to a running service share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import orjson
import typer

from linkwise.errors import LinkwiseError
from linkwise.messages import printable

if TYPE_CHECKING:
    from linkwise.client import Client

Url = Annotated[
    str | None,
    typer.Option(
        envvar="LINKWISE_URL",
        show_default="http://127.0.0.1:8000",
        help="The service. Its key is read from LINKWISE_API_KEY or LINKWISE_READ_KEY.",
    ),
]
Collection = Annotated[str, typer.Option("--collection", "-c", help="The collection.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]

_ADVICE = {
    "unreachable": "Start the service with `linkwise serve`, or name it with --url.",
    "model_not_ready": "Run `linkwise train` first.",
    "collection_not_allowed": "Name one of the key's collections with --collection.",
    401: "Set LINKWISE_API_KEY or LINKWISE_READ_KEY.",
}


@contextmanager
def connect(url: str | None, collection: str) -> Iterator["Client"]:
    from linkwise.client import Client

    try:
        with Client(url, collection=collection) as client:
            yield client
    except LinkwiseError as error:
        raise LinkwiseError(describe_error(error), code=error.code) from error
    except UnicodeEncodeError:
        raise LinkwiseError(
            "An argument is not valid text: check the terminal's encoding"
        ) from None


def describe_error(error: LinkwiseError) -> str:
    advice = _ADVICE.get(error.code) or _ADVICE.get(getattr(error, "status", 0))
    return "\n".join(filter(None, [printable(error.detail), advice]))


def parse_object(option: str, text: str | None) -> dict[str, Any] | None:
    value = parse_json(option, text)
    if not (text is None or isinstance(value, dict)):
        raise typer.BadParameter("expected a JSON object", param_hint=option)
    return None if text is None else dict(value)


def parse_json(option: str, text: str | None) -> Any:
    try:
        return None if text is None else orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise typer.BadParameter(f"not valid JSON: {error}", param_hint=option) from None


def read_stdin() -> str:
    from linkwise.readers.decoding import decode

    return decode(typer.get_binary_stream("stdin").read())
