"""Score every method on the queries that nothing was fitted or tuned on."""

from collections.abc import Sequence

from linkwise.arrays import Ints
from linkwise.models.summary import QualityReport, TaskQuality
from linkwise.ranking.query import Query
from linkwise.ranking.similar.blend import WORDS, by_vector, by_weights, fixed_weights
from linkwise.ranking.suggest.paths import adamic_adar
from linkwise.ranking.suggest.ranker import Ranker
from linkwise_worker.ranker.cases import unlinked
from linkwise_worker.ranker.examples import TOP, Example, score_rankings, top_rows
from linkwise_worker.ranker.likeness import Likeness, Weights


def quality_report(
    examples: Sequence[Example], ranker: Ranker | None, likeness: Likeness | None
) -> QualityReport:
    """Every example has a hidden link."""
    tasks = {}
    for task in ("stored", "unseen"):
        own = [example for example in examples if example.case.is_unseen == (task == "unseen")]
        if not own:
            continue
        weights = likeness.weights[task] if likeness else fixed_weights(own[0].case.view)
        found = [_suggested(e, ranker) | baseline_rankings(e.case.query(), weights) for e in own]
        cases = [example.case for example in own]
        methods = {name: score_rankings(cases, [f[name] for f in found]) for name in found[0]}
        tasks[task] = TaskQuality(queries=len(own), methods=methods)
    return QualityReport(**tasks)


def _suggested(example: Example, ranker: Ranker | None) -> dict[str, Ints]:
    learnt = {"ranker": example.top(ranker.logits(example.features))} if ranker else {}
    return learnt | {"blend": example.top(example.blended())}


def baseline_rankings(query: Query, similar: Weights) -> dict[str, Ints]:
    """The first ten rows by each method that is no link suggester."""
    view, selection = query.view, unlinked(query)
    scorers = {
        "similar": by_weights(query, similar),
        **{name: by_vector(space, query.vector(name)) for name, space in view.spaces.items()},
        "tfidf": by_weights(query, {WORDS: 1}),
    }
    rankings = {name: top_rows(*score(selection, 2 * TOP)) for name, score in scorers.items()}
    shared = adamic_adar(query, query.neighbours).spread(view.graph.neighbours)
    return rankings | {"adamic-adar": top_rows(*shared.top(TOP, selection))}
