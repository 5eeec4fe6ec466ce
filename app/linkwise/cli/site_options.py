"""The options by which `import`, `check` and `apply` read a folder."""

from typing import Annotated

import typer

from linkwise.readers.sites.names import SiteName

READING = "Reading files"
"""Their panel in `--help`."""

Site = Annotated[
    SiteName | None,
    typer.Option(
        metavar="NAME",
        help=f"The generator, if no config file tells it: {', '.join(SiteName)}.",
        rich_help_panel=READING,
    ),
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="Where the site is published. Links to there count, and imported pages get a `url`.",
        rich_help_panel=READING,
    ),
]
Exclude = Annotated[
    list[str] | None,
    typer.Option(metavar="GLOB", help="Files or folders to leave out.", rich_help_panel=READING),
]
Encoding = Annotated[
    str | None, typer.Option(help="Such as cp1251 or shift_jis.", rich_help_panel=READING)
]
Prefix = Annotated[
    str, typer.Option(help="Stands before every id and link, as in wiki/.", rich_help_panel=READING)
]
