"""The command's options."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from linkwise.cli.output import print_json, say
from linkwise.cli.site_options import READING, BaseUrl, Encoding, Exclude, Site
from linkwise.errors import InvalidInputError, LinkwiseError

BROKEN = 1
NOT_CHECKED = 2

_REPORTING = "What to report"
_HOW_TO_WRITE = "--write-baseline needs --baseline FILE, and takes no --changed-since or --add"


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A check keeps nearly all that it makes, so a search for cycles is time lost, even at exit."""
    atexit.register(gc.freeze)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # and back, which makes every object old
        gc.unfreeze()
        gc.enable()


@_without_collecting()
def check(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER",
            exists=True,
            file_okay=False,
            help="Pages in Markdown, reStructuredText or HTML.",
        ),
    ] = Path(),
    changed_since: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Only what the work since this git commit is behind."),
    ] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Make the repairs that are certain.")] = False,
    add: Annotated[
        bool, typer.Option("--add", help="Ask about each missing link, and write those accepted.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="With --add, accept all that are shown.")
    ] = False,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Pass over the findings in this file."),
    ] = None,
    write_baseline: Annotated[
        bool, typer.Option("--write-baseline", help="Put all findings into the --baseline file.")
    ] = False,
    format: Annotated[
        Format, typer.Option(help="`github` writes annotations and a job summary.")
    ] = Format.TEXT,
    config: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="In place of the nearest .linkwise.toml."),
    ] = None,
    max_missing: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="The most missing links to show: 20. With 0, none are looked for.",
            rich_help_panel=_REPORTING,
        ),
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(help="The lowest score of a missing link: 0.03.", rich_help_panel=_REPORTING),
    ] = None,
    allow_unwritten: Annotated[
        bool,
        typer.Option(
            "--allow-unwritten",
            help="Accept wikilinks to notes that are yet to be written.",
            rich_help_panel=_REPORTING,
        ),
    ] = False,
    strict: Annotated[
        bool,
        typer.Option(
            "--strict",
            help="Also report links that only a theme, a plugin or the host could make work.",
            rich_help_panel=_REPORTING,
        ),
    ] = False,
    site: Site = None,
    base_url: BaseUrl = None,
    exclude: Exclude = None,
    encoding: Encoding = None,
    language: Annotated[
        str | None, typer.Option(help="Of the pages: auto.", rich_help_panel=READING)
    ] = None,
) -> None:
    """Find broken links, their repairs, and missing links. Exits with 1 if a link is broken."""
    from linkwise.cli.checking import github, report
    from linkwise.cli.checking.asking import ask
    from linkwise.folders.checking.config import load_config
    from linkwise.folders.checking.run import record_baseline, run_check

    flags = {
        "site": site,
        "base_url": base_url,
        "exclude": exclude,
        "encoding": encoding,
        "language": language,
        "max_missing": max_missing,
        "min_score": min_score,
        "allow_unwritten": allow_unwritten or None,
        "strict": strict or None,
        "baseline": baseline,
    }
    try:
        settings = load_config(folder, config, flags)
        if yes and not add:
            raise InvalidInputError("--yes goes with --add")
        if write_baseline and (changed_since or add or not settings.baseline):
            raise InvalidInputError(_HOW_TO_WRITE)
        choose = (lambda missing, _: missing) if yes else ask if add else None
        if write_baseline:
            result = record_baseline(folder, settings, fixes=fix)
        else:
            result = run_check(folder, settings, changed_since, fixes=fix, choose=choose)
    except LinkwiseError as error:
        say(error.detail, aside=True)
        raise typer.Exit(NOT_CHECKED) from None
    for warning in () if format is Format.GITHUB else report.warnings(result, folder):
        say(warning, aside=True)
    if format is Format.JSON:
        print_json(report.as_json(result))
    else:
        lines = github.lines if format is Format.GITHUB else report.text_lines
        for line in lines(result, folder):
            say(line)
    if format is Format.GITHUB:
        github.write_job_summary(result, folder)
    if result.broken:
        raise typer.Exit(BROKEN)
