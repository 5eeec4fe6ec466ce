"""What the learner sees of a held-out query, and how a ranking of it is scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from linkwise.arrays import Floats, Ints, Mask
from linkwise.models.summary import MethodScore
from linkwise.ranking.suggest.occurrences import are_among
from linkwise.ranking.suggest.signals import Features, LinkCounts, Signals
from linkwise_worker.ranker.cases import Case

TOP = 10


class Labelled(Protocol):
    """Candidates, and which of them are right."""

    @property
    def features(self) -> Features: ...
    @property
    def labels(self) -> Mask: ...


@dataclass(frozen=True)
class Example:
    case: Case
    rows: Ints
    """The query's pool, and documents that are linked with it the other way."""
    in_pool: Mask
    features: Features
    labels: Mask
    link_counts: LinkCounts

    @classmethod
    def of(cls, case: Case) -> Self:
        signals = Signals(case.query, case.direction, with_backlinks=True)
        return cls(
            case=case,
            rows=signals.measured,
            in_pool=signals.in_pool,
            features=signals.measured_features,
            labels=are_among(signals.measured, case.wanted),
            link_counts=signals.link_counts,
        )

    def top(self, scores: Floats) -> Ints:
        return top_rows(self.rows, scores)


def top_rows(rows: Ints, scores: Floats) -> Ints:
    return rows[np.lexsort((rows, -scores))[:TOP]]


def score_rankings(examples: Sequence[Example], rankings: Sequence[Ints]) -> MethodScore:
    """Recall is out of at most ten links. A first hit below the tenth place counts as none."""
    recalls, reciprocal_ranks = [], []
    for example, ranking in zip(examples, rankings, strict=True):
        wanted, top = example.case.wanted.tolist(), ranking[:TOP].tolist()
        ranks = [rank for rank, row in enumerate(top, 1) if row in wanted]
        recalls.append(len(ranks) / min(len(wanted), TOP))
        reciprocal_ranks.append(1 / ranks[0] if ranks else 0)
    return MethodScore(recall_at_10=_mean(recalls), mrr=_mean(reciprocal_ranks))


def _mean(values: Sequence[float]) -> float:
    return round(float(np.mean(values)), 4)


def merit(score: MethodScore) -> float:
    """What choices are made by. On a few hundred queries, recall alone is too coarse."""
    return 2 * score.recall_at_10 + score.mrr
