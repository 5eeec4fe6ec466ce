"""Learn the prior from several sites' lessons."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import numpy as np

from benchmarks.history.lessons import Lessons
from linkwise.arrays import Floats
from linkwise.ranking.suggest import prior as shipped
from linkwise.ranking.suggest.paths import Direction
from linkwise.ranking.suggest.prior import Task
from linkwise.ranking.suggest.ranker import Ranker
from linkwise_worker.ranker.descent import averaged, fit_network
from linkwise_worker.ranker.examples import Labelled
from linkwise_worker.ranker.learner import calibrate, lists_of, moments

Prior = Mapping[Task, Ranker]

_SHARES = {"later": 0.6, "hidden": 0.3, "sparse": 0.1}
_SCHEDULES: dict[Task, tuple[int, int, int, float]] = {
    "out": (3, 16, 600, 2),
    "in": (3, 16, 600, 2),
    "paragraph": (3, 16, 600, 5),
    "wording": (2, 16, 500, 1),
    "heading": (3, 16, 1000, 0.2),
}
"""Networks, their units and steps, and how fast their weights decay."""
_DRAWS = 30_000


def learn_prior(sites: Sequence[Lessons]) -> Prior:
    prior = {direction: _of_pages(sites, direction) for direction in get_args(Direction)}
    written = [lessons.paragraphs for lessons in sites]
    # A site with a hundred links should count for more than one with ten, but not for ten.
    pages = [(choice, len(own.pages) ** -0.5) for own in written for choice in own.pages]
    prior["paragraph"] = _learn("paragraph", pages, lambda choice: choice.given(prior["out"]))
    wordings = [(choice, len(own.pages) ** -0.5) for own in written for choice in own.wordings]
    prior["wording"] = _learn("wording", wordings)
    headings = [choice for own in written for choice in own.headings]
    headings += [
        choice.after(prior["wording"]) for own in written for choice in own.guessed_headings
    ]
    prior["heading"] = _learn("heading", [(c, 1 if c.labels[0] else 2) for c in headings])
    return prior


def _of_pages(sites: Sequence[Lessons], direction: Direction) -> Ranker:
    """Every site weighs the same, whatever its size."""
    weighted, examples = [], []
    for lessons in sites:
        for kind, share in _SHARES.items():
            examples += (every := lessons.pages.get((direction, kind), []))
            own = [*filter(_teaches, every)]
            weighted += [(example, share / len(own)) for example in own]
    ranker = _learn(direction, weighted)
    calibration = calibrate(examples, [ranker.logits(example.features) for example in examples])
    return replace(ranker, calibration=calibration)


def _teaches(choice: Labelled) -> bool:
    return bool(choice.labels.any() and not choice.labels.all())


def _learn(
    task: Task,
    weighted: Sequence[tuple[Labelled, float]],
    given: Callable[..., Floats] | None = None,
) -> Ranker:
    taught, weights = zip(*(pair for pair in weighted if _teaches(pair[0])), strict=True)
    means, scales = moments(taught)
    lists, random = lists_of(taught, means, scales), np.random.default_rng(0)
    if given:
        lists = replace(lists, given=np.concatenate([*map(given, taught)], dtype=np.float32))
    queries = random.choice(len(taught), _DRAWS, p=np.divide(weights, sum(weights)))
    count, units, steps, decay = _SCHEDULES[task]
    networks = [fit_network(lists, queries, random, steps, decay, units) for _ in range(count)]
    return Ranker(tuple(taught[0].features.names), means, scales, averaged(networks), np.empty(0))


def write_prior(prior: Prior, path: Path) -> None:
    content = {}
    for task, ranker in prior.items():
        facts, arrays = ranker.export()
        rounded = {name: values.astype(float).round(4).tolist() for name, values in arrays.items()}
        content[task] = facts | {"arrays": rounded}
    path.write_text(json.dumps(content, separators=(",", ":")) + "\n", "utf-8")


@contextmanager
def in_place_of_the_shipped(prior: Prior) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        write_prior(prior, path := Path(folder, "prior.json"))
        with patch.object(shipped, "PRIOR_FILE", path):
            shipped.prior.cache_clear()
            yield
    shipped.prior.cache_clear()
