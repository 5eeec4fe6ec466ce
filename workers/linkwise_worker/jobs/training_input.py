"""What a training starts from: a base, taken from the index where that is current."""

from linkwise.arrays import Ints
from linkwise.errors import TrainingError
from linkwise.index.base import searchable_base
from linkwise.index.view import View
from linkwise.records import Record
from linkwise.store.changes import as_record, read_records
from linkwise.store.collections import Collection
from linkwise.store.documents import scan_documents
from linkwise.store.jobs import JobKind
from linkwise.text.analyser import Analyser
from linkwise_worker.jobs.merge import indexing_of
from linkwise_worker.jobs.snapshot import earlier_base, existing_collection, take_snapshot
from linkwise_worker.jobs.task import Task
from linkwise_worker.jobs.waiting import await_job
from linkwise_worker.ranker.splits import Material

FEWEST_TO_AWAIT = 20_000
_MOST_MERGES = 2  # one that is running already may have missed the last writes


def training_input(task: Task, analyser: Analyser) -> tuple[View, int]:
    """The base, and its revision."""
    indexed = _once_indexed(task)
    earlier = earlier_base(task.artefacts, indexed.base_key, analyser)
    if (
        earlier.catalogue.base_documents
        and earlier.words.lexicon.analyser.export() == analyser.export()
        and indexed.revision == indexed.base_revision
    ):
        return earlier, indexed.base_revision
    corpus, revision = take_snapshot(task.database, indexed.id, analyser, earlier)
    if not corpus.records:
        raise TrainingError("The collection has no documents.", code="collection_empty")
    del earlier
    return searchable_base(corpus, indexing_of(task)), revision


def material_of(task: Task, base: View) -> Material:
    """Records are read as they are wanted, since a large collection's would fill the memory. One
    that has changed since only lends a split some newer names."""

    def read(rows: Ints) -> list[Record]:
        ids = [*map(base.catalogue.id, rows.tolist())]
        with task.database.reading() as connection:
            found = {r.id: r for r in read_records(connection, task.collection_id, ids)}
        return [found.get(id) or Record.of({"id": id}) for id in ids]

    with task.database.reading() as connection:
        judged = [*map(as_record, scan_documents(connection, task.collection_id, judged=True))]
    return Material(base, read, judged)


def _once_indexed(task: Task) -> Collection:
    """A merge may start at any moment, and building a large base beside it doubles time and memory.
    So the merge builds it, unless a cluster can."""

    def read() -> Collection:
        with task.database.reading() as connection:
            return existing_collection(connection, task.collection_id)

    first = read()

    def is_wanted() -> bool:
        now = read()
        is_behind = now.base_key is None or now.base_revision < now.revision
        return is_behind and now.revision == first.revision

    if first.document_count >= FEWEST_TO_AWAIT and not task.settings.ray_address:
        for _ in range(_MOST_MERGES):
            if not (is_wanted() and await_job(task, JobKind.MERGE, is_wanted)):
                break
    return read()
