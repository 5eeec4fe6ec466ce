"""Probes and metrics."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel

from linkwise.api.dependencies import CurrentBackend
from linkwise.store.collections import DEFAULT_COLLECTION

router = APIRouter(tags=["Operations"])


class Health(BaseModel):
    status: Literal["ok"]


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def check_alive() -> Health:
    """The process answers. This looks at nothing else, so a database outage restarts nothing."""
    return Health(status="ok")


@router.head("/readyz", include_in_schema=False)
@router.get("/readyz")
def check_ready(backend: CurrentBackend) -> Health:
    """The database is up and migrated, and the default collection is loaded. Needs no worker."""
    backend.database.require_current_schema()
    backend.views.require_mapped(DEFAULT_COLLECTION)
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request) -> Response:
    """Prometheus metrics, for all of this server's processes and every collection.

    Each name starts with `linkwise_`: `request_duration_seconds`, `database_up`, `jobs`, and for
    each collection `searches_total`, `searches_without_match_total`, `documents`, `links`,
    `pending_documents`, `untrained_documents`, `model_version`, `model_age_seconds`,
    `last_training_failed` and `oldest_queued_job_seconds`.
    """
    return Response(request.app.state.metrics.render(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
