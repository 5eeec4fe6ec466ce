"""Favour some documents in a search: those that pass a filter, or those with a recent date."""

import time
from typing import NamedTuple, TypeAlias

import numpy as np

from linkwise.caches import SizedCache
from linkwise.index.filters import Filter, named_fields, size_of
from linkwise.index.search import Factors
from linkwise.index.view import View

_KEPT_BYTES, _FEWEST_KEPT = 4 << 20, 4
_WIDEST = 1e12  # of all the factors together, which keeps a score within single precision
_HOUR, _DAY = 3600, 86400


class ByFilter(NamedTuple):
    filter: Filter
    factor: float

    @property
    def fields(self) -> set[str]:
        return named_fields(self.filter)


class ByDate(NamedTuple):
    """It doubles the score of a document of today. What it adds halves with each half-life."""

    field: str
    half_life_days: float

    @property
    def fields(self) -> set[str]:
        return {self.field}


Boosts: TypeAlias = tuple[ByFilter | ByDate, ...]


def known_factors(view: View, boosts: Boosts) -> Factors | None:
    return _kept(view).get((boosts, _now()))


def factors_of(view: View, boosts: Boosts) -> Factors:
    """It takes a pass over the collection."""
    now, by_row, size = _now(), np.ones(view.catalogue.size), 4 * view.catalogue.size + 1000
    for boost in boosts:
        if isinstance(boost, ByFilter):
            by_row[view.fields.select(boost.filter, view.catalogue)] *= boost.factor
            size += size_of(boost.filter)
        else:
            ages = np.maximum(now - view.fields.column(boost.field, view.catalogue).times(), 0)
            by_row *= 1 + np.nan_to_num(0.5 ** (ages / (_DAY * boost.half_life_days)))
    factors = Factors.of(by_row.clip(1 / _WIDEST, _WIDEST).astype(np.float32))
    _kept(view).put((boosts, now), factors, size)
    return factors


def _now() -> int:
    """The end of this hour, so that one page of results follows from the last."""
    return (int(time.time()) // _HOUR + 1) * _HOUR


def _kept(view: View) -> SizedCache[tuple[Boosts, int], Factors]:
    cache = view.everything.cache
    if Factors not in cache:
        cache[Factors] = SizedCache(_KEPT_BYTES + _FEWEST_KEPT * 4 * view.catalogue.size)
    kept: SizedCache[tuple[Boosts, int], Factors] = cache[Factors]
    return kept
