"""Find the pages that `/similar` would give for too many others, and how far to damp them."""

import numpy as np

from linkwise.arrays import Floats
from linkwise.index.view import View
from linkwise.ranking.pages import FIRST_TIER, rank
from linkwise.ranking.query import StoredQuery
from linkwise.ranking.similar.blend import by_blend

_LIST = 5
_MOST_SHARE = 0.1
_TIMES_THE_AVERAGE = 1.6
"""In a small collection, an average page is in nearly that share of the lists."""
_MOST_ASKED = 700
_SAMPLING_MARGIN = 0.7
_STEP, _ROUNDS = 1.01, 300


def hub_powers(base: View, seed: int) -> Floats | None:
    """The power that damps each document's scores. None if no page needs damping."""
    count = base.catalogue.base_documents
    if count <= FIRST_TIER:
        return None
    asked = np.random.default_rng(seed).permutation(count)[:_MOST_ASKED].tolist()
    rows, scores = np.zeros((len(asked), FIRST_TIER), int), np.zeros((len(asked), FIRST_TIER))
    for number, row in enumerate(asked):
        query = StoredQuery(base, row)
        selection = base.everything.without(query.own_rows)
        rows[number], scores[number] = rank(by_blend(query), selection, base.catalogue, FIRST_TIER)
    most = _MOST_SHARE * len(asked) * (1 if len(asked) == count else _SAMPLING_MARGIN)
    most = max(most, _TIMES_THE_AVERAGE * _LIST)
    powers, scores = np.ones(count, np.float32), scores.clip(0)
    for _ in range(_ROUNDS):
        damped = scores ** powers[rows]
        top = (-damped).argsort(axis=1, kind="stable")[:, :_LIST]
        lists, values = np.take_along_axis(rows, top, 1), np.take_along_axis(damped, top, 1)
        # No power moves a copy's score, nor that of a page which only fills a list.
        listed, times = np.unique(lists[(values > 0) & (values < 0.99)], return_counts=True)
        if times.max(initial=0) <= most:
            break
        powers[listed[times > most]] *= _STEP
    return powers if powers.max() > 1 else None
