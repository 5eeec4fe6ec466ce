"""Applying a filter to what is read from the database, and to the names that it holds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress

import sqlalchemy as sa

from linkwise.index.filters import FieldSubset, Filter, select
from linkwise.records import Metadata
from linkwise.services.caller import Caller
from linkwise.store.bulk import batches
from linkwise.store.documents import Document, read_metadata, resolve_names
from linkwise.store.withdrawn import withdrawn_among


def admitted_ids(metadata: Mapping[str, Metadata], filter: Filter) -> set[str]:
    ids = sorted(metadata)
    return set(compress(ids, select(filter, ids, map(metadata.__getitem__, ids))))


def matching(stored: Iterable[Document], filter: Filter | None) -> Iterator[Document]:
    if filter is None:
        yield from stored
        return
    for batch in batches(stored):
        admitted = admitted_ids({document.id: document.metadata for document in batch}, filter)
        yield from (document for document in batch if document.id in admitted)


def hidden_names(
    connection: sa.Connection, collection_id: int, names: Iterable[str], reach: Filter | None
) -> set[str]:
    """Those that stand for a stored document outside `reach`, which no withdrawn one is within."""
    hidden: set[str] = set()
    if reach is None:
        return hidden
    for batch in batches(set(names)):
        ids = resolve_names(connection, collection_id, batch)
        admitted = admitted_ids(read_metadata(connection, collection_id, ids.values()), reach)
        hidden.update(name for name, id in ids.items() if id not in admitted)
        hidden |= withdrawn_among(connection, collection_id, batch)
    return hidden


def redacted(
    connection: sa.Connection, collection_id: int, stored: Sequence[Document], caller: Caller
) -> Sequence[Document]:
    """The documents, without what is hidden from the caller: names, and fields of metadata."""
    if caller.fields is not None:
        stored = [_with_only(document, caller.fields) for document in stored]
    names = (name for each in stored for name in (*each.targets, *each.aliases, *each.rejected))
    if not (hidden := hidden_names(connection, collection_id, names, caller.filter)):
        return stored
    return [_without(document, hidden) for document in stored]


def _with_only(document: Document, fields: FieldSubset) -> Document:
    owners = {name: owner for name, owner in document.metadata_owners.items() if name in fields}
    return document._replace(metadata=fields.of(document.metadata), metadata_owners=owners)


def _without(document: Document, hidden: set[str]) -> Document:
    lists = ("links", "aliases", "accepted", "rejected")
    kept = {
        field: [name for name in getattr(document, field) if name not in hidden] for field in lists
    } | {
        field: {
            name: value for name, value in getattr(document, field).items() if name not in hidden
        }
        for field in ("anchors", "fragments", "reviewers", "verdicts")
    }
    spans = [span for span in document.link_spans if span["target"] not in hidden]
    return document._replace(**kept, link_spans=spans)  # type: ignore[arg-type]
