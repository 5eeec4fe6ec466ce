"""Importing uploaded files."""

from typing import Annotated, Literal, Self

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from linkwise.api.bodies import JSON, MULTIPART, ZIP, saved_upload
from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.threads import import_turn
from linkwise.folders.importing.sources import Options
from linkwise.ids import check_id
from linkwise.readers.sites.names import SiteName
from linkwise.services.importing.upload import BODY, Upload, import_upload

router = APIRouter(tags=["Documents"])

_BYTES = {"type": "string", "format": "binary"}
_FILES = {"type": "array", "items": _BYTES, "description": "Each file's name is its path"}
_CONTENT = {
    ZIP: {"schema": _BYTES},
    MULTIPART: {"schema": {"type": "object", "properties": {"files": _FILES}}},
}


class ImportOptions(BaseModel):
    prefix: str = Field("", description="Goes before every id and link, as in `wiki/`")
    dry_run: bool = Field(False, description="Only tell what would change")
    source: str | None = Field(None, description="Says that the upload is all of this source")
    prune: bool = Field(False, description="Delete the source's documents that the upload lacks")
    site: SiteName | None = Field(None, description="The generator, if no config file tells it")
    base_url: str | None = Field(None, max_length=2000, description="Where the site is published")
    encoding: str | None = Field(None, max_length=100, description="Such as `cp1251`")

    @field_validator("prefix", "source")
    @classmethod
    def _fit_an_id(cls, name: str | None) -> str | None:
        if name:
            check_id(f"{name}a.md")
        return name

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.prune and not self.source:
            raise ValueError("`prune` needs `source`, which says whose documents may be deleted")
        return self


class ImportChange(BaseModel):
    id: str
    outcome: Literal["created", "updated"] = Field(description="`updated` replaces a stored one")


class FileNote(BaseModel):
    path: str
    reason: str


class ImportSummary(BaseModel):
    """What `linkwise import --json` prints. These are its main fields."""

    model_config = ConfigDict(extra="allow")

    dry_run: bool
    documents: int
    created: int
    updated: int
    unchanged: int
    resolved_links: int
    dangling_links: int
    changes: list[ImportChange] = Field(description="In a dry run, what would be written")
    renamed: dict[str, str] = Field(description="From each former id to the new one")
    withdrawn: list[str] = Field(description="Taken out of service, as unpublished or unreadable")
    vanished: list[str] = Field(description="Still served, though their files are gone")
    pruned: list[str]
    skipped: list[FileNote] = Field(description="Files and rows that could not be read or stored")
    ignored: list[FileNote] = Field(description="Files that are no documents")
    warnings: list[str]


@router.post(
    "/import",
    response_model=ImportSummary,
    openapi_extra={"requestBody": {"required": True, "content": _CONTENT}},
)
async def import_files(
    request: Request,
    backend: CurrentBackend,
    collection: CollectionName,
    options: Annotated[ImportOptions, Query()],
) -> Response:
    """Read a zip, or files, as `linkwise import` does. A file that cannot be read is skipped.

    Ids start inside a lone top folder, so `docs/a.md` becomes `a.md`. An upload with no `source`
    continues an earlier one if most of its pages came from there. A request that fails midway may
    have stored some pages, and is safe to send again. On Linux it may use 2 GB of memory.
    """
    async with saved_upload(request, BODY) as (folder, boundary), import_turn(backend, collection):
        upload = Upload(collection, Options(**dict(options), is_upload=True), boundary)
        summary = await to_thread.run_sync(import_upload, backend.settings, upload, folder)
    return Response(summary, media_type=JSON)
