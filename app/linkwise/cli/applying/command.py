"""The command's options."""

from pathlib import Path
from typing import Annotated

import typer

from linkwise.cli.importing.command import INCOMPLETE
from linkwise.cli.output import print_json, progress_bar
from linkwise.cli.remote import AsJson, Collection, Url, connect
from linkwise.cli.site_options import BaseUrl, Encoding, Exclude, Prefix, Site


def apply(
    root: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER", exists=True, file_okay=False, help="The folder that was imported."
        ),
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Change nothing, and print a diff for `git apply`.")
    ] = False,
    min_score: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            help="Also write unreviewed suggestions that score this and have an anchor.",
        ),
    ] = None,
    see_also: Annotated[
        str, typer.Option(metavar="HEADING", help="Where links with no anchor are listed.")
    ] = "See also",
    no_see_also: Annotated[
        bool, typer.Option("--no-see-also", help="Skip the links that have no anchor.")
    ] = False,
    site: Site = None,
    base_url: BaseUrl = None,
    exclude: Exclude = None,
    encoding: Encoding = None,
    prefix: Prefix = "",
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """Write the accepted links into the pages' files. A second run changes nothing.

    Give the options for reading files as you gave them to `import`.
    """
    from linkwise.cli.applying import report
    from linkwise.client import wanted_links
    from linkwise.folders.linking.applier import Applier
    from linkwise.readers.sites.folder import open_folder

    heading = None if no_see_also else " ".join(see_also.split())
    with connect(url, collection) as client, progress_bar() as bar:
        applier = Applier(
            open_folder(root, exclude or (), encoding, site, base_url), heading, prefix
        )
        links = list(wanted_links.accepted(client, set(applier.pages)))
        if min_score is not None:
            sources = bar.track(applier.pages, description="Asking for suggestions")
            links += wanted_links.suggested(client, sources, min_score)
    outcome = applier.run(links, dry_run=dry_run)
    if as_json:
        print_json(report.as_json(outcome, root, dry_run=dry_run))
    else:
        report.show(outcome, root, dry_run=dry_run)
    if outcome.has_failed_files:
        raise typer.Exit(INCOMPLETE)
