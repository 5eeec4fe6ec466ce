"""Storing documents: upserts in bulk, and patches."""

import uuid
from collections.abc import Iterable
from functools import partial
from typing import Any

import orjson
from pydantic import BaseModel, Field

from linkwise.errors import InvalidInputError
from linkwise.records import hash_text
from linkwise.services.backend import Backend
from linkwise.services.documents.bulk_rows import CheckedRows, ReadRows, in_row
from linkwise.services.documents.inputs import (
    DocumentInput,
    DocumentPatch,
    check_depth,
    settle,
    validate_document,
)
from linkwise.services.documents.stored import LinkedDocument, describe, require_document, to_export
from linkwise.settings import Settings
from linkwise.store.documents import Document, with_texts
from linkwise.store.editing import editing

_NOTHING_STORED = Document("", 0, 0, "", [], {}, [], [], [], {}, [], {})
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
    ids = {number: document.id or str(uuid.uuid4()) for number, document in rows.check()}
    last_rows = {id: number for number, id in ids.items()}
    created = saved = 0
    with editing(backend.database, collection, create=True) as editor:
        for batch in rows.batches():
            given = {ids[row]: document for row, document in batch if last_rows[ids[row]] == row}
            stored = editor.load(given)
            edits = []
            for id, document in given.items():
                try:
                    revised = _revise(id, stored.get(id, _NOTHING_STORED), document, settings)
                except InvalidInputError as error:
                    raise in_row(last_rows[id], error) from None
                edits.append((stored.get(id), revised))
            created += len(given) - len(stored)
            saved += editor.save(edits, {id: new.text or "" for id, new in given.items()})
    return Upserted(
        ids=list(ids.values()),
        created=created,
        updated=saved - created,
        unchanged=len(last_rows) - saved,
    )


def patch_document(
    backend: Backend, collection: str, name: str, patch: DocumentPatch
) -> LinkedDocument:
    settings = backend.settings
    changes = {field: getattr(patch, field) for field in patch.model_fields_set}
    check_depth(patch.metadata or {}, settings)  # before `_merge` recurses into it
    with editing(backend.database, collection) as editor:
        stored = require_document(editor.connection, editor.collection_id, name)
        if changes.pop("id", stored.id) not in (stored.id, name):
            raise InvalidInputError(
                "id: cannot change; store the document under its new id, with this one in `aliases`"
            )
        [(_, text)] = with_texts(editor.connection, editor.collection_id, [stored])
        current = to_export(stored, text)
        # A new verdict replaces the opposite one, as in an upsert.
        for field, opposite in (("accepted", "rejected"), ("rejected", "accepted")):
            current[opposite] = _distinct(current[opposite], *changes.get(field) or ())
        if changes.get("text", text) != text:
            current.pop("sections", None)
        document = validate_document(_merge(current, changes), settings)
        revised = _revise(stored.id, _NOTHING_STORED, document, settings)
        text = document.text or ""
        editor.save([(stored, revised)], {stored.id: text})
        return describe(editor.connection, editor.collection_id, revised, text)


def _merge(target: Any, patch: Any) -> Any:
    """RFC 7396."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = _merge(merged.get(key), value)
    return merged


def _revise(id: str, stored: Document, given: DocumentInput, settings: Settings) -> Document:
    """What is stored once `given` is applied. Lists that it lacks are kept."""

    def listed(new: list[str] | None, old: list[str], displaced: list[str] | None) -> list[str]:
        if new is not None:
            return _distinct(new, id)
        return _distinct(old, *displaced) if displaced else old

    title, text = given.title or "", given.text or ""
    text_hash = hash_text(title, text)
    sections = given.sections
    if sections is None:
        sections = stored.sections if text_hash == stored.text_hash else []
    revised = Document(
        id=id,
        text_hash=text_hash,
        size=len(title.encode()) + len(text.encode()),
        title=title,
        links=listed(given.links, stored.links, None),
        anchors=_anchors(stored, given),
        aliases=listed(given.aliases, stored.aliases, None),
        accepted=listed(given.accepted, stored.accepted, given.rejected),
        rejected=listed(given.rejected, stored.rejected, given.accepted),
        metadata=given.metadata or {},
        sections=sections,
        fragments=stored.fragments if given.fragments is None else given.fragments,
    )
    return settle(revised, settings)


def _anchors(stored: Document, given: DocumentInput) -> dict[str, str]:
    """The words of an accepted link belong to the verdict, and stay for as long as it does."""
    if given.anchors is None:
        return stored.anchors
    if given.accepted is not None or not stored.accepted:
        return given.anchors
    kept = (name for name in stored.accepted if name in stored.anchors)
    return given.anchors | {name: given.anchors.get(name) or stored.anchors[name] for name in kept}


def _distinct(names: Iterable[str], *without: str) -> list[str]:
    kept = dict.fromkeys(names)
    for name in without:
        kept.pop(name, None)
    return list(kept)


def _weigh(document: DocumentInput) -> int:
    lists = (document.links, document.aliases, document.accepted, document.rejected)
    return (
        len(document.title or "")
        + len(document.text or "")
        + _NAME_WEIGHT * sum(len(names) for names in lists if names)
        + len(
            orjson.dumps(
                [document.anchors, document.metadata, document.sections, document.fragments]
            )
        )
    )
