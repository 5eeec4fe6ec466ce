"""Learn the ranker again without each signal. The candidates stay the same."""

import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.corpora import Document
from benchmarks.tables import print_table
from benchmarks.views import indexed
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.models.settings import TrainingSettings
from linkwise.ranking.suggest.features import CONTEXT
from linkwise.ranking.suggest.prior import prior
from linkwise.ranking.suggest.signals import Features
from linkwise.settings import Settings
from linkwise_worker.fitting.fitter import Fitter, start_fitter
from linkwise_worker.ranker.cases import affordable_splits
from linkwise_worker.ranker.examples import Example, score_rankings
from linkwise_worker.ranker.learner import refine
from linkwise_worker.ranker.learning import measure
from linkwise_worker.ranker.splits import Material

_FOLDS = 3


def report(corpora: Mapping[str, Sequence[Document]], encoder: str | None) -> None:
    drafts = DraftEncoder(encoder) if encoder else None
    with (
        tempfile.TemporaryDirectory() as scratch,
        start_fitter(Settings(), Path(scratch)) as fitter,
    ):
        columns = [_column(_examples(corpus, fitter, drafts)) for corpus in corpora.values()]
    print_table(
        "Recall@10, as stored document / unseen text, and its change",
        ["Signals", *(f"`{name}`" for name in corpora)],
        ([label, *(column[label] for column in columns)] for label in columns[0]),
    )


def _examples(
    documents: Sequence[Document], fitter: Fitter, drafts: DraftEncoder | None
) -> list[Example]:
    corpus, base = indexed(documents, drafts)
    material, count = Material.of(corpus, base), affordable_splits(base)
    measured, _ = measure(material, count, TrainingSettings(), fitter, lambda _: None)
    return [e for own in measured for e in own.examples if e.case.direction == "out"]


@threadpool_limits.wrap(1)
def _column(examples: Sequence[Example]) -> dict[str, str]:
    signals = sorted({name.partition(".")[0] for name in examples[0].features.names} - {CONTEXT})
    whole = _recalls(examples)
    column = {"All": " / ".join(f"{value:.3f}" for value in whole)}
    for dropped in (*([signal] for signal in signals), list(TrainingSettings().chosen())):
        found = _recalls([_without(example, dropped) for example in examples])
        label = "Without " + " and ".join(f"`{signal}`" for signal in dropped)
        column[label] = " / ".join(f"{a - b:+.3f}" for a, b in zip(found, whole, strict=True))
    return column


def _without(example: Example, signals: Collection[str]) -> Example:
    names, values = example.features
    kept = np.array([name.partition(".")[0] not in signals for name in names])
    return replace(example, features=Features(names, np.where(kept[:, None], values, np.nan)))


def _recalls(examples: Sequence[Example]) -> list[float]:
    """Each query is scored by a ranker that never saw its document."""
    scored = []
    for fold in range(_FOLDS):
        learnt = refine(
            prior("out"), [e for e in examples if e.case.document % _FOLDS != fold], fold
        )
        learnt = learnt or prior("out")
        asked = [e for e in examples if e.case.document % _FOLDS == fold and e.case.is_scored]
        scored += [(e, e.top(learnt.logits(e.features))) for e in asked]
    tasks = (
        [pair for pair in scored if pair[0].case.is_unseen == unseen] for unseen in (False, True)
    )
    return [score_rankings(*zip(*task, strict=True)).recall_at_10 for task in tasks]
