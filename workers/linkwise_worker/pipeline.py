"""What each kind of job computes."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from linkwise.errors import DamagedArtefactError, TrainingError
from linkwise.index.base import (
    build_base,
    empty_base,
    load_base,
    save_base,
    with_encodings,
    with_version,
)
from linkwise.index.version import Version
from linkwise.index.view import View
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.models.summary import ModelSummary, VersionSummary
from linkwise.ranking.digest import write_digest
from linkwise.store.collections import find_collection
from linkwise.text.analyser import Analyser
from linkwise_worker.encoding import current_encodings, encode
from linkwise_worker.encoding_wait import await_encodings
from linkwise_worker.evaluation import Evaluation, evaluate
from linkwise_worker.fitter import Fitted, start_fitter
from linkwise_worker.map import draw_map
from linkwise_worker.missing_links import find_missing_links
from linkwise_worker.snapshot import take_snapshot
from linkwise_worker.task import NewBase, NewVersion, Products, Task


def train(task: Task) -> Products:
    analyser = Analyser.for_language(task.training.language)
    with start_fitter(task.settings, task.scratch) as fitter:
        task.report("reading", 0)
        earlier = _earlier_base(task, analyser)
        corpus, revision = take_snapshot(task.database, task.collection_id, analyser, earlier)
        if not corpus.records:
            raise TrainingError("The collection has no documents.", code="collection_empty")
        base = build_base(corpus)
        base = with_encodings(base, await_encodings(task, base.catalogue.base_text_hashes))
        evaluation = evaluate(
            corpus, base, task.training, fitter, _stage(task, "ranking", 0.05, 0.7)
        )
        del corpus, earlier
        fitted = fitter.fit(base, evaluation.training, _stage(task, "fitting", 0.7, 0.9))

    task.report("indexing", 0.9)
    version = replace(
        fitted.version,
        best_model=evaluation.best_model or fitted.version.best_model,
        ranking_facts=evaluation.ranking_facts,
        ranking_arrays=evaluation.ranking_arrays,
    )
    folder = task.scratch / "version"
    version.save(folder)
    summary = _summary(base, version, fitted, evaluation)
    new_version = NewVersion(folder, revision, summary.documents, summary.model_dump(mode="json"))

    with task.database.reading() as connection:
        collection = find_collection(connection, task.collection_id)
    if collection is None or collection.revision != revision:  # written to while we trained
        corpus, revision = take_snapshot(task.database, task.collection_id, analyser, base)
        base = build_base(corpus)
    return Products(version=new_version, base=_sealed(task, base, version, revision))


def index(task: Task) -> Products:
    """Build a current base for the task's version, or for none, without training."""
    task.report("reading", 0)
    version = _version(task)
    analyser = version.analyser if version else Analyser.for_language(task.training.language)
    earlier = _earlier_base(task, analyser)
    corpus, revision = take_snapshot(task.database, task.collection_id, analyser, earlier)
    task.report("indexing", 0.5)
    return Products(base=_sealed(task, build_base(corpus), version, revision))


def digest(task: Task) -> Products:
    """What takes a pass over the whole collection: its best missing links, and its map."""
    if task.base_key is None:
        return Products()
    encoder = DraftEncoder(task.settings.encoder) if task.settings.encoder else None
    base = load_base(task.artefacts.fetch(task.base_key), _version(task), encoder)
    missing = find_missing_links(base, _stage(task, "suggesting", 0, 0.5))
    task.report("mapping", 0.5)
    folder = task.scratch / "digest"
    write_digest(folder, base, task.version_key, missing, draw_map(base))
    return Products(digest=folder)


def _stage(task: Task, name: str, start: float, end: float) -> Callable[[float], None]:
    task.report(name, start)
    return lambda share: task.report(name, start + share * (end - start))


def _version(task: Task) -> Version | None:
    return Version.load(task.artefacts.fetch(task.version_key)) if task.version_key else None


def _earlier_base(task: Task, analyser: Analyser) -> View:
    """It only saves us tokenising, so we can do without it."""
    try:
        if task.base_key:
            return load_base(task.artefacts.fetch(task.base_key), None)
    except DamagedArtefactError:
        pass
    return empty_base(analyser)


def _sealed(task: Task, base: View, version: Version | None, revision: int) -> NewBase:
    folder = task.scratch / "base"
    base = with_encodings(base, current_encodings(task))
    save_base(with_version(base, version) if version else base, revision, folder)
    return NewBase(folder, revision, base.catalogue.base_documents)


def _summary(
    base: View, version: Version, fitted: Fitted, evaluation: Evaluation
) -> VersionSummary:
    return VersionSummary(
        documents=base.catalogue.base_documents,
        links=len(base.graph.outgoing.values),
        words=len(version.words),
        models={
            name: ModelSummary(
                dimensions=version.models[name].fitted.vectors.shape[1],
                settings=settings.model_dump(mode="json"),
            )
            for name, settings in fitted.training.chosen().items()
        },
        best_model=version.best_model,
        calibrated=evaluation.calibrated,
        quality=evaluation.quality,
    )


TASKS: Mapping[str, Callable[[Task], Products]] = {
    "train": train,
    "activate": index,
    "fold": index,
    "digest": digest,
    "encode": encode,
}
