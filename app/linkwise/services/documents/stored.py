"""Reading and listing stored documents."""

from collections.abc import Sequence
from itertools import islice
from operator import not_
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, Field

from linkwise.errors import NotFoundError
from linkwise.index.filters import Filter
from linkwise.records import Metadata
from linkwise.services.backend import Backend
from linkwise.services.caller import Caller
from linkwise.services.cursors import Next
from linkwise.services.documents.admission import hidden_names, matching, redacted
from linkwise.services.documents.sections import LinkSpanFields, SectionFields
from linkwise.store.collections import get_collection
from linkwise.store.documents import (
    Document,
    batches_by_size,
    load_documents,
    read_backlinks,
    read_titles,
    resolve_names,
    scan_documents,
    with_texts,
)
from linkwise.store.withdrawn import read_withdrawn, scan_withdrawn
from linkwise.validation import shorten

PAGE_BYTES = 32 * 1024 * 1024
_OWNER = Caller()
_SELDOM = ("sections", "fragments", "reviewers", "verdicts", "link_spans", "unlinkable")


class BriefDocument(BaseModel):
    id: str
    title: str
    aliases: list[str]
    metadata: Metadata


class OwnedDocument(BriefDocument):
    metadata_owners: dict[str, Any] = Field(description="Who wrote each key, where that is known")


class PlainDocument(BriefDocument):
    """The fields that name no other document."""

    text: str
    sections: list[SectionFields] = Field([], exclude_if=not_, description="If it has any")


class StoredDocument(PlainDocument):
    links: list[str] = Field(description="As written, waiting and accepted ones included")
    anchors: dict[str, str]
    accepted: list[str]
    rejected: list[str]
    fragments: dict[str, list[str]] = Field({}, exclude_if=not_, description="If it has any")
    link_spans: list[LinkSpanFields] = Field(
        [], exclude_if=not_, description="Each link's place in `text`, in order, if that is known"
    )


class LinkedDocument(StoredDocument):
    backlinks: list[str] = Field(description="The documents that link here, by id or by alias")


class DocumentPage(BaseModel):
    results: Sequence[StoredDocument | PlainDocument | OwnedDocument | BriefDocument]
    next: Next


def require_document(connection: sa.Connection, collection_id: int, name: str) -> Document:
    """The document that an id or an alias stands for."""
    found = load_documents(connection, collection_id, [name]) or load_documents(
        connection, collection_id, resolve_names(connection, collection_id, [name]).values()
    )
    if not found:
        raise no_such_document(name)
    return found.popitem()[1]


def require_admitted(
    connection: sa.Connection, collection_id: int, name: str, reach: Filter | None
) -> Document:
    """As `require_document`. One outside `reach` gives the same error as one that is not stored."""
    for document in matching([require_document(connection, collection_id, name)], reach):
        return document
    raise no_such_document(name)


def no_such_document(name: str) -> NotFoundError:
    return NotFoundError(f"There is no document {shorten(name)!r}", code="document_not_found")


def to_export(document: Document, text: str) -> dict[str, Any]:
    """What `POST /documents` takes to store exactly this. Accepted links are not in `links`."""
    exported: dict[str, Any] = {
        "id": document.id,
        "title": document.title,
        "text": text,
        "links": document.links,
        "anchors": document.anchors,
        "aliases": document.aliases,
        "accepted": document.accepted,
        "rejected": document.rejected,
        "metadata": document.metadata,
    }
    return exported | {name: held for name in _SELDOM if (held := getattr(document, name))}


def describe(
    connection: sa.Connection,
    collection_id: int,
    document: Document,
    text: str,
    caller: Caller = _OWNER,
) -> LinkedDocument:
    sources = read_backlinks(connection, collection_id, document)
    hidden = hidden_names(connection, collection_id, sources, caller.filter)
    backlinks = [id for id in sources if id not in hidden]
    [document] = redacted(connection, collection_id, [document], caller)
    return LinkedDocument(**_shown(document, text), backlinks=backlinks)


def get_document(backend: Backend, collection: str, name: str) -> LinkedDocument:
    with backend.database.reading() as connection:
        collection_id = get_collection(connection, collection).id
        stored = require_admitted(connection, collection_id, name, backend.caller.filter)
        [(document, text)] = with_texts(connection, collection_id, [stored])
        return describe(connection, collection_id, document, text, backend.caller)


def find_titles(backend: Backend, collection: str, document: LinkedDocument) -> dict[str, str]:
    """The title for each name that the document holds, unless no stored document has that name."""
    names = [*document.links, *document.backlinks, *document.rejected]
    with backend.database.reading() as connection:
        collection_id = get_collection(connection, collection).id
        ids = resolve_names(connection, collection_id, names)
        titles = read_titles(connection, collection_id, ids.values())
        hidden = hidden_names(connection, collection_id, names, backend.caller.filter)
    return {name: titles[ids[name]] for name in names if name in ids and name not in hidden}


def list_documents(
    backend: Backend,
    collection: str,
    shape: type[BriefDocument],
    limit: int,
    after: str,
    filter: Filter | None = None,
    *,
    withdrawn: bool = False,
) -> DocumentPage:
    """A page of the stored or the withdrawn documents, by id. One of very long texts ends early."""
    has_text = issubclass(shape, PlainDocument)
    with backend.database.reading() as connection:
        where = connection, get_collection(connection, collection).id
        scanned = (
            scan_withdrawn(*where, after) if withdrawn else scan_documents(*where, after, limit + 1)
        )
        found = list(islice(matching(scanned, filter), limit + 1))
        page = next(batches_by_size(found[:limit], PAGE_BYTES), []) if has_text else found[:limit]
        shown = redacted(*where, page, backend.caller)
        if not has_text:
            results = [shape.model_validate(each, from_attributes=True) for each in shown]
        elif withdrawn:
            results = [shape(**_shown(each, read_withdrawn(*where, each.id)[1])) for each in shown]
        else:
            results = [shape(**_shown(*each)) for each in with_texts(*where, shown)]
    return DocumentPage(results=results, next=page[-1].id if len(page) < len(found) else None)


def _shown(document: Document, text: str) -> dict[str, Any]:
    return to_export(document, text) | {"links": document.targets}
