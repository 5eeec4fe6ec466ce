"""The `train` job: fit the models and the ranker, and index with them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from threadpoolctl import threadpool_limits

from linkwise.errors import DamagedArtefactError, NewerFormatError
from linkwise.index.base import save_base, with_encodings
from linkwise.index.vectors import ENCODER
from linkwise.index.view import View
from linkwise.models.settings import TrainingSettings
from linkwise.models.summary import ModelSummary, VersionSummary
from linkwise.models.version import Version
from linkwise.store.collections import find_collection
from linkwise.text.analyser import Analyser
from linkwise_worker.describing.description import Description
from linkwise_worker.fitting.fitter import start_fitter
from linkwise_worker.jobs.choices import Choices
from linkwise_worker.jobs.encode import current_encodings
from linkwise_worker.jobs.encoding_wait import await_encodings
from linkwise_worker.jobs.merge import current_base, indexing_of
from linkwise_worker.jobs.task import NewBase, NewVersion, Products, Task
from linkwise_worker.jobs.training_input import material_of, training_input
from linkwise_worker.ranker.learning import evaluate
from linkwise_worker.ranker.ranked_version import Taught, heed_feedback, ranked


def train(task: Task) -> Products:
    analyser, seed = Analyser.for_language(task.training.language), task.training.seed
    with ThreadPoolExecutor(1) as aside, start_fitter(task.settings, task.scratch) as fitter:
        fitter.prepare(task.training)
        task.report("reading", 0)
        base, revision = training_input(task, analyser)
        base = with_encodings(base, await_encodings(task, base.catalogue.base_text_hashes))
        material, active = material_of(task, base), _active_version(task)
        choices = Choices(active, base, task.training)
        with threadpool_limits(1):  # the fitting process has the other cores
            description = aside.submit(Description, base, seed)
            progress = task.stage("ranking", 0.05, 0.7)
            evaluation, fitting = evaluate(material, choices.training, fitter, progress)
            taught = heed_feedback(evaluation, material, active, seed)
            fitted = fitting.result(task.stage("fitting", 0.7, 0.9))
            models = description.result().added_to(fitted.version)

    task.report("indexing", 0.9)
    models = replace(models, choices=choices.export(fitted.training))
    version, served = ranked(models, taught, base, seed)
    folder = task.scratch / "version"
    version.save(folder)
    summary = _summary(base, version, fitted.training, taught, fitter.notes)
    new_version = NewVersion(folder, revision, summary.documents, summary.model_dump(mode="json"))

    with task.database.reading() as connection:
        collection = find_collection(connection, task.collection_id)
    is_current = collection is not None and collection.revision == revision
    if is_current and served.search and served.search.indexing == indexing_of(task):
        if ENCODER not in served.spaces:  # if it has older ones, a merge follows
            served = with_encodings(served, current_encodings(task))
        folder = task.scratch / "base"
        save_base(served, revision, folder)
        return Products(new_version, NewBase(folder, revision, summary.documents))
    del served  # it was written to while we trained, or its search settings changed
    return Products(new_version, current_base(task, analyser, version, base))


def _active_version(task: Task) -> Version | None:
    """It only saves work and tells which links are new, so we can do without it."""
    try:
        return task.version()
    except (DamagedArtefactError, NewerFormatError):
        return None


def _summary(
    base: View, version: Version, chosen: TrainingSettings, taught: Taught, notes: list[str]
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
            for name, settings in chosen.chosen().items()
        },
        best_model=version.best_model,
        calibrated=taught.is_calibrated,
        quality=taught.evaluation.quality,
        feedback=taught.used,
        links_since_previous=taught.links_since,
        notes=notes,
    )
