"""A whole collection, as `POST /documents` takes it back."""

from collections.abc import Generator
from typing import Any

from linkwise.services.backend import Backend
from linkwise.services.documents import to_export
from linkwise.store.collections import get_collection
from linkwise.store.documents import scan_documents, with_texts


def export_documents(backend: Backend, collection: str) -> Generator[dict[str, Any]]:
    """In order of id, from one snapshot, which is held until the generator is closed."""
    with backend.database.reading() as connection:
        collection_id = get_collection(connection, collection).id
        stored = scan_documents(connection, collection_id)
        for document, text in with_texts(connection, collection_id, stored):
            yield to_export(document, text)
