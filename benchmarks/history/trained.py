"""Train on a site in this process, with the worker's own stages, and ask it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from benchmarks.corpora import Document
from benchmarks.history.sites import TOP, Ranking
from benchmarks.views import indexed
from linkwise.index.view import View
from linkwise.models.settings import TrainingSettings
from linkwise.models.version import Version
from linkwise.ranking.pages import rank
from linkwise.ranking.query import StoredQuery
from linkwise.ranking.similar.blend import by_blend
from linkwise.ranking.suggest.missing_links import best_targets
from linkwise_worker.fitting.fitter import Fitter
from linkwise_worker.ranker.learning import Evaluation, evaluate
from linkwise_worker.ranker.ranked_version import heed_feedback, ranked
from linkwise_worker.ranker.splits import Material


@dataclass(frozen=True)
class Trained:
    evaluation: Evaluation
    models: Version
    view: View

    @classmethod
    def on(cls, documents: Iterable[Document], fitter: Fitter) -> Self:
        corpus, base = indexed(list(documents))
        material = Material.of(corpus, base)
        evaluation, fitting = evaluate(material, TrainingSettings(), fitter, lambda _: None)
        models = fitting.result().version
        _, view = ranked(models, heed_feedback(evaluation, material, None, 0), base, 0)
        return cls(evaluation, models, view)


def suggestions(view: View, source: str, count: int = TOP) -> dict[str, float]:
    """Scores by id, the best first, as with `include_backlinks=true`."""
    row = view.resolve(source)
    assert row is not None
    rows, scores = best_targets(view, row, count)
    return dict(zip(map(view.catalogue.id, rows.tolist()), scores.tolist(), strict=True))


def suggested(view: View) -> Ranking:
    return lambda source: list(suggestions(view, source))


def similar(view: View) -> Ranking:
    def ask(source: str) -> list[str]:
        row = view.resolve(source)
        assert row is not None
        query = StoredQuery(view, row)
        selection = view.everything.without(query.own_rows)
        found = rank(by_blend(query), selection, view.catalogue, TOP + len(query.outgoing))
        return [view.catalogue.id(row) for row in found.rows.tolist()]

    return ask
