"""What `/search` and `/passages` share: a query under its collection's rules, and its count."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from linkwise.arrays import Ints
from linkwise.arrays.ragged import NO_ROWS
from linkwise.index.filters import Filter
from linkwise.index.search import Counts, Steering, WordMatch
from linkwise.ranking.search.boosts import Boosts, factors_of, known_factors
from linkwise.ranking.search.listing import Part
from linkwise.ranking.search.scoring import Search
from linkwise.services.backend import Backend
from linkwise.services.documents.limits import check_text
from linkwise.services.live.catch_up import Live
from linkwise.services.live.waiting import need_to_wait
from linkwise.services.queries.encoded import require_space
from linkwise.services.queries.ranked import AUTO
from linkwise.services.steering.inputs import LONGEST_QUERY
from linkwise.text.search_query import SearchQuery, parse_query, words_of

Notes = Annotated[
    list[str], Field(description="What had to be done differently, as when the encoder is down")
]


class Wording(NamedTuple):
    """What was typed, and how to read it."""

    text: str
    typos: bool = True
    match: str = "any"
    alpha: float | None = None
    model: str = AUTO
    prefix: bool = False
    exclude: str = ""
    boosts: Boosts | None = None
    """None for the collection's."""
    is_logged: bool = True


def start_searches(
    backend: Backend, lives: Sequence[Live], wording: Wording, filter: Filter | None
) -> list[Search]:
    """One for each collection. Of several, each weighs a word by its rarity in them all, so that
    their scores can be compared."""
    check_text("", wording.text, backend.settings)
    counts = _counts(lives, wording, filter) if len(lives) > 1 else None
    searches = []
    for live in lives:
        view = live.view
        space = None if wording.model == AUTO else require_space(view, wording.model)
        steering = _steering(live, wording, counts)
        search = Search(view, _parsed(live, wording), view.select(filter), steering)
        search.fuse(space, wording.alpha, live.admitted)
        searches.append(search)
    return searches


def pinned_rows(live: Live, search: Search) -> Ints:
    """Those that the filter admits, and that hold any phrase and nothing that is excluded."""
    pins, text = live.rules.pins, search.words.query.text
    if not pins or len(text) > 2 * LONGEST_QUERY:
        return NO_ROWS
    ids = pins.get(words_of(text))
    if not ids and (corrected := search.corrected()):
        ids = pins.get(words_of(corrected))
    rows = dict.fromkeys(row for row in map(live.view.resolve, ids or ()) if row is not None)
    return search.selection.keep(np.array([*rows], np.int32)) if rows else NO_ROWS


def count_search(
    backend: Backend,
    lives: Sequence[Live],
    parts: Sequence[Part],
    wording: Wording,
    *,
    is_first_page: bool,
) -> None:
    """In the metrics; and a first page of some words also in the query log, where that is on."""
    is_answered = None
    for live, part in zip(lives, parts, strict=True):
        backend.count_search(live.collection.name, part.total > 0)
        if (
            live.rules.settings.log_days
            and wording.is_logged
            and is_first_page
            and not part.search.browses
        ):
            if is_answered is None:
                is_answered = any(each.search.words.is_answered() for each in parts)
            backend.query_log.count_search(
                live.collection.id,
                wording.text,
                is_unfinished=wording.prefix,
                is_answered=is_answered,
            )


def _counts(lives: Sequence[Live], wording: Wording, filter: Filter | None) -> Counts:
    def of(live: Live) -> Counts:
        view, query, steering = live.view, _parsed(live, wording), _steering(live, wording, None)
        return WordMatch(live.search, view.graph, query, view.select(filter), 0, steering).counts()

    return Counts.joined(map(of, lives))


def _parsed(live: Live, wording: Wording) -> SearchQuery:
    return parse_query(
        wording.text,
        live.search.analyser,
        typos=wording.typos,
        prefix=wording.prefix,
        exclude=wording.exclude,
        needs_all=wording.match == "all",
        synonyms=live.rules.synonyms,
    )


def _steering(live: Live, wording: Wording, counts: Counts | None) -> Steering:
    """A field that the caller's key hides is neither searched nor boosted by: the order of the
    results would tell its values."""
    rules, opened = live.rules, live.opened_fields
    boosts, searchable = (
        rules.boosts if wording.boosts is None else wording.boosts,
        rules.searchable,
    )
    if opened is not None:
        boosts = tuple(b for b in boosts if all(field in opened for field in b.fields))
        searchable = frozenset(field for field in searchable if field in opened)
    factors = known_factors(live.view, boosts) if boosts else None
    if boosts and factors is None:
        need_to_wait()
        factors = factors_of(live.view, boosts)
    return Steering(factors, searchable, counts, need_to_wait)
