"""Storing, reading and deleting documents."""

from typing import Annotated, Any, Self

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, model_validator

from linkwise.api.bodies import describe_rows, parse_json, read_rows
from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.ids import DocumentId
from linkwise.index.filters import parse_filter
from linkwise.readers.csv import read_csv_documents
from linkwise.services import documents, ingest
from linkwise.services.documents import DocumentPage, LinkedDocument
from linkwise.services.inputs import DocumentInput, DocumentPatch

router = APIRouter(tags=["Documents"])

_CSV_EXAMPLE = "id,title,text,links,team\nbackups,Backups,Nightly dumps.,failover|glossary,infra\n"


class Deletion(BaseModel):
    """Either `ids` or `filter`."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"ids": ["glossary"]}, {"filter": {"team": "infra"}}]},
    )

    ids: list[DocumentId] | None = Field(None, description="Those not stored are passed over")
    filter: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.ids is None) == (self.filter is None):
            raise ValueError("give either `ids` or `filter`")
        if self.filter == {}:
            raise ValueError("`filter` is empty; to delete everything, delete the collection")
        return self


class Deleted(BaseModel):
    deleted: int


@router.post("/documents", openapi_extra=describe_rows(DocumentInput, _CSV_EXAMPLE))
async def upsert_documents(
    request: Request, backend: CurrentBackend, collection: CollectionName
) -> ingest.Upserted:
    """Store one document or many: all of them or none. Of rows with one id, the last wins."""
    async with read_rows(request, read_csv_documents) as rows:
        return await run_in_threadpool(ingest.upsert_documents, backend, collection, rows)


@router.get("/documents")
def list_documents(
    backend: CurrentBackend,
    collection: CollectionName,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    after: Annotated[DocumentId | None, Query(description="The last reply's `next`")] = None,
    filter: Annotated[
        str | None, Query(description="JSON over metadata", examples=['{"team": "infra"}'])
    ] = None,
) -> DocumentPage:
    """Documents in order of id, a page at a time."""
    depth = backend.settings.max_filter_depth
    condition = None if filter is None else parse_filter(parse_json(filter, "filter"), depth)
    return documents.list_documents(backend, collection, limit, after or "", condition)


@router.get("/documents/{id:path}")
def get_document(
    backend: CurrentBackend, collection: CollectionName, id: DocumentId
) -> LinkedDocument:
    """The document that has this id or alias, with the documents that link to it."""
    return documents.get_document(backend, collection, id)


@router.patch("/documents/{id:path}")
def patch_document(
    backend: CurrentBackend, collection: CollectionName, id: DocumentId, patch: DocumentPatch
) -> LinkedDocument:
    """Change some of a document's fields, by JSON Merge Patch (RFC 7396)."""
    return ingest.patch_document(backend, collection, id, patch)


@router.delete("/documents/{id:path}", status_code=204)
def delete_document(backend: CurrentBackend, collection: CollectionName, id: DocumentId) -> None:
    """Its own links go with it. Links to it wait, and count again if the id comes back."""
    documents.delete_document(backend, collection, id)


@router.post("/delete-documents")
def delete_documents(
    backend: CurrentBackend, collection: CollectionName, deletion: Deletion
) -> Deleted:
    """Delete the documents that have these ids, or whose metadata matches a filter."""
    if deletion.ids is not None:
        return Deleted(deleted=documents.delete_by_id(backend, collection, deletion.ids))
    condition = parse_filter(deletion.filter, backend.settings.max_filter_depth)
    return Deleted(deleted=documents.delete_by_filter(backend, collection, condition))
