"""Turn approximate rankings into pages that neither repeat nor skip."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import NO_ROWS, distinct
from linkwise.arrays.top import first_by_score
from linkwise.index.catalogue import Catalogue
from linkwise.index.selection import Selection

FIRST_TIER = 20
_TIER_GROWTH = 8


class Ranked(NamedTuple):
    rows: Ints
    scores: Floats


NOTHING = Ranked(NO_ROWS, np.empty(0, np.float32))

Scorer = Callable[[Selection, int], Ranked]
"""Scores distinct selected rows, in any order, among them about the given number of best ones.
It returns fewer only when no more can be ranked."""


def rank(scorer: Scorer, selection: Selection, catalogue: Catalogue, count: int) -> Ranked:
    """The first `count` results, best first and ties by id.

    A deeper search can find better candidates, so the depth must not follow the page asked for.
    Results come in tiers of fixed sizes instead, each searched among what the earlier ones left.
    """
    size = FIRST_TIER
    rows, scores = tier = rank_all(*scorer(selection, size), catalogue, size)
    while len(rows) < count and len(tier.rows) == size:
        size *= _TIER_GROWTH
        tier = rank_all(*scorer(selection.without(rows), size), catalogue, size)
        rows = np.concatenate([rows, tier.rows])
        scores = np.concatenate([scores, _capped(tier.scores, scores[-1])])
    return Ranked(rows[:count], scores[:count])


def _capped(scores: Floats, ceiling: float) -> Floats:
    """A late find that outscores the tier before it gets the next float below that tier's last."""
    lowest, floor = np.float32(ceiling), np.float32(0 if ceiling >= 0 else -np.inf)
    if len(scores) and scores[0] > lowest:
        for position in range(len(scores)):
            if scores[position] < lowest:
                break
            scores[position] = lowest = np.nextafter(lowest, floor)
    return scores


def filled(candidates: Ints, selection: Selection, catalogue: Catalogue, count: int) -> Ints:
    """If there are too few candidates, add the selected rows whose ids come first, so that a
    page is full while any document is eligible."""
    if len(candidates) >= count:
        return candidates
    rows = catalogue.rows_by_id
    first = selection.keep(rows[: 8 * count])
    first = (first if len(first) >= 2 * count else selection.keep(rows))[: 2 * count]
    return distinct(candidates, first)


def rank_all(rows: Ints, scores: Floats, catalogue: Catalogue, count: int) -> Ranked:
    """The first `count` of rows whose scores are all known."""
    order = first_by_score(rows, scores, catalogue.id_ranks, count)
    return Ranked(rows.take(order), scores.take(order))
