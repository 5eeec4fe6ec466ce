"""The query log: for each day, how often a query was asked, and which results were opened."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from linkwise.store.bulk import among
from linkwise.store.database import Database
from linkwise.store.search_settings import read_search_settings
from linkwise.store.tables import query_counts as counts
from linkwise.store.tables import search_settings
from linkwise.store.upkeep import hold_collection

MOST_ROWS_A_DAY = 5000
NO_ID = ""
"""That of the row which counts a query's searches. Its other rows count clicks."""
_COUNTS = ("searches", "unanswered", "clicks")

Changes = Mapping[tuple[int, str, str], Sequence[int]]
"""By day, query and id: what to add to the searches, the unanswered ones and the clicks."""


def today() -> int:
    return int(time.time() // 86400)


def add_counts(database: Database, collection_id: int, changes: Changes) -> None:
    """Add to the log, unless it has been turned off meanwhile."""
    rows = [
        {"collection_id": collection_id, "day": day, "q": q, "id": id}
        | dict(zip(_COUNTS, amounts, strict=True))
        for (day, q, id), amounts in changes.items()
    ]
    with database.writing() as connection:
        hold_collection(connection, collection_id)
        if not (days := _log_days(connection, collection_id)):
            return
        insert = (sqlite if database.is_sqlite else postgresql).insert(counts)
        added = {name: counts.c[name] + insert.excluded[name] for name in _COUNTS}
        upsert = insert.on_conflict_do_update(index_elements=[*counts.primary_key], set_=added)
        connection.execute(upsert, rows)
        for day in {day for day, _, _ in changes}:
            _trim(connection, collection_id, day)
        forget(connection, collection_id, days)


def forget(connection: sa.Connection, collection_id: int, kept_days: int) -> None:
    """Today is one of those kept."""
    old = [counts.c.day <= today() - kept_days] if kept_days else []
    connection.execute(counts.delete().where(counts.c.collection_id == collection_id, *old))


def forget_expired(database: Database) -> None:
    """Drop old counts, for the collections that nobody searches any more."""
    own = counts.c.collection_id == search_settings.c.collection_id
    oldest = sa.select(sa.func.min(counts.c.day)).where(own).scalar_subquery()
    with database.reading() as connection:
        logs = connection.execute(sa.select(search_settings.c.collection_id, oldest)).all()
        due = [
            id for id, day in logs if day is not None and day <= today() - _log_days(connection, id)
        ]
    for id in due:
        with database.writing() as connection:
            hold_collection(connection, id)
            forget(connection, id, _log_days(connection, id))


def commonest_queries(
    connection: sa.Connection, collection_id: int, days: int, rows: slice, *, unanswered: bool
) -> Sequence[sa.Row[*tuple[Any, ...]]]:
    """The commonest queries, each with its three counts over the last `days`."""
    sums = [sa.cast(sa.func.sum(counts.c[name]), sa.BigInteger) for name in _COUNTS]
    query = sa.select(counts.c.q, *sums).where(*_recent(collection_id, days)).group_by(counts.c.q)
    query = query.having(sums[1] > 0) if unanswered else query
    query = query.order_by(sums[0].desc(), sums[2].desc(), counts.c.q)
    return connection.execute(query.slice(rows.start, rows.stop)).all()


def opened_documents(
    connection: sa.Connection, collection_id: int, days: int, queries: Sequence[str]
) -> dict[str, dict[str, int]]:
    """By query and id: the clicks, the most first."""
    clicks = sa.cast(sa.func.sum(counts.c.clicks), sa.BigInteger)
    query = (
        sa.select(counts.c.q, counts.c.id, clicks)
        .where(*_recent(collection_id, days), counts.c.id != NO_ID)
        .where(among(connection, counts.c.q, queries))
        .group_by(counts.c.q, counts.c.id)
        .order_by(clicks.desc(), counts.c.id)
    )
    found: dict[str, dict[str, int]] = {q: {} for q in queries}
    for q, id, count in connection.execute(query):
        found[q][id] = count
    return found


def _log_days(connection: sa.Connection, collection_id: int) -> int:
    return int(read_search_settings(connection, collection_id).get("log_days", 0))


def _recent(collection_id: int, days: int) -> list[sa.ColumnElement[bool]]:
    return [counts.c.collection_id == collection_id, counts.c.day > today() - days]


def _trim(connection: sa.Connection, collection_id: int, day: int) -> None:
    """Drop what was taken back, and under a flood the rarest."""
    own = counts.c.collection_id == collection_id, counts.c.day == day
    uses = counts.c.searches + counts.c.clicks
    connection.execute(counts.delete().where(*own, uses <= 0))
    held = connection.execute(sa.select(sa.func.count()).where(*own)).scalar_one()
    if held > MOST_ROWS_A_DAY:
        # With room to spare, so that a new query has time to show that it is common.
        surplus = held - MOST_ROWS_A_DAY * 4 // 5
        key = counts.c.q, counts.c.id
        rarest = sa.select(*key).where(*own).order_by(uses, sa.func.random()).limit(surplus)
        connection.execute(counts.delete().where(*own, sa.tuple_(*key).in_(rarest)))
