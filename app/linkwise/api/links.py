"""Links, and feedback on suggested ones."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from linkwise.api.bodies import describe_rows, read_rows
from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.options import FilterText, read_filter
from linkwise.api.threads import run_write
from linkwise.ids import DocumentId
from linkwise.readers.tables.csv import read_csv_links
from linkwise.services.documents import feedback, links, verdicts
from linkwise.services.documents.inputs import LinkInput
from linkwise.services.documents.markup import writing

router = APIRouter(tags=["Links"])


class VerdictOptions(verdicts.VerdictQuery):
    filter: FilterText = None


@router.post("/links", openapi_extra=describe_rows(LinkInput, "source,target\nbackups,glossary\n"))
async def add_links(
    request: Request, backend: CurrentBackend, collection: CollectionName
) -> links.Linked:
    """Add links: all of them or none. Each source must be stored; a target may come later."""
    async with read_rows(request, read_csv_links) as rows:
        return await run_write(links.add_links, backend, collection, rows)


@router.delete("/links", status_code=204)
async def remove_link(
    backend: CurrentBackend, collection: CollectionName, source: DocumentId, target: DocumentId
) -> None:
    """Remove the link from `source` to `target`, if there is one."""
    await run_write(links.remove_link, backend, collection, source, target)


@router.post("/feedback", response_model_exclude_unset=True)
async def record_feedback(
    backend: CurrentBackend, collection: CollectionName, given: feedback.Feedback
) -> feedback.Recorded:
    """Accept or reject a suggested link. The verdict outlasts upserts and retraining."""
    return await run_write(feedback.record_feedback, backend, collection, given)


@router.post("/write-links")
def write_links(
    backend: CurrentBackend,
    collection: CollectionName,
    draft: writing.LinksForDraft,
    filter: Annotated[FilterText, Query()] = None,
) -> writing.LinkedDraft:
    """Write links into a draft, in its own format. Nothing is stored, so a read key may.

    A request takes 262,144 characters and 50 links, and their product may not pass 2,000,000. For
    reStructuredText, the limits are 100,000 characters and a product of 250,000.
    """
    return writing.write_links(backend, collection, draft, read_filter(filter, backend))


@router.get("/feedback")
def list_feedback(
    backend: CurrentBackend, collection: CollectionName, options: Annotated[VerdictOptions, Query()]
) -> verdicts.VerdictPage:
    """Verdicts by source and then by target, a page at a time. A filter covers both ends."""
    condition = read_filter(options.filter, backend)
    return verdicts.list_verdicts(backend, collection, options, condition)
