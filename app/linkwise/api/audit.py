"""The audit, and dismissing its findings."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import ConfigDict, Field

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.options import RankingOptions, json_reply
from linkwise.api.threads import run_write
from linkwise.services.cursors import After
from linkwise.services.documents import dismissals
from linkwise.services.documents.dismissals import AuditKind, FindingName
from linkwise.services.queries.audit import Audit, audit

router = APIRouter(tags=["Insights"])


class AuditOptions(RankingOptions):
    kind: AuditKind = "orphans"
    after: After = None
    dismissed: bool = Field(False, description="True lists and counts dismissed findings instead")
    include_linked: bool = Field(True, description="False drops duplicates that are linked")


class FindingBody(FindingName):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"kind": "orphans", "id": "glossary"}]}
    )


@router.get("/audit", response_model=Audit)
def audit_collection(
    backend: CurrentBackend, collection: CollectionName, options: Annotated[AuditOptions, Query()]
) -> Response:
    """How many findings there are of each kind, and a page of one kind.

    `unfocused` and `odd-links` need GELD. Their `min_score` is 0.5 unless it is given.
    Above 100,000 documents and links together, they are counted only when you ask for one of them,
    and above a million they are refused. `duplicates` misses about one borderline pair in a
    hundred.
    """
    choices = options.model_dump(include={"after", "dismissed", "include_linked"})
    return json_reply(audit(backend, collection, options.kind, options.page(backend), **choices))


@router.post("/audit/dismissals", status_code=204)
async def dismiss_finding(
    backend: CurrentBackend, collection: CollectionName, finding: FindingBody
) -> None:
    """Take a finding off the audit. That outlasts upserts, renames and retraining."""
    await run_write(dismissals.dismiss, backend, collection, finding)


@router.delete("/audit/dismissals", status_code=204)
async def undo_dismissal(
    backend: CurrentBackend, collection: CollectionName, finding: Annotated[FindingName, Query()]
) -> None:
    """Put a finding back, if it was dismissed."""
    await run_write(dismissals.undo_dismissal, backend, collection, finding)
