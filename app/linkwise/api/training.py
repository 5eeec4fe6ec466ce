"""Training, its jobs, and the versions that they produce."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, Path, Query, Request, Response
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SkipValidation, StrictBool

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.models.settings import TrainingSettings
from linkwise.models.summary import VersionSummary
from linkwise.services import training
from linkwise.store.jobs import JobKind, JobRow, State
from linkwise.store.versions import VersionRow

router = APIRouter(tags=["Training"])

Number = Annotated[int, Path(ge=1, lt=2**31)]
_BODY_EXAMPLES: dict[str, Any] = {
    "again": {"summary": "As last time; at first, GELD and AdjEnc-X", "value": {}},
    "chosen": {
        "summary": "GELD alone, on German text",
        "value": {"models": {"geld": {"dimensions": 128}}, "language": "german"},
    },
}


class Job(BaseModel):
    id: int = Field(examples=[12])
    collection: str = Field(examples=["default"])
    kind: JobKind
    automatic: bool = Field(description="Whether the worker queued it by itself.", examples=[False])
    state: State = Field(examples=["running"])
    waiting_for: Literal["worker", "retry", "turn"] | None = Field(
        description="While queued: no worker is alive, it pauses after a failed attempt, or a "
        "worker will take it after the jobs ahead, which may be another collection's.",
        examples=[None],
    )
    stalled: bool = Field(description="It is running, but its worker is silent.", examples=[False])
    stage: str | None = Field(description="For people; the names may change.", examples=["geld"])
    progress: float = Field(description="From 0 to 1, for the whole job.", examples=[0.4])
    error: str | None = Field(
        description="Why it failed or was superseded; while it is retried, why it last failed.",
        examples=[None],
    )
    version: int | None = Field(description="The one it trained or activates.", examples=[None])
    notes: Annotated[list[str], BeforeValidator(lambda notes: notes or [])] = Field(
        description="What a training had to do differently, such as leave a failing GPU."
    )
    attempts: int = Field(examples=[1])
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Jobs(BaseModel):
    results: list[Job] = Field(description="Newest first.")
    workers: int = Field(description="How many are alive.", examples=[1])


class VersionDetails(VersionSummary):
    version: int = Field(examples=[7])
    active: bool
    pinned: bool
    damaged: bool = Field(description="Its files were found missing or corrupt.", examples=[False])
    created_at: datetime
    settings: dict[str, Any] = Field(
        description="The body of `POST /train` that would train it again.",
        examples=[{"models": {"geld": {"dimensions": 160}}, "language": "english", "seed": 0}],
    )


class Versions(BaseModel):
    results: list[VersionDetails] = Field(description="Newest first.")
    active: int | None = Field(description="The version that reads use.", examples=[7])
    training_paused: bool = Field(
        description="True from a rollback until a `POST /train` succeeds.", examples=[False]
    )


class Pin(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pinned: StrictBool


async def _named_collection(request: Request) -> str | None:
    """Job ids are unique across collections, so the parameter only narrows the search."""
    return request.query_params.get("collection")


NamedCollection = Annotated[str | None, Depends(_named_collection)]


@router.post("/train", status_code=202)
def train(
    backend: CurrentBackend,
    collection: CollectionName,
    response: Response,
    # Checked once it is merged with the last settings.
    settings: Annotated[
        SkipValidation[TrainingSettings | None], Body(openapi_examples=_BODY_EXAMPLES)
    ] = None,
) -> Job:
    """Queue a training. What the body leaves out keeps its last value; null restores the default.

    Once it has succeeded, automatic retraining uses the same settings.
    `language` changes the search setting at once. Your request cancels an automatic training.
    """
    changes: object = {} if settings is None else settings
    job = training.request_training(backend.database, collection, changes)
    return _accepted(job, response)


@router.get("/jobs")
def list_jobs(
    backend: CurrentBackend,
    collection: CollectionName,
    kind: Annotated[
        JobKind | Literal["all"] | None, Query(description="By default, `train` and `activate`.")
    ] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Jobs:
    """The collection's latest jobs."""
    kinds = (
        list(JobKind) if kind == "all" else [kind] if kind else [JobKind.TRAIN, JobKind.ACTIVATE]
    )
    found = training.list_jobs(backend.database, collection, kinds, limit)
    return Jobs(results=list(map(_job, found)), workers=training.count_workers(backend.database))


@router.get("/jobs/{id}")
def get_job(backend: CurrentBackend, collection: NamedCollection, id: Number) -> Job:
    """One job. Once it has succeeded, reads use its version."""
    return _job(training.read_job(backend, collection, id))


@router.delete("/jobs/{id}")
def cancel_job(backend: CurrentBackend, collection: NamedCollection, id: Number) -> Job:
    """Cancel a queued or running job. It publishes nothing after this reply."""
    return _job(training.cancel_job(backend, collection, id))


@router.get("/models")
def list_versions(backend: CurrentBackend, collection: CollectionName) -> Versions:
    """The versions that are kept, with their settings and quality reports."""
    history = training.read_history(backend.database, collection)
    return Versions(
        results=[_version(row, active=row.number == history.active) for row in history.versions],
        active=history.active,
        training_paused=history.training_paused,
    )


@router.patch("/models/{version}")
def pin_version(
    backend: CurrentBackend, collection: CollectionName, version: Number, pin: Pin
) -> VersionDetails:
    """A pinned version is never pruned, so vectors from it stay usable."""
    row, active = training.pin_version(backend.database, collection, version, pinned=pin.pinned)
    return _version(row, active=active)


@router.post("/models/{version}/activate", status_code=202)
def activate_version(
    backend: CurrentBackend, collection: CollectionName, version: Number, response: Response
) -> Job:
    """Roll back: index today's documents with this version, then switch to it.

    Automatic training then pauses until a `POST /train` succeeds.
    """
    return _accepted(training.request_activation(backend.database, collection, version), response)


def _accepted(job: JobRow, response: Response) -> Job:
    response.headers["Location"] = f"/jobs/{job.id}"
    return _job(job)


def _job(row: JobRow) -> Job:
    return Job.model_validate(row, from_attributes=True)


def _version(row: VersionRow, *, active: bool) -> VersionDetails:
    return VersionDetails(
        **row.summary,
        version=row.number,
        active=active,
        pinned=row.pinned,
        damaged=row.damaged,
        created_at=row.created_at,
        settings={"language": TrainingSettings().language} | row.training,
    )
