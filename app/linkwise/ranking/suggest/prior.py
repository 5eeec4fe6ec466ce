"""The rankers that ship with Linkwise, learnt across sites by `benchmarks.history --write`."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import orjson

from linkwise.ranking.suggest.ranker import Ranker

Task = Literal["out", "in", "paragraph", "wording", "heading"]
"""To rank documents in either direction; what to add to those logits for a paragraph; to rank a
paragraph's phrases; and to rank a target's parts."""
PRIOR_FILE = Path(__file__).with_name("prior.json")


@cache
def prior(task: Task) -> Ranker:
    facts = orjson.loads(PRIOR_FILE.read_bytes())[task]
    arrays = {name: np.array(values, np.float32) for name, values in facts["arrays"].items()}
    ranker = Ranker.restore(facts, arrays)
    assert ranker is not None
    return ranker
