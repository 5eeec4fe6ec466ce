"""The candidates for one query, and their features: the same code for training and serving.

A feature is named `signal.detail`. Versions store these names with their rankers, so a feature
whose meaning changes must change its name.
"""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Floats, Ints, Mask, unit_rows
from linkwise.arrays.ragged import distinct
from linkwise.index.names import Names
from linkwise.index.selection import Selection, best
from linkwise.index.vectors import ENCODER
from linkwise.ranking.pages import FIRST_TIER
from linkwise.ranking.query import Query, tfidf_query
from linkwise.ranking.suggest.features import NAMES, finish, highest_roots, measure, subject_cosines
from linkwise.ranking.suggest.folders import Folders
from linkwise.ranking.suggest.mentions import FEATURES as OF_MENTIONS
from linkwise.ranking.suggest.mentions import Mentions
from linkwise.ranking.suggest.occurrences import (
    are_among,
    names_in_query,
    names_of_query,
    query_named_in,
)
from linkwise.ranking.suggest.paths import SUMS, Direction, Paths

_MANY_DOCUMENTS = 2000
_NEARBY_IDS = np.arange(-2, 3)


class Features(NamedTuple):
    """The numbers by which some candidates are ranked."""

    names: Sequence[str]
    values: Floats
    """(features, rows). NaN where a document has no position in a space."""

    def named(self, name: str) -> Floats:
        values: Floats = self.values[self.names.index(name)]
        return values


class LinkCounts(NamedTuple):
    """The logarithms of two counts of links."""

    own: float
    """Of the query, in the direction asked about."""
    usual: float
    """Of an average document."""


