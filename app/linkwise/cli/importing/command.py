"""The command's options."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from linkwise.cli.output import print_json, progress_bar, say
from linkwise.cli.remote import AsJson, Collection, Url, connect
from linkwise.cli.site_options import READING, BaseUrl, Encoding, Exclude, Prefix, Site
from linkwise.cli.train import follow

INCOMPLETE = 3
"""The exit code when something was skipped, or pruning was refused."""

_SYNCING = "Keeping in step"


class DecimalMark(StrEnum):
    POINT = "."
    COMMA = ","


def import_files(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH...",
            exists=True,
            allow_dash=True,
            help="Folders or zips of pages; CSV, TSV, JSON or NDJSON files; MediaWiki dumps; "
            "- for stdin.",
        ),
    ] = None,
    site: Site = None,
    base_url: BaseUrl = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="GLOB:FIELD=VALUE",
            help="Metadata for the matching pages, over their own, as in 'hr/*:team=hr'.",
            rich_help_panel=READING,
        ),
    ] = None,
    links: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="An edge list, with or without a header.",
            rich_help_panel=READING,
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=NAME",
            help="The column that holds a field, as in text=Body.",
            rich_help_panel=READING,
        ),
    ] = None,
    exclude: Exclude = None,
    encoding: Encoding = None,
    decimal: Annotated[
        DecimalMark | None,
        typer.Option(help="The decimal mark, where a table leaves doubt.", rich_help_panel=READING),
    ] = None,
    prefix: Prefix = "",
    prune: Annotated[
        bool,
        typer.Option(
            "--prune",
            help="Delete the documents that this source had before and has no more.",
            rich_help_panel=_SYNCING,
        ),
    ] = False,
    source: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Name the source, where its path differs between runs.",
            rich_help_panel=_SYNCING,
        ),
    ] = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Only show what would change.", rich_help_panel=_SYNCING),
    ] = False,
    train: Annotated[bool, typer.Option("--train", help="Then train, and wait for it.")] = False,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """Load pages, tables or edge lists. A second run changes only what changed."""
    from linkwise.cli.importing import summary
    from linkwise.client.destination import RemoteDestination
    from linkwise.folders.importing.assignments import Assignment
    from linkwise.folders.importing.importer import run_import
    from linkwise.folders.importing.sources import Options

    if not paths and not links:
        raise typer.BadParameter("name a folder or a file to import")
    if prune and not source and Path("-") in (paths or ()):
        raise typer.BadParameter("--prune needs --source when reading standard input")
    try:
        assignments = [Assignment(typed) for typed in settings or ()]
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--set") from None
    options = Options(
        site=site,
        base_url=base_url,
        assignments=assignments,
        columns=_parse_columns(column or []),
        exclude=exclude or (),
        encoding=encoding,
        decimal=decimal.value if decimal else None,
        prefix=prefix,
        source=source,
        prune=prune,
        dry_run=dry_run,
    )
    with connect(url, collection) as client:
        with progress_bar() as bar:
            task = bar.add_task("Looking for files", total=None)

            def show(stage: str, done: int, total: int) -> None:
                bar.update(task, description=stage, completed=done, total=total)

            report = run_import(RemoteDestination(client), options, paths or [], links or [], show)
        if as_json:
            print_json(report.as_json())
        else:
            summary.show(report)
        if train and not dry_run and (report.documents or report.edges):
            job = follow(client, client.train())
            say(f"Version {job['version']} is trained and in use.", aside=as_json)
    if report.skipped or report.prune_refused:
        raise typer.Exit(INCOMPLETE)


def _parse_columns(pairs: list[str]) -> dict[str, str]:
    from linkwise.readers.tables.csv import DOCUMENT_FIELDS, LINK_FIELDS

    fields = (*DOCUMENT_FIELDS, *LINK_FIELDS)
    columns = {}
    for pair in pairs:
        field, _, name = pair.partition("=")
        if field not in fields or not name:
            reason = f"expected FIELD=NAME, where FIELD is one of {', '.join(fields)}"
            raise typer.BadParameter(reason, param_hint="--column")
        columns[field] = name
    return columns
