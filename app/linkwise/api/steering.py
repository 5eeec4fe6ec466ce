"""Search settings, the query log and clicks."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel, Field, SkipValidation

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.options import json_reply
from linkwise.api.threads import run_write
from linkwise.services.steering import queries, settings
from linkwise.services.steering.inputs import MOST_LOG_DAYS, SearchSettings

router = APIRouter(tags=["Steering search"])


class LogOptions(BaseModel):
    days: int = Field(MOST_LOG_DAYS, ge=1, lt=2**31, description="The last so many, with today")
    unanswered: bool = Field(False, description="True keeps those that ever went unanswered")
    include: Literal["opened"] | None = Field(None, description="Adds the clicks by id")
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, lt=2**31)


@router.get("/search-settings", response_model=settings.CurrentSettings)
def get_search_settings(backend: CurrentBackend, collection: CollectionName) -> Response:
    """The language, the searchable fields, the boosts, the pins, and how long queries are kept."""
    return _shown(settings.get_settings(backend, collection))


@router.patch("/search-settings", response_model=settings.CurrentSettings)
async def patch_search_settings(
    backend: CurrentBackend,
    collection: CollectionName,
    patch: Annotated[SkipValidation[SearchSettings], Body()],
) -> Response:
    """Change some of them, by JSON Merge Patch (RFC 7396). They need no training."""
    return _shown(await run_write(settings.patch_settings, backend, collection, patch))


@router.post("/clicks", status_code=204)
def count_click(backend: CurrentBackend, collection: CollectionName, click: queries.Click) -> None:
    """Count that a reader opened a result. While `log_days` is 0, nothing is kept."""
    queries.count_click(backend, collection, click)


@router.get("/queries", response_model=queries.QueryCounts)
def list_queries(
    backend: CurrentBackend, collection: CollectionName, options: Annotated[LogOptions, Query()]
) -> Response:
    """What readers searched for. It needs a key that may write.

    The log counts `/passages` and the first page of `/search`, and keeps each day's 5,000 commonest
    queries. One that is typed letter by letter counts once, if one process answers it.
    """
    rows = slice(options.offset, options.offset + options.limit)
    choices = {"unanswered": options.unanswered, "opened": bool(options.include)}
    return json_reply(queries.list_queries(backend, collection, options.days, rows, **choices))


def _shown(current: settings.CurrentSettings) -> Response:
    shown: dict[str, Any] = current.model_dump(mode="json", exclude_none=True)
    return json_reply(shown)
