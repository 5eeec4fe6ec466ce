"""`linkwise keys` and `linkwise whoami`."""

import json
import re
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from linkwise.cli.output import print_json, print_table, say
from linkwise.cli.remote import AsJson, Url, connect, parse_object

if TYPE_CHECKING:
    from linkwise.client.replies import Identity, Key

app = typer.Typer(no_args_is_help=True, help="Manage scoped keys, with LINKWISE_API_KEY.")

_UNITS = {"m": "minutes", "h": "hours", "d": "days"}
_KINDS = {
    "api_key": "LINKWISE_API_KEY, which opens everything.",
    "read_key": "LINKWISE_READ_KEY, which reads every collection.",
    "anonymous": "No key. This service needs none.",
}
_HEADERS = ("Id", "Name", "Role", "Collections", "Filter", "Fields", "Expires")


def _refuse_secret(id: str) -> str:
    if id.startswith("lw_"):  # or it would go into the service's log, as part of a path
        raise typer.BadParameter("give the key's id, not the key: `linkwise keys list` shows it")
    return id


KeyId = Annotated[
    str, typer.Argument(help="As `linkwise keys list` shows it.", callback=_refuse_secret)
]


class Role(StrEnum):
    READ = "read"
    REVIEW = "review"
    WRITE = "write"


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who holds it. Verdicts record this.")],
    role: Annotated[Role, typer.Option(help="review is read, and giving verdicts.")] = Role.READ,
    collections: Annotated[
        list[str] | None,
        typer.Option("--collection", "-c", show_default="all", help="Repeat it for several."),
    ] = None,
    filter: Annotated[
        str | None, typer.Option(metavar="JSON", help="The key sees only what this admits.")
    ] = None,
    fields: Annotated[
        list[str] | None,
        typer.Option(
            "--fields", metavar="FIELDS", show_default="all", help="The metadata it opens."
        ),
    ] = None,
    expires: Annotated[
        str | None,
        typer.Option(show_default="never", help="As 90m, 12h, 30d, or a date or time in UTC."),
    ] = None,
    url: Url = None,
    as_json: AsJson = False,
) -> None:
    """Make a key, and print it. It cannot be shown again."""
    admitted, end = parse_object("--filter", filter), None if expires is None else _time(expires)
    opened = [name.strip() for given in fields or () for name in given.split(",") if name.strip()]
    with connect(url, "default") as client:
        key = client.create_key(
            name,
            role.value,
            collections=collections or None,
            filter=admitted,
            fields=opened if fields else None,
            expires_at=end,
        )
    if as_json:
        print_json(key)
    else:
        say(key["key"])
        say(f"It is shown only this once. `linkwise keys revoke {key['id']}` ends it.", aside=True)


@app.command("list")
def list_keys(url: Url = None, as_json: AsJson = False) -> None:
    """Show the keys, newest first."""
    with connect(url, "default") as client:
        keys = client.keys()
    if as_json:
        print_json({"results": keys})
    elif keys:
        print_table(_HEADERS, map(_row, keys))
    else:
        say("No keys.", aside=True)


@app.command()
def enable(id: KeyId, url: Url = None, as_json: AsJson = False) -> None:
    """Let a suspended key work again. A restore suspends every key."""
    with connect(url, "default") as client:
        _confirm(client.enable_key(id), as_json=as_json)


@app.command()
def suspend(id: KeyId, url: Url = None, as_json: AsJson = False) -> None:
    """Stop a key until it is enabled."""
    with connect(url, "default") as client:
        _confirm(client.suspend_key(id), as_json=as_json)


@app.command()
def revoke(id: KeyId, url: Url = None, as_json: AsJson = False) -> None:
    """End a key at once."""
    with connect(url, "default") as client:
        client.revoke_key(id)
    if as_json:
        print_json({"revoked": id})
    else:
        say(f"Key {id} is revoked.")


def whoami(url: Url = None, as_json: AsJson = False) -> None:
    """Show which key the commands send, and what it is limited to."""
    with connect(url, "default") as client:
        identity = client.whoami()
    if as_json:
        print_json(identity)
    elif identity["kind"] == "scoped":
        print_table(_HEADERS, [_row(identity)])
    else:
        say(_KINDS[identity["kind"]])


def _confirm(key: "Key", *, as_json: bool) -> None:

    if as_json:
        print_json(key)
    else:
        state = "suspended" if key["suspended"] else "enabled"
        say(f"Key {key['id']} is {state}{', but has expired' if key['expired'] else ''}.")


def _row(key: "Key | Identity") -> list[str]:
    expires = f"{key['expires_at'][:16].replace('T', ' ')} UTC" if key["expires_at"] else "never"
    return [
        key["id"] or "",
        key["name"] or "",
        f"{key['role']} (suspended)" if key.get("suspended") else key["role"],
        ", ".join(key["collections"] or ["all"]),
        json.dumps(key["filter"], ensure_ascii=False) if key["filter"] else "none",
        "all" if key["fields"] is None else ", ".join(key["fields"]) or "none",
        f"{expires} (expired)" if key.get("expired") else expires,
    ]


def _time(text: str) -> datetime:
    try:
        if span := re.fullmatch(r"(\d+)([mhd])", text):
            return datetime.now(UTC) + timedelta(**{_UNITS[span[2]]: int(span[1])})
        time = datetime.fromisoformat(text)
    except (ValueError, OverflowError):
        advice = "expected a span such as 30d, or a date such as 2030-01-31"
        raise typer.BadParameter(advice, param_hint="--expires") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
