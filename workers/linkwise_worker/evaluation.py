"""Learn how to rank from links that the models have not seen."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from linkwise.arrays import Arrays
from linkwise.index.corpus import Corpus
from linkwise.index.view import View
from linkwise.models.settings import TrainingSettings
from linkwise.models.summary import QualityReport
from linkwise_worker.fitter import Fitter


@dataclass(frozen=True)
class Evaluation:
    training: TrainingSettings
    """What to fit the published models with."""
    best_model: str | None = None
    calibrated: bool = False
    quality: QualityReport = field(default_factory=QualityReport)
    ranking_facts: dict[str, Any] = field(default_factory=dict)
    ranking_arrays: Arrays = field(default_factory=dict)


def evaluate(
    corpus: Corpus,
    base: View,
    training: TrainingSettings,
    fitter: Fitter,
    progress: Callable[[float], None],
) -> Evaluation:
    return Evaluation(training)
