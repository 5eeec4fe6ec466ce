"""Storing documents in bulk."""

import uuid
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial

import orjson
from pydantic import BaseModel, Field

from linkwise.errors import InvalidInputError
from linkwise.services.backend import Backend
from linkwise.services.documents.bulk_rows import CheckedRows, ReadRows, in_row
from linkwise.services.documents.inputs import DocumentInput, validate_document
from linkwise.services.documents.markup.reading import Batch, read_batches
from linkwise.services.documents.markup.targets import Targets
from linkwise.services.documents.markup.waiting import connect_waiting
from linkwise.services.documents.revising import NOTHING_STORED, revise
from linkwise.store.editing import editing

_NAME_WEIGHT = 100


class Upserted(BaseModel):
    ids: list[str] = Field(description="One for each row, in order, generated ones included")
    created: int
    updated: int
    unchanged: int


def upsert_documents(backend: Backend, collection: str, read: ReadRows) -> Upserted:
    """Stores all rows or none. Of rows with one id, only the last counts."""
    settings = backend.settings
    rows = CheckedRows(read, partial(validate_document, settings=settings), _weigh, settings)
    ids: dict[int, str] = {}
    has_markup = False
    for number, document in rows.check():
        ids[number] = document.id or str(uuid.uuid4())
        has_markup = has_markup or document.has_markup
    last_rows = {id: number for number, id in ids.items()}
    created = saved = 0
    targets = Targets(backend.database, collection, arriving=last_rows)
    with ExitStack() as stack:
        batches: Iterable[Batch] = rows.batches()
        if has_markup:
            batches = read_batches(backend, targets, batches, ids, stack)
        editor = stack.enter_context(editing(backend.database, collection, create=True))
        for batch in batches:
            given = {ids[row]: document for row, document in batch if last_rows[ids[row]] == row}
            stored = editor.load(given)
            edits = []
            for id, document in given.items():
                try:
                    revised = revise(id, stored.get(id, NOTHING_STORED), document, settings)
                except InvalidInputError as error:
                    raise in_row(last_rows[id], error) from None
                edits.append((stored.get(id), revised))
            created += len(given) - len(stored)
            saved += editor.save(edits, {id: new.text or "" for id, new in given.items()})
        connect_waiting(editor, targets.revision)
    return Upserted(
        ids=list(ids.values()),
        created=created,
        updated=saved - created,
        unchanged=len(last_rows) - saved,
    )


def _weigh(document: DocumentInput) -> int:
    lists = (document.links, document.aliases, document.accepted, document.rejected)
    nested = (document.anchors, document.metadata, document.sections, document.fragments)
    return (
        len(document.title or "")
        + len(document.text or "")
        + _NAME_WEIGHT * sum(map(len, filter(None, lists)))
        + len(orjson.dumps(nested))
    )
