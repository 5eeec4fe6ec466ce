"""Making a job's products the ones that are served: all of them in one transaction, or none."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from linkwise.errors import UnavailableError
from linkwise.index.layout import BASE_KIND
from linkwise.store import versions
from linkwise.store.artefact_keys import enter_keys
from linkwise.store.artefacts import new_key
from linkwise.store.collections import Collection
from linkwise.store.damage import require_shared_store
from linkwise.store.database import now
from linkwise.store.jobs import JobKind, JobRow, cancel_jobs, unfinished_jobs
from linkwise.store.leases import drop_job, fail_attempt, finish_job
from linkwise.store.upkeep import hold_collection, note, switch
from linkwise_worker.jobs.task import Products, Task

log = logging.getLogger(__name__)


def publish(task: Task, job: JobRow, products: Products) -> None:
    bundles = {
        "version": products.version and products.version.folder,
        "base": products.base and products.base.folder,
        "digest": products.digest,
        "encodings": products.encodings,
    }
    folders = {name: folder for name, folder in bundles.items() if folder}
    keys = {
        name: new_key(task.collection_id, BASE_KIND if name == "base" else name) for name in folders
    }
    steps = [
        partial(require_shared_store, task.database, task.artefacts),
        partial(_enter, task, job, keys),
        *(partial(task.artefacts.put, keys[name], folder) for name, folder in folders.items()),
        partial(_commit, task, job, products, keys),
    ]
    for step in steps:
        _outlast_outage(step, task.settings.lease_seconds / 2)


def _outlast_outage(step: Callable[[], None], seconds: float) -> None:
    """A short outage should not cost a long training."""
    deadline = None
    while True:
        try:
            return step()
        except UnavailableError as error:
            deadline = deadline or time.monotonic() + seconds  # the step itself may take long
            if time.monotonic() > deadline:
                raise
            log.warning("Publishing has to wait. %s", error.detail)
            time.sleep(1)


def _enter(task: Task, job: JobRow, keys: dict[str, str]) -> None:
    with task.database.writing() as connection:
        enter_keys(connection, keys.values(), job.lease)


def _commit(task: Task, job: JobRow, products: Products, keys: dict[str, str]) -> None:
    with task.database.writing() as connection:
        collection = hold_collection(connection, task.collection_id)
        # If we were paused for long, a sweep has forgotten keys that we went on to write.
        enter_keys(connection, keys.values(), job.lease)
        if collection is None:
            return
        if _is_overtaken(collection, job, products):
            drop_job(connection, job.lease, "Superseded by a newer version or index.")
        elif products.base and products.base.revision < collection.pruned_revision:
            fail_attempt(connection, job.lease, "The index fell too far behind.", retry=True)
        else:
            _switch(connection, task, collection, job, products, keys)


def _is_overtaken(collection: Collection, job: JobRow, products: Products) -> bool:
    if job.kind in (JobKind.MERGE, JobKind.DIGEST) and job.version_key != collection.version_key:
        return True
    base = products.base
    return (
        job.kind == JobKind.MERGE and base is not None and base.revision < collection.base_revision
    )


def _switch(
    connection: sa.Connection,
    task: Task,
    collection: Collection,
    job: JobRow,
    products: Products,
    keys: dict[str, str],
) -> None:
    number = job.version
    if products.version:
        newest = versions.newest_version(connection, collection.id)
        number = newest.number + 1 if newest else 1
    if not finish_job(connection, job.lease, number):
        return
    if keys:
        switch(connection, collection.id, **{f"{name}_key": key for name, key in keys.items()})
    if products.version:
        versions.add_version(
            connection,
            collection.id,
            number=number,
            key=keys["version"],
            revision=products.version.revision,
            documents=products.version.documents,
            training=task.training.as_stored(),
            summary=products.version.summary,
        )
    if products.base:
        switch(connection, collection.id, base_revision=products.base.revision)
        note(
            connection,
            collection.id,
            base_at=now(),
            base_documents=products.base.documents,
            base_indexing_revision=task.indexing_revision,
            base_encodings_key=job.encodings_key if task.settings.encoder else None,
        )
    if job.kind in (JobKind.TRAIN, JobKind.ACTIVATE):
        _activate(connection, collection, job, number, keys.get("version", job.version_key))
        serving = replace(collection, version=number)
        versions.prune_versions(connection, serving, task.settings.keep_versions)
    elif job.kind == JobKind.DIGEST:
        note(
            connection,
            collection.id,
            digest_at=now(),
            digest_revision=job.base_revision,
            digest_documents=collection.document_count,
        )
    elif job.kind == JobKind.ENCODE:
        name = task.settings.encoder
        note(
            connection,
            collection.id,
            encodings_at=now(),
            encodings_revision=job.revision,
            encoder=f"{name}\n{products.encoder_checksum}"
            if name and not products.has_more
            else None,
        )


def _activate(
    connection: sa.Connection, collection: Collection, job: JobRow, number: int, key: str
) -> None:
    switch(connection, collection.id, version=number, version_key=key)
    # Indexing has just read the version, so files that were put back clear an old report.
    versions.mark_version(connection, collection.id, number, damaged=False)
    note(connection, collection.id, training_paused=job.kind == JobKind.ACTIVATE, digest_at=None)
    unfinished = unfinished_jobs(connection, collection.id)
    outdated = [other for other in unfinished if other.kind in (JobKind.MERGE, JobKind.DIGEST)]
    cancel_jobs(connection, outdated, f"Superseded by job {job.id}.")
