"""A whole collection, as `POST /documents` takes it back or as one model's vectors."""

from collections.abc import Generator
from typing import Any

from linkwise.services.backend import Backend
from linkwise.services.documents.admission import matching, redacted
from linkwise.services.documents.stored import to_export
from linkwise.services.queries.vectors import export_vectors
from linkwise.store.bulk import batches
from linkwise.store.collections import get_collection
from linkwise.store.documents import scan_documents, with_texts


def export_rows(backend: Backend, collection: str, model: str | None) -> Generator[dict[str, Any]]:
    """The rows in order of id. Documents come from one snapshot, held until this is closed."""
    if model is not None:
        yield from export_vectors(backend, collection, model)
        return
    with backend.database.reading() as connection:
        collection_id = get_collection(connection, collection).id
        reach = backend.caller.filter
        stored = (
            document
            for batch in batches(matching(scan_documents(connection, collection_id), reach))
            for document in redacted(connection, collection_id, batch, backend.caller)
        )
        for document, text in with_texts(connection, collection_id, stored):
            owners = document.metadata_owners
            yield to_export(document, text) | ({"metadata_owners": owners} if owners else {})
