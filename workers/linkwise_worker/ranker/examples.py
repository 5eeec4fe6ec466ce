"""What the learner sees of a held-out query, and how a ranking of it is scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkwise.arrays import Floats, Ints, Mask
from linkwise.models.summary import MethodScore
from linkwise.ranking.suggest.blend import blend_scores
from linkwise.ranking.suggest.signals import Features, Signals
from linkwise_worker.ranker.cases import Case

TOP = 10


@dataclass(frozen=True)
class Example:
    case: Case
    rows: Ints
    features: Features
    labels: Mask
    own_links: float

    @classmethod
    def of(cls, case: Case) -> "Example":
        signals = Signals(case.query(), case.direction)
        labels = np.isin(signals.pool, case.wanted, kind="sort")
        return cls(case, signals.pool, signals.pool_features, labels, signals.own_links)

    def blended(self) -> Floats:
        return blend_scores(self.case.view, self.features)

    def top(self, scores: Floats) -> Ints:
        return top_rows(self.rows, scores)


def top_rows(rows: Ints, scores: Floats) -> Ints:
    return rows[np.lexsort((rows, -scores))[:TOP]]


def score_rankings(cases: Sequence[Case], rankings: Sequence[Ints]) -> MethodScore:
    """Recall is out of at most ten links. A first hit below the tenth place counts as none."""
    recalls, reciprocal_ranks = [], []
    for case, ranking in zip(cases, rankings, strict=True):
        wanted = set(case.wanted.tolist())
        ranks = [rank for rank, row in enumerate(ranking[:TOP].tolist(), 1) if row in wanted]
        recalls.append(len(ranks) / min(len(wanted), TOP))
        reciprocal_ranks.append(1 / ranks[0] if ranks else 0)
    return MethodScore(
        recall_at_10=round(float(np.mean(recalls)), 4),
        mrr=round(float(np.mean(reciprocal_ranks)), 4),
    )


def merit(score: MethodScore) -> float:
    """What choices are made by. On a few hundred queries, recall alone is too coarse."""
    return 2 * score.recall_at_10 + score.mrr
