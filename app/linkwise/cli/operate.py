"""The commands that run the service and look after its data. They read `LINKWISE_*` settings."""

import os
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from linkwise.errors import DamagedArtefactError, InvalidInputError
from linkwise.messages import counted

if TYPE_CHECKING:
    from linkwise.settings import Settings


def read_settings(**overrides: Any) -> "Settings":
    from pydantic import ValidationError

    from linkwise.settings import Settings

    try:
        return Settings(**overrides)
    except ValidationError as error:
        # Without the values, which may be secrets.
        problems = [
            "".join(f"LINKWISE_{name}: ".upper() for name in problem["loc"][:1]) + problem["msg"]
            for problem in error.errors()
        ]
        raise InvalidInputError("; ".join(problems)) from None


class HelpWithSettings(TyperCommand):
    """Its help lists the settings, which are too slow to import for every command."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        super().format_help(ctx, formatter)
        from linkwise.settings import Settings

        typer.echo("These variables are read at the start. Give every process the same values.\n")
        for name, field in Settings.model_fields.items():
            default = "" if field.default in (None, ()) else str(field.default).lower()
            typer.echo(f"LINKWISE_{name.upper()}={default}\n    {field.description}")


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free port.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="The number of API processes.")] = 1,
    worker: Annotated[bool, typer.Option(help="Also run a training worker.")] = True,
    allow_anonymous: Annotated[
        bool, typer.Option("--allow-anonymous", help="Listen beyond loopback with no key.")
    ] = False,
) -> None:
    """Migrate the database, then serve the API, with a worker beside it."""
    import logging

    from linkwise.cli.supervisor import running_service
    from linkwise.logs import configure_logging

    settings = read_settings(allow_anonymous=True) if allow_anonymous else read_settings()
    configure_logging(settings)
    with (
        suppress(KeyboardInterrupt),
        running_service(settings, host=host, port=port, workers=workers, worker=worker) as service,
    ):
        logging.getLogger(__name__).info("Linkwise is ready at %s", service.url)
        service.wait()


def worker() -> None:
    """Run training and indexing jobs, for an API that is served with --no-worker."""
    from linkwise.processes import python_command

    read_settings()
    command = python_command("linkwise_worker")
    os.execv(command[0], command)


def migrate() -> None:
    """Create the database's tables, or bring them up to date."""
    from linkwise.store.database import Database

    with closing(Database(read_settings())) as database:
        database.migrate()
    typer.echo("The database is up to date.")


def forget_lost() -> None:
    """Give up the versions and indexes that are gone from the artefact store, even all of them."""
    from linkwise.store import damage
    from linkwise.store.artefacts import ArtefactStore
    from linkwise.store.database import Database

    settings = read_settings()
    with closing(Database(settings)) as database:
        database.migrate()
        count = damage.forget_lost(database, ArtefactStore(settings))
    typer.echo(f"Gave up {counted(count, 'artefact')}.")


def backup(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder to write to.")],
) -> None:
    """Copy all collections, feedback and versions to a folder, while the service runs."""
    from linkwise.services.documents.backup import back_up

    copied = back_up(read_settings(), folder)
    typer.echo(f"Backed up {copied} to {folder}.")
    _report_losses(copied.damaged)


def restore(
    folder: Annotated[Path, typer.Argument(help="A folder that `linkwise backup` wrote.")],
    enable_keys: Annotated[
        bool,
        typer.Option(
            "--enable-keys",
            help="Let the restored keys work at once, also any that were revoked since the backup.",
        ),
    ] = False,
) -> None:
    """Load a backup into an empty database, of either kind."""
    from linkwise.services.documents.backup import restore_from

    copied = restore_from(read_settings(), folder, enable_keys=enable_keys)
    typer.echo(f"Restored {copied}. A worker will index them.")
    if copied.suspended_keys:
        typer.echo(
            f"Suspended keys: {copied.suspended_keys:,}. `linkwise keys list` shows them, and "
            "`linkwise keys enable ID` lets one work again."
        )
    _report_losses(copied.damaged)


def _report_losses(keys: list[str]) -> None:
    if keys:
        raise DamagedArtefactError(f"Left out, since missing or corrupt: {', '.join(keys)}.")
