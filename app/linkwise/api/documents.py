"""Storing, reading, withdrawing and deleting documents."""

from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, model_validator

from linkwise.api.bodies import describe_rows, read_rows
from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.options import FilterText, read_filter
from linkwise.api.permissions import check_writer, refuse_filtered
from linkwise.api.threads import run_write, threads_for
from linkwise.errors import InvalidInputError
from linkwise.ids import DocumentId, DocumentIds
from linkwise.index.filters import parse_filter
from linkwise.readers.tables.csv import read_csv_documents
from linkwise.services.documents import deleting, ingest, patching, stored, withdrawing
from linkwise.services.documents.inputs import DocumentInput, DocumentPatch
from linkwise.services.documents.stored import DocumentPage, LinkedDocument
from linkwise.services.queries.spaces import VersionedModel
from linkwise.services.queries.topics import DocumentTopic
from linkwise.services.queries.vectors import StoredEmbedding, describe_document

router = APIRouter(tags=["Documents"])

_CSV_EXAMPLE = "id,title,text,links,team\nbackups,Backups,Nightly dumps.,failover|glossary,infra\n"
_EXTRA = "(embedding|topics|titles)"


class DocumentDetails(LinkedDocument):
    """The last three fields are there when `include` names them."""

    embedding: StoredEmbedding | None = None
    topics: list[DocumentTopic] | None = None
    titles: dict[str, str] | None = Field(
        None, description="For each name in `links`, `backlinks` and `rejected` that is stored"
    )


class Deletion(BaseModel):
    """Either `ids` or `filter`."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"ids": ["glossary"]}, {"filter": {"team": "infra"}}]},
    )

    ids: DocumentIds | None = Field(None, description="Those not stored are passed over")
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


class Withdrawal(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"ids": ["plan"]}]})

    ids: DocumentIds = Field(description="Those not stored are passed over")


class Withdrawn(BaseModel):
    withdrawn: int


@router.post("/documents", openapi_extra=describe_rows(DocumentInput, _CSV_EXAMPLE))
async def upsert_documents(
    request: Request, backend: CurrentBackend, collection: CollectionName
) -> ingest.Upserted:
    """Store one document or many: all of them or none. Of rows with one id, the last wins.

    A table may be `text/csv` or `text/tab-separated-values`. With a `format`, HTML includes
    Confluence's storage format, and reStructuredText may have 100,000 characters.
    """
    async with read_rows(request, read_csv_documents) as rows:
        return await run_write(ingest.upsert_documents, backend, collection, rows)


@router.post("/preview-documents", openapi_extra=describe_rows(DocumentInput, _CSV_EXAMPLE))
async def preview_documents(
    request: Request, backend: CurrentBackend, collection: CollectionName
) -> ingest.Previewed:
    """Tell what `POST /documents` would change or refuse, and store nothing."""
    async with (
        read_rows(request, read_csv_documents) as rows,
        threads_for(backend, collection, "long reads"),
    ):
        return await run_in_threadpool(ingest.preview_documents, backend, collection, rows)


@router.get("/documents")
def list_documents(
    backend: CurrentBackend,
    collection: CollectionName,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    after: Annotated[DocumentId | None, Query(description="The last reply's `next`")] = None,
    filter: Annotated[FilterText, Query()] = None,
    include: Annotated[
        Literal["links", "owners"] | None,
        Query(
            description="`links` keeps links and feedback, which a filter leaves out. "
            "With `brief`, `owners` adds `metadata_owners`"
        ),
    ] = None,
    brief: Annotated[
        bool, Query(description="True gives only `id`, `title`, `aliases` and `metadata`")
    ] = False,
    withdrawn: Annotated[
        bool, Query(description="True lists the withdrawn ones instead. It needs a `write` key")
    ] = False,
) -> DocumentPage:
    """Documents in order of id, a page at a time."""
    if include == "owners" and not brief:
        raise InvalidInputError("include: `owners` needs `brief=true`")
    condition = read_filter(filter, backend)
    if withdrawn:
        check_writer(backend.caller, "lists withdrawn documents")
    shape: type[stored.BriefDocument]
    if brief:
        shape = stored.OwnedDocument if include == "owners" else stored.BriefDocument
    else:
        # A filter may be an access rule, and links name documents outside it.
        has_links = not withdrawn and (filter is None or include == "links")
        shape = stored.StoredDocument if has_links else stored.PlainDocument
    return stored.list_documents(
        backend, collection, shape, limit, after or "", condition, withdrawn=withdrawn
    )


@router.get("/documents/{id:path}", response_model_exclude_unset=True)
def get_document(
    backend: CurrentBackend,
    collection: CollectionName,
    id: DocumentId,
    include: Annotated[
        str | None,
        Query(
            pattern=f"^({_EXTRA}(,{_EXTRA})*)?$",
            description="Any of `embedding`, `topics` and `titles`, between commas",
        ),
    ] = None,
    model: Annotated[VersionedModel, Query()] = "auto",
) -> DocumentDetails:
    """The document that has this id or alias, with the documents that link to it."""
    wanted = set(include.split(",") if include else ())
    if "topics" in wanted:
        refuse_filtered(backend.caller, "include=topics")
    document = stored.get_document(backend, collection, id)
    extras: dict[str, Any] = dict(
        describe_document(backend, collection, document, wanted - {"titles"}, model)
    )
    if "titles" in wanted:
        extras["titles"] = stored.find_titles(backend, collection, document)
    return DocumentDetails(**dict(document), **extras)


@router.patch("/documents/{id:path}")
async def patch_document(
    backend: CurrentBackend, collection: CollectionName, id: DocumentId, patch: DocumentPatch
) -> LinkedDocument:
    """Change some of a document's fields, by JSON Merge Patch (RFC 7396). A new `id` renames it."""
    return await run_write(patching.patch_document, backend, collection, id, patch)


@router.delete("/documents/{id:path}", status_code=204)
async def delete_document(
    backend: CurrentBackend, collection: CollectionName, id: DocumentId
) -> None:
    """Its own links go with it. Links to it wait, and count again if the id comes back."""
    await run_write(deleting.delete_document, backend, collection, id)


@router.post("/delete-documents")
async def delete_documents(
    backend: CurrentBackend, collection: CollectionName, deletion: Deletion
) -> Deleted:
    """Delete the documents that have these ids, or whose metadata matches a filter."""
    if deletion.ids is not None:
        deleted = await run_write(deleting.delete_by_id, backend, collection, deletion.ids)
    else:
        depth = backend.settings.max_filter_depth
        condition = await run_in_threadpool(parse_filter, deletion.filter, depth)
        deleted = await run_write(deleting.delete_by_filter, backend, collection, condition)
    return Deleted(deleted=deleted)


@router.post("/withdraw-documents")
async def withdraw_documents(
    backend: CurrentBackend, collection: CollectionName, withdrawal: Withdrawal
) -> Withdrawn:
    """Take documents out of every reply. An upsert brings one back, with metadata and verdicts."""
    count = await run_write(withdrawing.withdraw_documents, backend, collection, withdrawal.ids)
    return Withdrawn(withdrawn=count)
