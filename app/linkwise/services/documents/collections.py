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
        stored = collections.list_collections(connection)
    return [_summary(backend, each) for each in stored if backend.caller.may_use(each.name)]


def _summary(backend: Backend, collection: collections.Collection) -> CollectionSummary:
    documents, links = collection.document_count, collection.link_count
    if backend.caller.filter is not None:
        live = backend.views.current(collection.name)
        admitted, graph = live.admitted, live.view.graph
        targets = graph.resolved[graph.written.forward.gather(admitted.rows)[1]]
        documents, links = admitted.count, int(((targets < 0) | admitted.mask[targets]).sum())
    return CollectionSummary(
        name=collection.name,
        documents=documents,
        links=links,
        version=collection.version,
        created_at=datetime.fromtimestamp(collection.created_at, UTC),
    )


def delete_collection(backend: Backend, name: str) -> None:
    """Remove it, with its jobs and versions. The worker then sweeps their artefacts."""
    with backend.database.writing() as connection:
        collections.delete_collection(connection, name)
