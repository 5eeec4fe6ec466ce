"""Choose the best model, and the weights that `/similar` gives to words and to vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linkwise.index.vectors import GELD_ENCODER
from linkwise.ranking.similar.blend import WORDS, Weights
from linkwise.ranking.suggest.occurrences import are_among
from linkwise_worker.ranker.examples import TOP, Example
from linkwise_worker.ranker.positions import Positions

_MOST_QUERIES = 600
_MODEL_WEIGHTS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85)
_ENCODER_SHARES = (0.0, 0.15, 0.3, 0.5, 0.7)

Lessons = Sequence[tuple[Positions, Sequence[Example]]]
"""By split."""


@dataclass(frozen=True)
class Likeness:
    best_model: str
    weights: Mapping[str, Weights]
    """By task: `stored` and `unseen`."""


class _Table:
    """The cosines of each query's candidates, from which any blend is quick to score."""

    def __init__(self, lessons: Lessons) -> None:
        wanted = [example.case.wanted for _, examples in lessons for example in examples]
        found = [own for positions, examples in lessons for own in positions.cosines(examples)]
        lengths = np.array([len(own.rows) for own in found])
        is_held = np.arange(lengths.max()) < lengths[:, None]
        links = [are_among(own.rows, rows) for own, rows in zip(found, wanted, strict=True)]
        self._queries, self._places = np.argwhere(is_held)[np.concatenate(links)].T
        self._gains = np.array([1 / len(rows[:TOP]) / len(found) for rows in wanted])[self._queries]
        self._padding = np.where(is_held, np.float32(0), np.float32(-np.inf))
        self.cosines = {name: np.zeros_like(self._padding) for name in found[0].by_space}
        for name, table in self.cosines.items():
            table[is_held] = np.concatenate([own.by_space[name] for own in found])

    def gain(self, weights: Weights) -> float:
        """Mean recall at cuts from 5 to 15: it peaks where recall@10 does, with less noise."""
        scores = sum((w * self.cosines[name] for name, w in weights.items()), self._padding)
        rivals, own = scores[self._queries], scores[self._queries, self._places]
        ranks = np.count_nonzero(rivals >= own[:, None], axis=1)
        cuts = np.arange(TOP // 2, TOP + TOP // 2 + 1)
        return float(self._gains @ (ranks[:, None] <= cuts).mean(axis=1))


def choose_likeness(lessons: Lessons, seed: int) -> Likeness | None:
    """The blend that ranks best. None unless both tasks have queries with a hidden link."""
    tables, random = {}, np.random.default_rng(seed)
    for task in ("stored", "unseen"):
        chosen = []
        for positions, examples in lessons:
            own = [
                e for e in examples if e.case.is_scored and e.case.is_unseen == (task == "unseen")
            ]
            places = random.permutation(len(own))[: _MOST_QUERIES // len(lessons)]
            chosen.append((positions, [own[place] for place in places]))
        if not any(examples for _, examples in chosen):
            return None
        tables[task] = _Table(chosen)
    models = lessons[0][0].models
    blends = [
        {WORDS: (1 - share) * (1 - weight), model: (1 - share) * weight, GELD_ENCODER: share}
        for share in (_ENCODER_SHARES if GELD_ENCODER in tables["stored"].cosines else (0.0,))
        for weight in _MODEL_WEIGHTS
        for model in models
    ]
    blends = [{name: round(w, 4) for name, w in blend.items() if w} for blend in blends]
    return Likeness(
        best_model=max(models, key=lambda m: sum(t.gain({m: 1}) for t in tables.values())),
        weights={task: max(blends, key=table.gain) for task, table in tables.items()},
    )
