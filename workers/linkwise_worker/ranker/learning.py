"""Learn how to rank from links that the models have not seen, and report how well that went."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from linkwise.arrays import Array, Arrays, prefixed, section
from linkwise.index.corpus import Corpus
from linkwise.index.view import View
from linkwise.models.settings import TrainingSettings
from linkwise.models.summary import QualityReport
from linkwise.ranking.suggest.paths import Direction
from linkwise.ranking.suggest.prior import prior
from linkwise.ranking.suggest.ranker import Ranker
from linkwise_worker.fitting.fitter import Fitter
from linkwise_worker.ranker.cases import Case, hold_out
from linkwise_worker.ranker.examples import Example
from linkwise_worker.ranker.learner import refine
from linkwise_worker.ranker.likeness import Likeness, choose_likeness
from linkwise_worker.ranker.report import quality_report

LINKS_TO_REPORT = 30
LINKS_TO_LEARN = 200
_REPORTED_SHARE = 0.2

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Evaluation:
    training: TrainingSettings
    """What to fit the published models with."""
    quality: QualityReport = field(default_factory=QualityReport)
    rankers: Mapping[Direction, Ranker] = field(default_factory=dict)
    """Where there is none, the prior serves."""
    likeness: Likeness | None = None

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        facts: dict[str, Any] = {
            "training": self.training.model_dump(mode="json"),
            "quality": self.quality.model_dump(mode="json"),
            "likeness": self.likeness and asdict(self.likeness),
            "rankers": {},
        }
        arrays: dict[str, Array] = {}
        for direction, ranker in self.rankers.items():
            facts["rankers"][direction], own_arrays = ranker.export()
            arrays |= prefixed(direction, own_arrays)
        return facts, arrays

    @classmethod
    def restore(cls, facts: dict[str, Any], arrays: Arrays) -> Self:
        rankers = {
            direction: Ranker.restore(own, section(direction, arrays))
            for direction, own in facts["rankers"].items()
        }
        return cls(
            TrainingSettings.model_validate(facts["training"]),
            QualityReport.model_validate(facts["quality"]),
            {direction: ranker for direction, ranker in rankers.items() if ranker},
            facts["likeness"] and Likeness(**facts["likeness"]),
        )


def evaluate(
    corpus: Corpus, base: View, training: TrainingSettings, fitter: Fitter, progress: Progress
) -> Evaluation:
    links = len(base.graph.outgoing.values)
    if links < LINKS_TO_REPORT:
        return Evaluation(training)
    most_splits = 1 if links < LINKS_TO_LEARN else None
    cases, chosen = hold_out(corpus, base, training, fitter, most_splits, lambda s: progress(s / 2))
    with threadpool_limits(1):  # every matrix here is too small to share out
        if links < LINKS_TO_LEARN:
            scored = [case for case in cases if _is_scored(case)]
            return Evaluation(training, quality=quality_report(scored, None, None))
        return _learn(cases, base, chosen, lambda share: progress((1 + share) / 2))


def _is_scored(case: Case) -> bool:
    return case.direction == "out" and len(case.wanted) > 0


def _learn(
    cases: list[Case], base: View, training: TrainingSettings, progress: Progress
) -> Evaluation:
    # Whole documents are set aside, since several splits can ask about the same one.
    draws = np.random.default_rng([training.seed, 1]).random(base.catalogue.base_documents)
    taught = [c for c in cases if draws[c.document] >= _REPORTED_SHARE or c.direction == "in"]
    reported = [c for c in cases if draws[c.document] < _REPORTED_SHARE and _is_scored(c)]
    examples: dict[Direction, list[Example]] = {"out": [], "in": []}
    for done, case in enumerate(taught):
        if done % 100 == 0:
            progress(0.6 * done / len(taught))
        examples[case.direction].append(Example.of(case))

    refined = {way: refine(prior(way), own, training.seed) for way, own in examples.items()}
    rankers = {direction: ranker for direction, ranker in refined.items() if ranker}
    progress(0.8)
    likeness = choose_likeness([case for case in taught if _is_scored(case)], training.seed)
    progress(0.9)
    quality = quality_report(reported, rankers.get("out"), likeness)
    return Evaluation(training, quality, rankers, likeness)
