"""Listing and removing collections."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field

from linkwise.services.backend import Backend
from linkwise.store import collections


class CollectionSummary(BaseModel):
    name: str
    documents: int
    links: int = Field(description="Waiting and accepted ones included")
    version: int | None = Field(description="The active one; null before the first training")
    created_at: datetime


def list_collections(backend: Backend) -> list[CollectionSummary]:
    with backend.database.reading() as connection:
        return [
            CollectionSummary(
                name=collection.name,
                documents=collection.document_count,
                links=collection.link_count,
                version=collection.version,
                created_at=datetime.fromtimestamp(collection.created_at, UTC),
            )
            for collection in collections.list_collections(connection)
        ]


def delete_collection(backend: Backend, name: str) -> None:
    """Its jobs and versions go with it. The worker then sweeps their artefacts."""
    with backend.database.writing() as connection:
        collections.delete_collection(connection, name)
