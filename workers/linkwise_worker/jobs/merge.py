"""The `fold` and `activate` jobs: index the collection as it is now."""

from linkwise.index.base import with_encodings, with_version, write_base
from linkwise.index.search import Indexing
from linkwise.index.view import View
from linkwise.models.version import Version
from linkwise.store.search_settings import read_search_settings
from linkwise.text.analyser import Analyser
from linkwise_worker.jobs.encode import current_encodings
from linkwise_worker.jobs.snapshot import earlier_base, take_snapshot
from linkwise_worker.jobs.task import NewBase, Products, Task

_FOLLOWED_SECONDS = 30  # for which a light load keeps its earlier documents waiting


def merge(task: Task) -> Products:
    """Build a current base for the task's version, or for none, without training."""
    task.report("reading", 0)
    version = task.version()
    analyser = version.analyser if version else Analyser.for_language(task.training.language)
    earlier = earlier_base(task.artefacts, task.base_key, analyser)
    return Products(base=current_base(task, analyser, version, earlier, _FOLLOWED_SECONDS))


def current_base(
    task: Task, analyser: Analyser, version: Version | None, earlier: View, patience: float = 0
) -> NewBase:
    """Ready to publish. The last two are as in `take_snapshot`."""
    corpus, revision = take_snapshot(task.database, task.collection_id, analyser, earlier, patience)
    task.report("indexing", 0.5)

    def add_spaces(base: View) -> View:
        base = with_encodings(base, current_encodings(task))
        return with_version(base, version) if version else base

    folder = task.scratch / "base"
    write_base(corpus, indexing_of(task), revision, folder, add_spaces)
    return NewBase(folder, revision, len(corpus.records))


def indexing_of(task: Task) -> Indexing:
    with task.database.reading() as connection:
        return Indexing.of(read_search_settings(connection, task.collection_id))
