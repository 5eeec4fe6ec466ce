"""Learn the prior from several sites' lessons."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import numpy as np

from benchmarks.history.lessons import Lessons
from linkwise.ranking.suggest import prior as shipped
from linkwise.ranking.suggest.paths import Direction
from linkwise.ranking.suggest.ranker import Ranker
from linkwise_worker.ranker.descent import averaged, fit_network
from linkwise_worker.ranker.learner import calibrate, lists_of, moments

Prior = Mapping[Direction, Ranker]

_SHARES = {"later": 0.6, "hidden": 0.3, "sparse": 0.1}
_NETWORKS, _UNITS, _STEPS, _DECAY = 3, 8, 250, 5
_DRAWS = 30_000


def learn_prior(sites: Sequence[Lessons]) -> Prior:
    return {direction: _learn(sites, direction) for direction in get_args(Direction)}


def _learn(sites: Sequence[Lessons], direction: Direction) -> Ranker:
    """Every site weighs the same, whatever its size."""
    taught, shares = [], []
    for lessons in sites:
        for kind, share in _SHARES.items():
            own = [e for e in lessons[direction, kind] if e.labels.any() and not e.labels.all()]
            taught += own
            shares += [share / len(sites) / len(own)] * len(own)
    means, scales = moments(taught)
    lists, random = lists_of(taught, means, scales), np.random.default_rng(0)
    queries = random.choice(len(taught), _DRAWS, p=shares)
    networks = [
        fit_network(lists, queries, random, _STEPS, _DECAY, _UNITS) for _ in range(_NETWORKS)
    ]
    names = tuple(taught[0].features.names)
    ranker = Ranker(names, means, scales, averaged(networks), np.empty(0))
    examples = [e for lessons in sites for kind in _SHARES for e in lessons[direction, kind]]
    calibration = calibrate(examples, [ranker.logits(example.features) for example in examples])
    return Ranker(names, means, scales, ranker.network, calibration)


def write_prior(prior: Prior, path: Path) -> None:
    content = {}
    for direction, ranker in prior.items():
        facts, arrays = ranker.export()
        rounded = {name: values.astype(float).round(4).tolist() for name, values in arrays.items()}
        content[direction] = facts | {"arrays": rounded}
    path.write_text(json.dumps(content, separators=(",", ":")) + "\n", "utf-8")


@contextmanager
def in_place_of_the_shipped(prior: Prior) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        write_prior(prior, path := Path(folder, "prior.json"))
        with patch.object(shipped, "PRIOR_FILE", path):
            shipped.prior.cache_clear()
            yield
    shipped.prior.cache_clear()
