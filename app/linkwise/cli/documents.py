"""`linkwise rename` and `linkwise withdraw`."""

from typing import Annotated

import typer

from linkwise.cli.output import print_json, say
from linkwise.cli.remote import AsJson, Collection, Url, connect


def rename(
    id: Annotated[str, typer.Argument(help="The document's id, or an alias of it.")],
    new_id: Annotated[str, typer.Argument(help="An id that no document has.")],
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """Give a document a new id. Links and verdicts follow it."""
    with connect(url, collection) as client:
        document = client.rename(id, new_id)
    if as_json:
        print_json(document)
    else:
        say(f"{id} is now {document['id']}.")


def withdraw(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Aliases are not followed.")],
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """Take documents out of every reply, until they are stored again."""
    with connect(url, collection) as client:
        count = client.withdraw(ids)
    if as_json:
        print_json({"withdrawn": count})
    else:
        say(f"Withdrew {count:,} of {len(set(ids)):,}.")
