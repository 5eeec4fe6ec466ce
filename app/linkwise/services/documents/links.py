"""Adding and removing single links."""

from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel, Field

from linkwise.errors import InvalidInputError
from linkwise.services.backend import Backend
from linkwise.services.documents.bulk_rows import CheckedRows, ReadRows, in_row
from linkwise.services.documents.inputs import LinkInput, validate
from linkwise.services.documents.revising import distinct, settle
from linkwise.services.documents.stored import require_document
from linkwise.settings import Settings
from linkwise.store.editing import Editor, editing
from linkwise.validation import shorten


class Linked(BaseModel):
    created: int
    unchanged: int = Field(description="Rows that repeat a link, or link a document to itself")


def add_links(backend: Backend, collection: str, read: ReadRows) -> Linked:
    """Stores all rows or none."""
    settings = backend.settings
    rows = CheckedRows(
        read, partial(validate, LinkInput), lambda link: len(link.anchor or ""), settings
    )
    total = sum(1 for _ in rows.check())
    with editing(backend.database, collection, create=True) as editor:
        created = sum(_add_batch(editor, batch, settings) for batch in rows.batches())
    return Linked(created=created, unchanged=total - created)


def _add_batch(editor: Editor, rows: Sequence[tuple[int, LinkInput]], settings: Settings) -> int:
    source_ids = editor.resolve(link.source for _, link in rows)
    by_source: dict[str, list[tuple[int, LinkInput]]] = {}
    for number, link in rows:
        if link.source not in source_ids:
            detail = f"source: there is no document {shorten(link.source)!r}"
            raise in_row(number, InvalidInputError(detail, code="source_not_found"))
        by_source.setdefault(source_ids[link.source], []).append((number, link))
    edits = []
    for id, stored in editor.load(by_source).items():
        links = [link for _, link in by_source[id] if link.target not in (id, link.source)]
        revised = stored._replace(
            links=distinct(stored.links + [link.target for link in links]),
            anchors=stored.anchors | {link.target: link.anchor for link in links if link.anchor},
        )
        try:
            edits.append((stored, settle(revised, settings)))
        except InvalidInputError as error:
            raise in_row(by_source[id][-1][0], error) from None
    editor.save(edits)
    return sum(len(new.targets) - len(old.targets) for old, new in edits)


def remove_link(backend: Backend, collection: str, source: str, target: str) -> None:
    """Removes the link however it was made, and under whichever of the target's names."""
    with editing(backend.database, collection) as editor:
        stored = require_document(editor.connection, editor.collection_id, source)
        names = editor.names_of(target)
        revised = stored._replace(
            links=distinct(stored.links, *names), accepted=distinct(stored.accepted, *names)
        )
        editor.save([(stored, settle(revised, backend.settings))])
