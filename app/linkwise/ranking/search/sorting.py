"""Order matches by their metadata."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Array, Floats, Ints
from linkwise.index.filters import ID
from linkwise.index.view import View
from linkwise.ranking.pages import NOTHING, Ranked

_SORTED_WHOLE = 256  # for so few rows, narrowing them down first saves nothing


class SortKey(NamedTuple):
    field: str
    descending: bool


def sort_matches(
    view: View, rows: Ints, relevance: Callable[[Ints], Floats], keys: Sequence[SortKey], count: int
) -> Ranked:
    """The first `count`: by the keys, then by relevance, then by id. The order is total, so pages
    neither repeat nor skip."""
    if not len(rows):
        return NOTHING
    measures: list[Callable[[Ints], Array]] = [partial(_measure, view, key) for key in keys]
    measures += [lambda some: -relevance(some), partial(_measure, view, SortKey(ID, False))]
    rows = _contenders(rows, measures, count)
    values = [measure(rows) for measure in reversed(measures)]
    order = np.lexsort(values)[:count]
    return Ranked(rows[order], -values[1][order])


def _contenders(tied: Ints, measures: Sequence[Callable[[Ints], Array]], count: int) -> Ints:
    """Not many more than `count`, among them the first. Each measure is taken only of those that
    the ones before it left tied for last place."""
    certain = []
    for measure in measures:
        if len(tied) <= max(count, _SORTED_WHOLE):
            break
        values = measure(tied)
        last = np.partition(values, count - 1)[count - 1]
        certain.append(tied[values < last])
        count -= len(certain[-1])
        tied = tied[values == last]
    return np.concatenate([*certain, tied])


def _measure(view: View, key: SortKey, rows: Ints) -> Array:
    if key.field == ID:
        places = view.catalogue.id_places(rows)
        return -places if key.descending else places
    column = view.fields.column(key.field, view.catalogue)
    return column.sort_keys(rows, descending=key.descending)
