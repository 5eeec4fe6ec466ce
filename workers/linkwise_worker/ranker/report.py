"""Score every method on the queries that nothing was fitted or tuned on."""

from collections.abc import Sequence

import numpy as np

from linkwise.arrays import Ints, Mask
from linkwise.models.summary import MethodScore, QualityReport, TaskQuality
from linkwise.ranking.query import Query
from linkwise.ranking.similar.blend import WORDS, Weights, fixed_weights
from linkwise.ranking.suggest.prior import prior
from linkwise.ranking.suggest.ranker import Ranker
from linkwise_worker.ranker.blend import blend_scores
from linkwise_worker.ranker.cases import Trial
from linkwise_worker.ranker.examples import TOP, Example, score_rankings, top_rows
from linkwise_worker.ranker.likeness import Likeness
from linkwise_worker.ranker.positions import Cosines, Positions

_MOST_NEIGHBOURS = 150


def quality_report(
    trial: Trial,
    positions: Positions,
    examples: Sequence[Example],
    ranker: Ranker | None,
    likeness: Likeness | None,
) -> QualityReport:
    """Every example has a hidden link."""
    rankers = ({"ranker": ranker} if ranker else {}) | {"prior": prior("out")}
    fixed = fixed_weights(trial.view, next(iter(positions.models)))
    tasks = {}
    for task in ("stored", "unseen"):
        own = [example for example in examples if example.case.is_unseen == (task == "unseen")]
        if not own:
            continue
        found = [
            {name: example.top(method.logits(example.features)) for name, method in rankers.items()}
            | {"blend": example.top(blend_scores(fixed, example.features))}
            | _by_likeness(cosines, likeness.weights[task] if likeness else fixed)
            | {"adamic-adar": _by_adamic_adar(example.case.query)}
            for example, cosines in zip(own, positions.cosines(own), strict=True)
        ]
        few = [at for at, example in enumerate(own) if len(example.case.wanted) <= TOP]
        named = np.array([link for at in few for link in trial.named(own[at].case)], bool)
        methods = {}
        for method in found[0]:
            tops = [rankings[method].tolist() for rankings in found]
            hits = [row in tops[at] for at in few for row in own[at].case.wanted.tolist()]
            score = score_rankings(own, [rankings[method] for rankings in found])
            methods[method] = _by_wording(score, np.array(hits, bool), named)
        tasks[task] = TaskQuality(
            queries=len(own),
            named_links=int(named.sum()),
            unnamed_links=int((~named).sum()),
            methods=methods,
        )
    return QualityReport(**tasks)


def _by_wording(score: MethodScore, hits: Mask, named: Mask) -> MethodScore:
    kinds = {"named": hits[named], "unnamed": hits[~named]}
    recalls = {kind: round(float(own.mean()), 4) for kind, own in kinds.items() if len(own)}
    return score.model_copy(update=recalls)


def _by_likeness(cosines: Cosines, similar: Weights) -> dict[str, Ints]:
    rows, by_space = cosines
    blended = np.sum([weight * by_space[name] for name, weight in similar.items()], axis=0)
    alone = {"tfidf" if name == WORDS else name: own for name, own in by_space.items()}
    # A cosine of 0 is that of a document with no position, or with no word in common.
    rankings = {name: top_rows(rows[own != 0], own[own != 0]) for name, own in alone.items()}
    return {"similar": top_rows(rows, blended), **rankings}


def _by_adamic_adar(query: Query) -> Ints:
    neighbours = query.view.graph.neighbours
    shared = query.neighbours[:_MOST_NEIGHBOURS]
    owners, reached = neighbours.gather(shared, _MOST_NEIGHBOURS)
    rows, places = np.unique(reached, return_inverse=True)
    sums = np.bincount(places, 1 / np.log(neighbours.lengths(shared).clip(2))[owners], len(rows))
    kept = query.view.everything.without(query.own_rows, query.outgoing).mask[rows]
    return top_rows(rows[kept], sums[kept].astype(np.float32))
