"""The `linkwise` command. Commands import what they need when they run, so `--help` is instant."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from linkwise.cli import (
    assistants,
    audit,
    documents,
    export,
    keys,
    mirror,
    operate,
    queries,
    search,
    steering,
    train,
)
from linkwise.cli.applying.command import apply
from linkwise.cli.checking.command import check
from linkwise.cli.demo.command import demo
from linkwise.cli.evaluating.command import evaluate
from linkwise.cli.importing.command import import_files
from linkwise.errors import LinkwiseError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    epilog="The exit code is 1 if the service refused or did not answer, or a job failed; 2 if the "
    "command line is wrong; and 3 if `import` or `apply` had to skip a file or a row.",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from linkwise.installation import release

        typer.echo(f"linkwise {release()}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the release."),
    ] = False,
) -> None:
    """Search, related pages and link suggestions for documents that link to each other."""


app.command(rich_help_panel="With no service")(check)

app.command(rich_help_panel="Run the service")(demo)
app.command(rich_help_panel="Run the service", cls=operate.HelpWithSettings)(operate.serve)
for command in (
    operate.worker,
    operate.migrate,
    operate.backup,
    operate.restore,
    operate.forget_lost,
):
    app.command(rich_help_panel="Run the service")(command)

app.command("import", rich_help_panel="Use a running service")(import_files)
for client_command in (
    export.export,
    documents.rename,
    documents.withdraw,
    train.train,
    search.search,
    search.passages,
    search.fields,
    search.synonyms,
    steering.search_settings,
    steering.queries,
    steering.click,
    evaluate,
    queries.similar,
    queries.suggest,
    audit.audit,
    audit.dismiss,
    assistants.mcp,
    apply,
    mirror.mirror,
    keys.whoami,
):
    app.command(rich_help_panel="Use a running service")(client_command)
app.add_typer(keys.app, name="keys", rich_help_panel="Use a running service")


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # a title that the locale cannot spell is no fault
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="linkwise")
    except LinkwiseError as error:
        sys.exit(error.detail)
    except ModuleNotFoundError as error:
        from linkwise.installation import advice_for

        if advice := advice_for(error):
            sys.exit(advice)
        raise
