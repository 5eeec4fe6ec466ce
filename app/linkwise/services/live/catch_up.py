"""Carry the store's changes into a view."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from linkwise.index.view import Update, View
from linkwise.settings import Settings
from linkwise.store.changes import changed_since, deleted_since, read_records, read_texts
from linkwise.store.collections import Collection


@dataclass(frozen=True)
class Live:
    """A view, and how far it has followed its collection."""

    view: View
    collection: Collection
    """As it was at the view's revision, with the keys of the artefacts that the view maps."""
    text_sizes: Mapping[str, int] = field(default_factory=dict)
    """Bytes of each text that was indexed since the base."""
    waiting: Mapping[str, int] = field(default_factory=dict)
    """The text hash of each document that is past the backlog limits, and waits for a fold.
    A new one is not in the view; an edited one is there with its earlier text."""

    @property
    def version(self) -> int | None:
        return self.collection.version

    @property
    def pending(self) -> int:
        return len(self.waiting)


def catch_up(live: Live, connection: Connection, revision: int, settings: Settings) -> Live:
    """`revision` is the collection's, as `connection` sees it."""
    collection, catalogue = live.collection, live.view.catalogue
    deleted = deleted_since(connection, collection.id, collection.revision)
    changes = changed_since(connection, collection.id, collection.revision)
    text_sizes, waiting = dict(live.text_sizes), dict(live.waiting)
    for document_id in deleted:
        text_sizes.pop(document_id, None)
        waiting.pop(document_id, None)

    used_bytes = sum(text_sizes.values())
    new_texts: list[str] = []
    kept_texts: dict[str, int] = {}
    for document_id, text_hash, size in changes:
        waiting.pop(document_id, None)
        row = catalogue.row(document_id)
        if row is None or catalogue.text_hash(row) != text_hash:
            has_room = (
                used_bytes < settings.backlog_bytes and len(text_sizes) < settings.backlog_documents
            )
            if has_room or document_id in text_sizes:
                used_bytes += size - text_sizes.get(document_id, 0)
                text_sizes[document_id] = size
                new_texts.append(document_id)
                continue
            waiting[document_id] = text_hash
        if row is not None:  # metadata is never late, whatever the backlog
            kept_texts[document_id] = catalogue.text_hash(row)

    texts = {found: text for found, _, text in read_texts(connection, collection.id, new_texts)}
    edits = [
        Update(record, texts[record.id])
        if record.id in texts
        else Update(replace(record, text_hash=kept_texts[record.id]), None)
        for record in read_records(connection, collection.id, [*new_texts, *kept_texts])
    ]
    view = live.view.updated(edits, deleted) if edits or deleted else live.view
    return Live(view, replace(collection, revision=revision), text_sizes, waiting)
