"""Learn how to rank from links that the models have not seen, and report how well that went."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

import numpy as np

from linkwise.models.settings import TrainingSettings
from linkwise.models.summary import QualityReport
from linkwise.ranking.suggest.paths import Direction
from linkwise.ranking.suggest.prior import prior
from linkwise.ranking.suggest.ranker import Ranker
from linkwise_worker.fitting.fitter import Fitter, Fitting
from linkwise_worker.ranker.cases import Trial, affordable_splits, trials
from linkwise_worker.ranker.examples import Example
from linkwise_worker.ranker.learner import refine
from linkwise_worker.ranker.likeness import Likeness, choose_likeness
from linkwise_worker.ranker.positions import Positions
from linkwise_worker.ranker.report import quality_report
from linkwise_worker.ranker.splits import Material

LINKS_TO_REPORT = 30
LINKS_TO_LEARN = 200
_REPORTED_SHARE = 0.2

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Evaluation:
    """What held-out links have taught: the rankers, the blend for `/similar`, and their scores."""

    quality: QualityReport = field(default_factory=QualityReport)
    rankers: Mapping[Direction, Ranker] = field(default_factory=dict)
    """Where there is none, the prior serves."""
    likeness: Likeness | None = None


class Measured(NamedTuple):
    """One split's queries, with their candidates' features."""

    trial: Trial
    positions: Positions
    examples: list[Example]


def evaluate(
    material: Material, training: TrainingSettings, fitter: Fitter, progress: Progress
) -> tuple[Evaluation, Fitting]:
    """Learn and score on held-out links. Also starts the fit of the whole collection."""
    base, seed = material.base, training.seed
    links = len(base.graph.outgoing.values)
    if links < LINKS_TO_REPORT:
        return Evaluation(), fitter.start(base, training)
    count = affordable_splits(base) if links >= LINKS_TO_LEARN else 1
    (first, *others), whole = measure(
        material, count, training, fitter, lambda s: progress(0.7 * s)
    )
    if links < LINKS_TO_LEARN:
        scored = [example for example in first.examples if example.case.is_scored]
        return Evaluation(quality_report(first.trial, first.positions, scored, None, None)), whole

    # The report is on the first split, whose models are fitted as the published ones are.
    draws = np.random.default_rng([seed, 1]).random(base.catalogue.base_documents)
    is_aside = draws < _REPORTED_SHARE * count
    taught = [
        e for e in first.examples if e.case.direction == "in" or not is_aside[e.case.document]
    ]
    reported = [e for e in first.examples if e.case.is_scored and is_aside[e.case.document]]
    lessons = [first._replace(examples=taught), *others]
    rankers = _rankers([example for own in lessons for example in own.examples], seed)
    progress(0.9)
    likeness = choose_likeness([(own.positions, own.examples) for own in lessons], seed)
    quality = quality_report(first.trial, first.positions, reported, rankers.get("out"), likeness)
    return Evaluation(quality, rankers, likeness), whole


def measure(
    material: Material, count: int, training: TrainingSettings, fitter: Fitter, progress: Progress
) -> tuple[list[Measured], Fitting]:
    """The examples of `count` splits, which are measured while their models are fitted.

    The models make their automatic choices on the first split, and keep them for the other splits
    and for the whole collection, whose fit is returned.
    """
    fits: dict[Trial, Fitting] = {}
    chosen: TrainingSettings | Fitting = training
    for trial in trials(material, count, training.seed):
        fits[trial] = fitter.start(trial.view, chosen, is_rough=bool(fits))
        chosen = next(iter(fits.values()))
    whole = fitter.start(material.base, chosen)

    examples: list[list[Example]] = []
    for trial in fits:
        progress(len(examples) / count / 2)
        examples.append([*map(Example.of, trial.cases)])
    measured: list[Measured] = []
    for (trial, fit), own in zip(fits.items(), examples, strict=True):
        fitted = fit.result(lambda share: progress((1 + (len(measured) + share) / count) / 2))
        positions = Positions(trial.view, fitted.version)
        measured.append(Measured(trial, positions, [*map(positions.completed, own)]))
        own.clear()
    return measured, whole


def _rankers(examples: Sequence[Example], seed: int) -> dict[Direction, Ranker]:
    refined = {
        way: refine(prior(way), [e for e in examples if e.case.direction == way], seed)
        for way in get_args(Direction)
    }
    return {direction: ranker for direction, ranker in refined.items() if ranker}
