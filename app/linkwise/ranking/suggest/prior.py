"""The rankers that ship with Linkwise, learnt across sites by `benchmarks.history --write`."""

from functools import cache
from pathlib import Path

import numpy as np
import orjson

from linkwise.ranking.suggest.paths import Direction
from linkwise.ranking.suggest.ranker import Ranker

PRIOR_FILE = Path(__file__).with_name("prior.json")


@cache
def prior(direction: Direction) -> Ranker:
    facts = orjson.loads(PRIOR_FILE.read_bytes())[direction]
    arrays = {name: np.array(values, np.float32) for name, values in facts["arrays"].items()}
    ranker = Ranker.restore(facts, arrays)
    assert ranker is not None
    return ranker
