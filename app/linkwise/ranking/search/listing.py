"""List a search's results: pins first, from one collection or several, and folded by a field."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import NO_ROWS, distinct
from linkwise.index.filters import ID, Column, shared_codes
from linkwise.ranking.pages import Ranked
from linkwise.ranking.search.scoring import Search
from linkwise.ranking.search.sorting import SortKey, sort_matches

_DEEPENING = 4
_DEEP = 1000  # results


class Part:
    """One collection's share of a search. `pinned` rows count as matches."""

    def __init__(self, search: Search, pinned: Ints = NO_ROWS) -> None:
        self.search, self.pinned, self.total = search, pinned, search.total
        self.only_pinned = pinned[search.word_scores(pinned) == 0] if len(pinned) else NO_ROWS
        self.total += len(self.only_pinned)

    @cached_property
    def matches(self) -> Ints:
        found = self.search.matches
        return np.concatenate([found, self.only_pinned]) if len(self.only_pinned) else found

    def column(self, field: str) -> Column:
        return self.search.view.fields.column(field, self.search.view.catalogue)

    def first(self, count: int, sort: Sequence[SortKey], min_score: float | None) -> Ranked:
        search, pinned = self.search, self.pinned
        if sort or search.browses:
            rows = search.matches
            if min_score is not None:
                rows = rows[_reach(search.scores_of(rows), min_score)]
            rows, scores = sort_matches(search.view, rows, search.scores_of, sort, count)
        else:
            rows, scores = search.first(count)
        if min_score is not None:
            kept = _reach(scores, min_score)
            rows, scores = rows[kept], scores[kept]
        if not len(pinned):
            return Ranked(rows, scores)
        kept = (rows[:, None] != pinned).all(axis=1)
        scores = np.concatenate([search.scores_of(pinned), scores[kept]])
        return Ranked(np.concatenate([pinned, rows[kept]])[:count], scores[:count])


class Listed(NamedTuple):
    """Results in their order."""

    parts: Ints
    """The place of each one's part."""
    rows: Ints
    scores: Floats

    def taken(self, places: Ints | slice) -> "Listed":
        return Listed(self.parts[places], self.rows[places], self.scores[places])


def listed(
    parts: Sequence[Part], count: int, sort: Sequence[SortKey], min_score: float | None
) -> Listed:
    """The first `count`. Ties go by the order of the parts, and then by id."""
    firsts = [part.first(count, sort, min_score) for part in parts]
    if len(parts) == 1:
        return Listed(np.zeros(len(firsts[0].rows), int), *firsts[0])
    owners = np.arange(len(parts)).repeat([len(rows) for rows, _ in firsts])
    found = Listed(owners, *map(np.concatenate, zip(*firsts, strict=True)))
    pins = [
        np.where(np.arange(len(rows)) < len(part.pinned), np.arange(len(rows)), count)
        for part, (rows, _) in zip(parts, firsts, strict=True)
    ]
    keys = [_sort_keys(parts, [rows for rows, _ in firsts], key) for key in sort]
    return found.taken(np.lexsort([-found.scores, *keys[::-1], np.concatenate(pins)])[:count])


class Folding:
    """Keeps the first result for each value of a field. One with no value stands alone."""

    def __init__(self, parts: Sequence[Part], field: str) -> None:
        self._parts, self._columns = parts, [part.column(field) for part in parts]
        self._field = field

    def first(
        self,
        count: int,
        sort: Sequence[SortKey],
        min_score: float | None,
        on_deep: Callable[[], None],
    ) -> tuple[Listed, Ints]:
        """With the number of other matches that each stands for. `on_deep` is called before much
        work."""
        depth = max(count, min(part.search.read_count for part in self._parts))
        has_vectors = any(part.search.space for part in self._parts)
        while True:
            found = listed(self._parts, depth, sort, min_score)
            values, sizes = self._values(found)
            _, firsts = np.unique(values, return_index=True)
            kept = distinct(firsts, (values == 0).nonzero()[0])
            is_all = len(found.rows) < depth or (len(kept) == self.total and not has_vectors)
            if len(kept) >= count or is_all:
                break
            if (depth := depth * _DEEPENING) > _DEEP:
                on_deep()
        kept = kept[:count]
        # One that only its meaning brought is no match itself.
        is_match = np.ones(len(kept), bool)
        for place, part in enumerate(self._parts if has_vectors else ()):
            own = found.parts[kept] == place
            is_match[own] = np.isin(found.rows[kept][own], part.matches)
        return found.taken(kept), np.where(values[kept], sizes[values[kept]] - is_match, 0)

    @cached_property
    def total(self) -> int:
        """Of the matches, once they are folded."""
        return int(np.count_nonzero(self._sizes[1:]) + self._sizes[0])

    @cached_property
    def groups(self) -> list[Ints]:
        """For each part's matches: a number that those share which are folded together."""
        found, end = [], len(self._sizes)
        for values in self._of_matches:
            found.append(np.where(values, values, np.arange(end, end + len(values))))
            end += len(values)
        return found

    @cached_property
    def _own_codes(self) -> list[Ints]:
        pairs = zip(self._parts, self._columns, strict=True)
        return [column.foremost(part.matches) for part, column in pairs]

    @cached_property
    def _of_matches(self) -> list[Ints]:
        return shared_codes(self._columns, self._own_codes)[0]

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(np.concatenate(self._of_matches), minlength=1)

    def _values(self, found: Listed) -> tuple[Ints, Ints]:
        """A number for each result's value, or 0; and by that number, how many matches have it."""
        own = [found.parts == place for place in range(len(self._parts))]
        codes = [c.foremost(found.rows[kept]) for c, kept in zip(self._columns, own, strict=True)]
        if len(own) == 1 and codes[0].max(initial=0) < len(self._sizes):
            return codes[0], self._sizes
        both = [np.concatenate(pair) for pair in zip(codes, self._own_codes, strict=True)]
        values, matched = np.zeros(len(found.rows), np.int64), []
        for kept, shared in zip(own, shared_codes(self._columns, both)[0], strict=True):
            values[kept] = shared[: kept.sum()]
            matched.append(shared[kept.sum() :])
        return values, np.bincount(np.concatenate(matched), minlength=values.max(initial=0) + 1)


def _reach(scores: Floats, least: float) -> Ints:
    """In double precision, so that a score copied from a reply admits its own result."""
    return (scores.astype(np.float64) >= least).nonzero()[0]


def _sort_keys(parts: Sequence[Part], rows: Sequence[Ints], key: SortKey) -> Ints:
    """Numbers that ascend in the order asked for, over the rows of all parts."""
    pairs = [*zip(parts, rows, strict=True)]
    if key.field == ID:
        ids = [part.search.view.catalogue.id(row) for part, own in pairs for row in own.tolist()]
        ranks = np.unique(np.array(ids, object), return_inverse=True)[1] + 1
    else:
        columns = [part.column(key.field) for part in parts]
        codes = [
            column.foremost(own, descending=key.descending)
            for column, own in zip(columns, rows, strict=True)
        ]
        ranks = np.concatenate(shared_codes(columns, codes)[0])
    return -ranks if key.descending else np.where(ranks, ranks, len(ranks) + 1)