class Signals:
    """Finds one query's candidates, and measures their features.

    Some features compare a row with the best of the query's *pool*: its first candidates among all
    documents. So a pair has the same features under any filter and on any page.
    """

    def __init__(
        self,
        query: Query,
        direction: Direction,
        with_backlinks: bool = False,
        named: Mentions | None = None,
    ) -> None:
        """`with_backlinks` measures some documents that are linked the other way with the pool.
        `named` has the names in the query, if they have been read already."""
        view = self._view = query.view
        self.query, self._direction = query, direction
        others = view.everything.without(query.own_rows)
        paths = self._paths = Paths(query, direction, others)
        self._named = named_by(query, direction, named)
        self._folders = Folders(query)
        usual = len(view.graph.outgoing.values) / max(view.words.count, 1)
        self.link_counts = LinkCounts(math.log1p(len(paths.own_ahead)), math.log1p(usual))
        self.is_unseen = query.row is None and not len(paths.own_ahead)
        """Whether all of the query's links are to be found, rather than the few that it lacks."""
        unlinked = others.without(query.neighbours)
        self.pool = self._search(unlinked, FIRST_TIER, unlinked.keep(paths.texts)[:40])
        self.measured = self.pool
        if with_backlinks and len(paths.own_behind):
            self.measured = distinct(self.pool, self._backlinks(others, FIRST_TIER))
        table = self._measure(self.measured)
        self._pool_best = highest_roots(self.of_pool(table))
        self.measured_features = self._finished(table)

    @property
    def in_pool(self) -> Mask:
        """By `measured` row."""
        return are_among(self.measured, self.pool)

    def of_pool(self, values: Floats) -> Floats:
        """Of some whose last axis is the `measured` rows."""
        return values if self.measured is self.pool else values.compress(self.in_pool, axis=-1)

    def candidates(self, selection: Selection, depth: int) -> Ints:
        """Ascending. Fewer than `depth` only if the query reaches no more."""
        linked = selection.keep(self._paths.own_ahead)[: 10 * depth]
        if len(selection.keep(self._paths.own_behind)):
            linked = distinct(linked, self._backlinks(selection, depth))
        rows = selection.keep(self.pool)
        if selection.is_filtered or depth > FIRST_TIER or len(rows) < depth:
            rows = self._search(selection, depth, self.query.tfidf.nearest(selection, 2 * depth))
        elif len(rows) == len(self.pool):
            rows = self.pool  # which spares looking for them in it
        if len(rows) < depth and (version := self._view.version):
            rows = distinct(rows, self._nearest(version.best_model, selection, depth))
        return distinct(rows, linked) if len(linked) else rows

    @property
    def pool_features(self) -> Features:
        return self.features(self.pool)

    def places_of(self, rows: Ints) -> Ints | None:
        """Among the `measured` rows, if all are."""
        places = self.measured.searchsorted(rows)
        if len(rows) and (
            not len(self.measured) or (self.measured.take(places, mode="clip") != rows).any()
        ):
            return None
        return places

    def features(self, rows: Ints) -> Features:
        if (places := self.places_of(rows)) is None:
            return self._finished(self._measure(rows))
        names, values = self.measured_features
        return Features(names, values.take(places, axis=1))

    def mentions(self, rows: Ints) -> Mentions:
        """It covers at least `rows`."""
        if self._named:
            return self._named
        return Mentions(self._view, query_named_in(rows, self.query, self._own_names))

    def _search(self, selection: Selection, depth: int, similar: Ints) -> Ints:
        query = self.query
        found = [self._paths.best(selection, depth)]
        if self._named:
            found.append(self._named.strongest(selection, 2 * depth))
        else:
            title = query.tokens.terms[: query.tokens.title_length]
            terms = distinct(title[title >= 0], self._own_names.first_terms.clip(0))
            named = tfidf_query(self._view, terms, unit_rows(self._view.words.idf[terms]))
            found.append(named.nearest(selection, 3 * depth))
        if ENCODER in self._view.spaces:
            found.append(self._nearest(ENCODER, selection, depth))
        if query.row is not None:
            catalogue = self._view.catalogue
            nearby = _NEARBY_IDS + catalogue.id_ranks.item(query.row)
            found.append(catalogue.rows_by_id.take(nearby, mode="wrap"))
        return selection.keep(distinct(similar, self._folders.above, *found))

    def _backlinks(self, selection: Selection, depth: int) -> Ints:
        """Those linked only the other way. Of a hub's, the ones that it names or resembles."""
        paths = self._paths
        rows = selection.keep(paths.own_behind)
        rows = rows[~are_among(rows, paths.own_ahead)]
        if len(rows) <= 2 * depth:
            return rows
        likeness = paths.sums(rows)[:, SUMS.index("text")]
        if self._named:
            self._named.measure(rows, table := np.zeros((len(OF_MENTIONS), len(rows)), np.float32))
            likeness += table[-1]
        return best(rows, likeness, 2 * depth)[0]

    def _nearest(self, space: str, selection: Selection, count: int) -> Ints:
        return self._view.spaces[space].nearest(self.query.vector(space), selection, count)

    def _measure(self, rows: Ints) -> Floats:
        table = np.zeros((len(NAMES) + len(self._view.spaces), len(rows)), np.float32)
        measure(self.query, self._paths, self._folders, self.mentions(rows), rows, table)
        for place, space in enumerate(self._view.spaces, len(NAMES)):
            table[place] = cosines(self.query, space, rows)
        return table

    def _finished(self, table: Floats) -> Features:
        counts = self.link_counts
        of_query = (
            float(self.is_unseen),
            counts.own,
            math.log1p(len(self._paths.own_behind)),
            math.log1p(len(self.query.tokens.forms)),
            counts.usual,
            math.log(min(max(self._view.words.count, 1), _MANY_DOCUMENTS)),
        )
        finish(table, self._pool_best, of_query)
        return Features(feature_names(tuple(self._view.spaces)), table)

    @property
    def naming_habit(self) -> float:
        """How far the query names what it links to: near 1 in a wiki, and near 0 in a paper."""
        return self._named.share_named(self._paths.own_ahead) if self._named else 0

    @cached_property
    def _own_names(self) -> Names:
        return names_of_query(self.query)


def named_by(query: Query, direction: Direction, known: Mentions | None) -> Mentions | None:
    """The names in the query, if it is the links' source."""
    if direction == "in":
        return None
    return known or Mentions(query.view, names_in_query(query))


def cosines(query: Query, space: str, rows: Ints) -> Floats:
    """The query's cosines with some rows, by subject alone: popularity is a signal of its own."""
    view = query.view
    model = view.version.models.get(space) if view.version else None
    has_prominence = model is not None and model.prominence > 0
    return subject_cosines(query.vector(space), view.spaces[space].vectors(rows), has_prominence)


@cache
def feature_names(spaces: tuple[str, ...]) -> tuple[str, ...]:
    return (*NAMES, *(f"{name}.cosine" for name in spaces))
