"""Which jobs a collection needs without anyone asking.

Each rule reads only the stored state, so a crash loses no trigger, and any worker may act on it.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Any

import sqlalchemy as sa

from linkwise.index.layout import is_outdated
from linkwise.models.encoder.interface import Usage
from linkwise.models.encoder.opening import encoder_checksum
from linkwise.settings import Settings
from linkwise.store.changes import count_changes
from linkwise.store.database import Database, now
from linkwise.store.job_tables import jobs, upkeep, versions
from linkwise.store.jobs import KEPT_OF_EACH_KIND, UNFINISHED, JobKind, State, list_jobs, queue_job
from linkwise.store.tables import collections
from linkwise.store.upkeep import hold_collection

# The share of a collection that must have changed, once writes pause.
MERGE_SHARE = 0.02
DIGEST_SHARE = 0.05
TRAIN_SHARE = 0.1
FEWEST_TO_RETRAIN = 20
# During a load, merging starts at this share of the backlog at which reads would fall behind.
BACKLOG_SHARE = 0.2
# Smaller changes, and collections whose writes never pause, are attended to after this long.
PATIENCE_SECONDS = 900
PATIENCE_PER_DOCUMENT = 0.02  # longer for large collections, whose jobs cost more
LONGEST_BACKOFF_SECONDS = 3600

Standing = sa.Row[*tuple[Any, ...]]

_ACTIVE = (versions.c.collection_id == collections.c.id) & (
    versions.c.number == collections.c.version
)
_LAST_JOB = (
    sa.select(sa.func.max(jobs.c.id))
    .where(jobs.c.collection_id == collections.c.id)
    .scalar_subquery()
    .label("last_job")
)
_STANDINGS = (
    sa.select(
        collections,
        upkeep,
        versions.c.created_at.label("trained_at"),
        versions.c.revision.label("trained_revision"),
        versions.c.documents.label("trained_documents"),
        _LAST_JOB,
        now().label("now"),
    )
    .select_from(collections.outerjoin(upkeep).outerjoin(versions, _ACTIVE))
    .where(collections.c.revision > 0)
)
_UNFINISHED = sa.select(jobs.c.collection_id, jobs.c.kind, jobs.c.state).where(UNFINISHED)


class Triggers:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._count = lru_cache(maxsize=4096)(self._count_changes)
        self._encoder_checksum = ""

    def queue_due_jobs(self) -> set[str]:
        """Returns the kinds of job that wait for a lane."""
        with self._database.reading() as connection:
            standings = connection.execute(_STANDINGS).all()
            unfinished = connection.execute(_UNFINISHED).all()
        busy: dict[int, set[str]] = {}
        for job in unfinished:
            busy.setdefault(job.collection_id, set()).add(job.kind)
        waiting = {job.kind for job in unfinished if job.state == State.QUEUED}
        # After the standings, or a job that has just seen newer files would be repeated.
        if self._settings.encoder and standings:
            self._encoder_checksum = encoder_checksum(
                self._settings.encoder, Usage.of(self._settings)
            )
        for standing in standings:
            if due := list(self._due(standing, busy.get(standing.id, set()))):
                self._queue(standing, due)
                waiting.update(due)
        return waiting

    def _due(self, standing: Standing, busy: set[str]) -> Iterator[JobKind]:
        if JobKind.ACTIVATE in busy:
            return
        rules = {
            JobKind.MERGE: self._needs_merge,
            JobKind.TRAIN: self._needs_training,
            JobKind.DIGEST: self._needs_digest,
            JobKind.ENCODE: self._needs_encodings,
        }
        for kind, is_needed in rules.items():
            # A digest would be out of date as soon as either of these ends.
            waits = kind == JobKind.DIGEST and busy & {JobKind.TRAIN, JobKind.MERGE}
            if kind in busy or waits:
                continue
            if is_needed(standing) and not self._is_held_back(standing, kind):
                busy.add(kind)
                yield kind

    def _needs_merge(self, c: Standing) -> bool:
        lacks_encodings = self._settings.encoder and c.encodings_key != c.base_encodings_key
        if c.base_at is not None and (c.base_key is None or lacks_encodings):
            return True
        if is_outdated(c.base_key):
            return True
        if c.base_key and c.indexing_revision != (c.base_indexing_revision or 0):
            return True
        if c.revision == c.base_revision:
            return False
        documents, size = self._count(c.id, c.base_revision, c.revision)
        return bool(
            documents >= BACKLOG_SHARE * self._settings.backlog_documents
            or size >= BACKLOG_SHARE * self._settings.backlog_bytes
            or (self._is_quiet(c) and documents >= MERGE_SHARE * (c.base_documents or 0))
            or _is_overdue(c, c.base_at or c.created_at)
        )

    def _needs_training(self, c: Standing) -> bool:
        if not self._settings.auto_train or c.training_paused or c.document_count == 0:
            return False
        if c.version is None:
            return self._is_quiet(c) or _is_overdue(c, self._first_indexed_at(c))
        if c.revision == c.trained_revision:
            return False
        if c.now - c.trained_at >= self._settings.max_model_age_seconds:
            return True
        enough = max(TRAIN_SHARE * c.trained_documents, min(FEWEST_TO_RETRAIN, c.trained_documents))
        return self._has_settled(c, c.trained_revision, c.trained_documents, enough)

    def _needs_digest(self, c: Standing) -> bool:
        if c.base_key is None or is_outdated(c.base_key) or c.document_count == 0:
            return False
        if c.digest_at is None:
            return True
        if c.base_revision <= c.digest_revision:
            return False
        enough = DIGEST_SHARE * c.digest_documents
        return _is_overdue(c, c.digest_at) or self._has_settled(
            c, c.digest_revision, c.digest_documents, enough
        )

    def _needs_encodings(self, c: Standing) -> bool:
        if self._settings.encoder is None or c.document_count == 0:
            return False
        # A worker that has yet to download the model knows only its name.
        if not (c.encoder or "").startswith(f"{self._settings.encoder}\n{self._encoder_checksum}"):
            return True
        changed = c.revision > c.encodings_revision
        return changed and (self._is_quiet(c) or _is_overdue(c, c.encodings_at))

    def _is_quiet(self, c: Standing) -> bool:
        return bool(c.now - c.written_at >= self._settings.quiet_seconds)

    def _has_settled(self, c: Standing, revision: int, documents: int, enough: float) -> bool:
        """Whether writes have paused, with enough changed since a revision."""
        if not self._is_quiet(c):
            return False
        # Records of old deletions are pruned, but they still show in the collection's size.
        shrunk = documents - c.document_count
        return bool(max(shrunk, self._count(c.id, revision, c.revision)[0]) >= enough)

    def _first_indexed_at(self, c: Standing) -> float:
        """About when writing began. The collection itself may have stood empty for long."""
        with self._database.reading() as connection:
            merges = list_jobs(connection, c.id, [JobKind.MERGE], KEPT_OF_EACH_KIND)
        return float(merges[-1].created_at if merges else c.now)

    def _count_changes(self, collection_id: int, since: int, _until: int) -> tuple[int, int]:
        with self._database.reading() as connection:
            return count_changes(connection, collection_id, since)

    def _is_held_back(self, c: Standing, kind: JobKind) -> bool:
        """Failures wait longer each time. A cancelled training waits for the next write."""
        with self._database.reading() as connection:
            recent = list_jobs(connection, c.id, [kind], limit=16)
        if recent and (kind, recent[0].state) == (JobKind.TRAIN, State.CANCELLED):
            return bool(recent[0].revision == c.revision)
        failures = list(takewhile(lambda job: job.state == State.FAILED, recent))
        if not failures:
            return False
        wait = self._settings.lease_seconds * 2 ** (len(failures) - 1)
        return bool(c.now < failures[0].finished_at + min(wait, LONGEST_BACKOFF_SECONDS))

    def _queue(self, standing: Standing, kinds: list[JobKind]) -> None:
        with self._database.writing() as connection:
            collection = hold_collection(connection, standing.id)
            # Another worker, or a user, may have queued a job since we looked.
            current = connection.execute(_STANDINGS.where(collections.c.id == standing.id)).first()
            if collection and current and current.last_job == standing.last_job:
                for kind in kinds:
                    queue_job(connection, collection, kind, automatic=True)


def _is_overdue(c: Standing, done_at: float) -> bool:
    return bool(c.now - done_at >= max(PATIENCE_SECONDS, PATIENCE_PER_DOCUMENT * c.document_count))
