"""The `fold` and `activate` jobs: index the collection as it is now."""

from linkwise.index.base import (
    save_base,
    searchable_base,
    with_encodings,
    with_version,
)
from linkwise.index.search import Indexing
from linkwise.index.view import View
from linkwise.models.version import Version
from linkwise.store.search_settings import read_search_settings
from linkwise.text.analyser import Analyser
from linkwise_worker.jobs.encode import current_encodings
from linkwise_worker.jobs.snapshot import earlier_base, take_snapshot
from linkwise_worker.jobs.task import NewBase, Products, Task

_FOLLOWED_SECONDS = 30  # the longest that a load keeps its earlier documents waiting


def merge(task: Task) -> Products:
    """Build a current base for the task's version, or for none, without training."""
    task.report("reading", 0)
    version = task.version()
    analyser = version.analyser if version else Analyser.for_language(task.training.language)
    earlier = earlier_base(task.artefacts, task.base_key, analyser)
    corpus, revision = take_snapshot(
        task.database, task.collection_id, analyser, earlier, _FOLLOWED_SECONDS
    )
    task.report("indexing", 0.5)
    base = searchable_base(corpus, indexing_of(task), task.scratch)
    return Products(base=sealed(task, base, version, revision))


def indexing_of(task: Task) -> Indexing:
    with task.database.reading() as connection:
        return Indexing.of(read_search_settings(connection, task.collection_id))


def sealed(task: Task, base: View, version: Version | None, revision: int) -> NewBase:
    """Ready to publish. A base that the search settings have left behind is built again."""
    assert base.search
    if base.search.indexing != (indexing := indexing_of(task)):
        version, analyser = version or base.version, base.words.lexicon.analyser
        corpus, revision = take_snapshot(task.database, task.collection_id, analyser, base)
        base = searchable_base(corpus, indexing)
    folder = task.scratch / "base"
    base = with_encodings(base, current_encodings(task))
    save_base(with_version(base, version) if version else base, revision, folder)
    return NewBase(folder, revision, base.catalogue.base_documents)
