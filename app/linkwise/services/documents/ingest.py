"""Storing documents in bulk, or telling what that would change."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from linkwise.errors import InvalidInputError, NotFoundError
from linkwise.folders.importing.marks import OWNER
from linkwise.services.backend import Backend
from linkwise.services.documents.anchors import with_anchors_followed
from linkwise.services.documents.bulk_rows import CheckedRows, ReadRows, in_row
from linkwise.services.documents.inputs import DocumentInput, validate_document
from linkwise.services.documents.kept_verdicts import review_kept_verdicts
from linkwise.services.documents.limits import weigh
from linkwise.services.documents.markup.reading import Batch, read_batches
from linkwise.services.documents.markup.targets import Targets
from linkwise.services.documents.markup.waiting import connect_waiting
from linkwise.services.documents.removals import Resolve, with_removals
from linkwise.services.documents.renaming import rename
from linkwise.services.documents.revising import NOTHING_STORED, revise
from linkwise.services.documents.withdrawing import bring_back
from linkwise.store.collections import get_collection
from linkwise.store.documents import Document, load_documents, same_content
from linkwise.store.editing import Edit, Editor, editing

_Given = dict[str, DocumentInput]


class Upserted(BaseModel):
    ids: list[str] = Field(description="One for each row, in order, generated ones included")
    created: int
    updated: int
    unchanged: int


class Previewed(Upserted):
    changes: dict[str, Literal["created", "updated"]] = Field(
        description="By id, for each document that would not be unchanged"
    )


def upsert_documents(backend: Backend, collection: str, read: ReadRows) -> Upserted:
    """Stores all rows or none. Of rows with one id, only the last counts."""
    created = updated = 0
    with ExitStack() as stack:
        body = _Body(backend, collection, read, stack)
        editor = stack.enter_context(editing(backend.database, collection, create=True))
        for given in body.batches():
            stored = editor.load(given)
            new = {id: document for id, document in given.items() if id not in stored}
            if new and body.recover(editor, new):
                stored = editor.load(given)  # verdicts may have returned to the others too
            texts = {id: document.text or "" for id, document in given.items()}
            edits = body.edits(given, stored)
            if stored:
                edits = with_anchors_followed(editor, edits, texts)
                edits = [body.with_removals(edit, given, editor.resolve) for edit in edits]
                updated += sum(_is_update(*edit) for edit in edits if edit[1].id not in new)
            editor.save(edits, texts)
            created += len(new)
        connect_waiting(editor, body.targets.revision)
    return body.counted(created, updated)


def preview_documents(backend: Backend, collection: str, read: ReadRows) -> Previewed:
    """What `upsert_documents` would answer, or raise. It writes nothing and takes no lock."""
    changes: dict[str, Literal["created", "updated"]] = {}
    with ExitStack() as stack:
        body = _Body(backend, collection, read, stack)
        connection = stack.enter_context(backend.database.reading())
        for given in body.batches():
            stored = {}
            with suppress(NotFoundError):  # a first write would make the collection
                collection_id = get_collection(connection, collection).id
                stored = load_documents(connection, collection_id, given)
            for old, new in body.edits(given, stored):
                if old is None or _is_update(old, new):
                    changes[new.id] = "updated" if old else "created"
    created = sum(outcome == "created" for outcome in changes.values())
    return Previewed(**dict(body.counted(created, len(changes) - created)), changes=changes)


class _Body:
    """A request's rows, checked and with their markup read, before any lock is taken."""

    def __init__(self, backend: Backend, collection: str, read: ReadRows, stack: ExitStack) -> None:
        self._settings = settings = backend.settings
        rows = CheckedRows(read, partial(validate_document, settings=settings), weigh, settings)
        self._ids: dict[int, str] = {}
        has_markup = False
        for number, document in rows.check():
            self._ids[number] = document.id or str(uuid.uuid4())
            has_markup = has_markup or document.has_markup
        self._last_rows = {id: number for number, id in self._ids.items()}
        self.targets = Targets(backend.database, collection, arriving=self._last_rows)
        self._batches: Iterable[Batch] = rows.batches()
        if has_markup:
            self._batches = read_batches(backend, self.targets, self._batches, self._ids, stack)

    def batches(self) -> Iterator[_Given]:
        ids, last_rows = self._ids, self._last_rows
        for batch in self._batches:
            yield {ids[row]: document for row, document in batch if last_rows[ids[row]] == row}

    def recover(self, editor: Editor, new: _Given) -> bool:
        """Puts withdrawn and renamed documents under these unused ids. False if there are none."""
        returned = bring_back(editor, new)
        formers = {
            document.renamed_from: id
            for id, document in new.items()
            # An id that this request also writes is still in use.
            if document.renamed_from and document.renamed_from not in self._last_rows
            if id not in returned
        }
        if not formers:
            return bool(returned)
        bring_back(editor, formers)
        for former, id in formers.items():
            # One at a time, since a rename may change the next document.
            for stored in editor.load([former]).values():
                try:
                    rename(editor, stored, id, self._settings)
                except InvalidInputError as error:
                    raise in_row(self._last_rows[id], error) from None
        review_kept_verdicts(editor)
        return True

    def edits(self, given: _Given, stored: Mapping[str, Document]) -> list[Edit]:
        edits: list[Edit] = []
        for id, document in given.items():
            try:
                revised = revise(id, stored.get(id, NOTHING_STORED), document, self._settings)
            except InvalidInputError as error:
                raise in_row(self._last_rows[id], error) from None
            edits.append((stored.get(id), revised))
        return edits

    def with_removals(self, edit: Edit, given: _Given, resolve: Resolve) -> Edit:
        """A preview does without: a document that loses a link is updated in any case."""
        old, new = edit
        if not old or given[new.id].metadata_owners != OWNER or given[new.id].accepted is not None:
            return edit
        try:
            return old, with_removals(old, new, resolve, self._settings, self._last_rows)
        except InvalidInputError as error:
            raise in_row(self._last_rows[new.id], error) from None

    def counted(self, created: int, updated: int) -> Upserted:
        unchanged = len(self._last_rows) - created - updated
        ids = list(self._ids.values())
        return Upserted(ids=ids, created=created, updated=updated, unchanged=unchanged)


def _is_update(old: Document | None, new: Document) -> bool:
    return old is not None and not same_content(old, new)
