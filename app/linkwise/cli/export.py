"""`linkwise export`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from linkwise.cli.output import json_line, print_json, say
from linkwise.cli.remote import Collection, Url, connect
from linkwise.errors import LinkwiseError
from linkwise.messages import counted


def export(
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="A file, gzipped if it ends in .gz."),
    ] = None,
    vectors: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Vectors instead, as of geld or geld@7.")
    ] = None,
    url: Url = None,
    collection: Collection = "default",
    as_json: Annotated[
        bool, typer.Option("--json", help="With --output, print the count as JSON.")
    ] = False,
) -> None:
    """Write the documents as NDJSON, which `linkwise import` takes back."""
    with connect(url, collection) as client:
        lines = map(json_line, client.export(vectors=vectors))
        if output is None:
            sys.stdout.buffer.writelines(lines)
            sys.stdout.buffer.flush()
            return
        try:
            count = _write(lines, output)
        except OSError as error:
            raise LinkwiseError(f"Cannot write {output}: {error.strerror}") from None
    if as_json:
        print_json({"exported": count})
    else:
        say(f"Wrote {counted(count, 'vector' if vectors else 'document')} to {output}.")


def _write(lines: Iterable[bytes], output: Path) -> int:
    """The file appears only when it is whole, so a failure cannot cost the previous export."""
    import gzip
    import shutil
    import tempfile

    if output.exists() and not output.is_file():
        raise LinkwiseError(f"{output} is not a file: leave out --output, and redirect instead")
    target, count = output.resolve(), 0
    with tempfile.TemporaryDirectory(prefix=".export-", dir=target.parent) as folder:
        partial = Path(folder, target.name)
        with gzip.open(partial, "wb", 6) if output.suffix == ".gz" else partial.open("wb") as file:
            for line in lines:
                file.write(line)
                count += 1
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    return count
