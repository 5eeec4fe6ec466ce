"""One attempt at a leased job: run its task, store what it made, and publish that."""

import logging
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from linkwise.errors import (
    DamagedArtefactError,
    InvalidInputError,
    LinkwiseError,
    TrainingError,
)
from linkwise.models.settings import TrainingSettings
from linkwise.settings import MB, Settings
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.collections import find_collection
from linkwise.store.damage import report_damage, require_shared_store
from linkwise.store.database import Database
from linkwise.store.jobs import JobKind
from linkwise.store.leases import leased_job
from linkwise.store.versions import remembered_training
from linkwise_worker.jobs.task import Products, Task
from linkwise_worker.loop.publishing import publish
from linkwise_worker.pools import sharding

log = logging.getLogger(__name__)

Tasks = Mapping[str, Callable[[Task], Products]]

# The other jobs keep reads up to date, which must not depend on a cluster.
_ON_RAY = (JobKind.TRAIN, JobKind.DIGEST)


class Failure(NamedTuple):
    error: str
    retry: bool


def run_attempt(
    settings: Settings,
    database: Database,
    tasks: Tasks,
    lease: str,
    scratch: Path,
    report: Callable[[str, float], None],
) -> None:
    """Returns once the job is published or has lost its lease; `explain` reads what it raises."""
    with database.reading() as connection:
        job = leased_job(connection, lease)
        if job is None:
            return
        training = job.training or remembered_training(connection, job.collection_id)
        collection = find_collection(connection, job.collection_id)
    task = Task(
        settings=settings,
        database=database,
        artefacts=ArtefactStore(settings),
        collection_id=job.collection_id,
        training=TrainingSettings.model_validate(training),
        version_key=job.version_key,
        base_key=job.base_key,
        encodings_key=job.encodings_key,
        scratch=scratch,
        report=report,
        indexing_revision=collection.indexing_revision if collection else 0,
    )
    try:
        with sharding(settings.ray_address if job.kind in _ON_RAY else None, scratch):
            products = tasks[job.kind](task)
    except DamagedArtefactError as error:
        if task.version_key in _retire_damaged_inputs(task) and job.kind == JobKind.ACTIVATE:
            raise TrainingError(f"Version {job.version} is damaged. {error.detail}") from error
        raise
    report("publishing", 0.99)
    publish(task, job, products)


def explain(error: Exception, scratch: Path) -> Failure:
    """Call this before the scratch folder is emptied."""
    if isinstance(error, LinkwiseError):
        return Failure(error.detail, not isinstance(error, TrainingError | InvalidInputError))
    log.error("A job raised an unexpected error.", exc_info=error)
    # NumPy and FAISS report a short write without its cause.
    if scratch.exists() and shutil.disk_usage(scratch).free < MB:
        return Failure("The worker's disk is full.", retry=True)
    return Failure(f"{type(error).__name__}: {error}"[:1000], retry=True)


def _retire_damaged_inputs(task: Task) -> list[str]:
    require_shared_store(task.database, task.artefacts)
    damaged = []
    for key in filter(None, (task.version_key, task.base_key, task.encodings_key)):
        try:
            task.artefacts.fetch(key)
        except DamagedArtefactError:
            report_damage(task.database, task.collection_id, key)
            damaged.append(key)
    return damaged
