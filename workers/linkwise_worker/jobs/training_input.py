"""The corpus and base that a training starts from, taken from the index where that is current."""

import time
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import Connection

from linkwise.errors import TrainingError
from linkwise.index.base import searchable_base
from linkwise.index.corpus import Corpus
from linkwise.index.view import View
from linkwise.store.changes import as_record
from linkwise.store.collections import Collection
from linkwise.store.documents import scan_documents
from linkwise.store.jobs import JobKind, State, unfinished_jobs
from linkwise.text.analyser import Analyser
from linkwise_worker.jobs.snapshot import earlier_base, existing_collection, take_snapshot
from linkwise_worker.jobs.task import Task

FEWEST_TO_AWAIT = 20_000
_POLL_SECONDS = 0.2


class TrainingInput(NamedTuple):
    corpus: Corpus
    base: View
    revision: int


def training_input(task: Task, analyser: Analyser) -> TrainingInput:
    indexed = _once_indexed(task)
    earlier = earlier_base(task.artefacts, indexed.base_key, analyser)
    lexicon = earlier.words.lexicon
    if earlier.catalogue.base_documents and lexicon.analyser.export() == analyser.export():
        with task.database.reading() as connection:
            if existing_collection(connection, indexed.id).revision == indexed.base_revision:
                stored = map(as_record, scan_documents(connection, indexed.id))
                records = sorted(stored, key=attrgetter("id"))
                corpus = Corpus(records, lexicon, earlier.words.base_texts)
                return TrainingInput(corpus, earlier, indexed.base_revision)
    corpus, revision = take_snapshot(task.database, indexed.id, analyser, earlier)
    if not corpus.records:
        raise TrainingError("The collection has no documents.", code="collection_empty")
    del earlier
    return TrainingInput(corpus, searchable_base(corpus), revision)


def _once_indexed(task: Task) -> Collection:
    """Building a large base beside a fold that builds the same would double time and memory."""
    revision = None
    while True:
        with task.database.reading() as connection:
            collection = existing_collection(connection, task.collection_id)
            revision = revision or collection.revision
            if collection.revision != revision or not _is_being_indexed(connection, collection):
                return collection
        time.sleep(_POLL_SECONDS)


def _is_being_indexed(connection: Connection, collection: Collection) -> bool:
    return collection.document_count >= FEWEST_TO_AWAIT and any(
        job.kind == JobKind.FOLD and job.state == State.RUNNING
        for job in unfinished_jobs(connection, collection.id)
    )
