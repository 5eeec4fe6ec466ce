"""The query log and clicks."""

import time
from contextlib import closing

import pytest
import sqlalchemy as sa

from linkwise.services.steering import query_log
from linkwise.store import query_counts
from linkwise.store.database import Database
from linkwise.store.tables import query_counts as table
from tests.support.api import assert_problem, open_client, store
from tests.support.processes import wait_for
from tests.support.wiki import found, get, ok, post

PAGES = [
    {"id": "kiln", "text": "Fire the kiln.", "aliases": ["oven"]},
    {"id": "g", "text": "Glaze"},
]


def keep(client, days):
    ok(client.patch("/search-settings", json={"log_days": days}))


def counts(client, **options):
    results = get(client, "/queries", **options)["results"]
    return [(each["q"], each["searches"], each["unanswered"], each["clicks"]) for each in results]


def stored_rows(settings):
    with closing(Database(settings)) as database, database.reading() as connection:
        return connection.execute(sa.select(table)).all()


@pytest.fixture
def logging(api):
    store(api, *PAGES)
    keep(api, 3)
    return api


@pytest.fixture
def later(monkeypatch):
    """Moves the calendar on by some days."""
    first = query_counts.today()

    def move(days):
        for module in (query_counts, query_log):
            monkeypatch.setattr(module, "today", lambda: first + days)

    return move


def test_nothing_is_kept_until_it_is_turned_on_or_once_it_is_off(client, settings):
    store(client, *PAGES)
    for days in (0, 1):
        keep(client, days)
        found(client, "kiln")
        post(client, "/clicks", {"q": "kiln", "id": "kiln"})
        assert counts(client) == [("kiln", 1, 0, 1)] * days
    found(client, "glaze")  # still in memory
    keep(client, 0)
    assert get(client, "/queries") == {"results": [], "log_days": 0}
    assert stored_rows(settings) == []


def test_it_counts_searches_those_unanswered_and_clicks(client):
    store(client, *PAGES)
    keep(client, 1)
    for q in ("Fire  KILN", "zebra", "fire kiln", "kiln glaze", "fire kiln", "kiln glaze", "klin"):
        found(client, q)
    get(client, "/passages", q="zebra")
    found(client, "fire kiln", offset=10)
    found(client, "fire kiln", log=False)
    get(client, "/search", filter={})
    for id in ("oven", "kiln", "g"):
        post(client, "/clicks", {"q": "FIRE kiln", "id": id})
    missed = [("kiln glaze", 2, 2, 0), ("zebra", 2, 2, 0)]
    assert counts(client) == [("fire kiln", 3, 0, 3), *missed, ("klin", 1, 0, 0)]
    assert counts(client, unanswered=True) == missed
    assert counts(client, offset=1, limit=1) == missed[:1]
    assert get(client, "/queries", include="opened")["results"][0]["opened"] == {"kiln": 2, "g": 1}
    assert_problem(client.post("/clicks", json={"q": "a", "id": "no"}), 404, "document_not_found")
    assert_problem(client.post("/clicks", json={"q": " ", "id": "g"}), 422, "invalid_input", "q:")


def letters(text):
    return [text[:end] for end in range(1, len(text) + 1)]


@pytest.mark.parametrize(
    ("typed", "prefix", "expected"),
    [
        (letters("fire kiln"), True, {"fire kiln": 1}),
        (letters("fire kiln"), False, {"fire kiln": 1}),
        (letters("fire kiln") * 2, True, {"fire kiln": 2}),
        (["fi", "fire k", "fire kiln"], True, {"fire kiln": 1}),
        ([*letters("kilm"), "kil", "kiln"], True, {"kiln": 1}),
        ([*letters("kiln glaze"), *letters("kiln")], True, {"kiln glaze": 1, "kiln": 1}),
        (
            [q for p in zip(letters("glaze"), letters("kilns"), strict=True) for q in p],
            True,
            {"glaze": 1, "kilns": 1},
        ),
        (["kiln", "kiln", "kiln glaze"], False, {"kiln": 2, "kiln glaze": 1}),
    ],
)
def test_a_query_typed_letter_by_letter_counts_once(logging, typed, prefix, expected):
    for number, q in enumerate(typed):
        found(logging, q, prefix=prefix)
        if number % 3 == 0:
            counts(logging)  # which stores a half-typed one
    assert {q: searches for q, searches, _, _ in counts(logging)} == expected


def test_enter_adds_no_search_but_a_later_query_does(logging, monkeypatch):
    for q in letters("fire"):
        found(logging, q, prefix=True)
    found(logging, "fire")
    assert counts(logging) == [("fire", 1, 0, 0)]
    monkeypatch.setattr(query_log, "TYPING_SECONDS", 0.01)
    time.sleep(0.02)
    found(logging, "fired")
    assert counts(logging) == [("fire", 1, 0, 0), ("fired", 1, 0, 0)]


def test_it_forgets_after_its_days(logging, later, sqlite_settings):
    for day in range(3):
        later(day)
        found(logging, f"day{day}{day}")
        found(logging, "kiln")
    assert counts(logging)[0] == ("kiln", 3, 0, 0)
    assert counts(logging, days=1) == [("day22", 1, 1, 0), ("kiln", 1, 0, 0)]
    later(4)
    assert counts(logging) == counts(logging, days=999) == [("day22", 1, 1, 0), ("kiln", 1, 0, 0)]
    with closing(Database(sqlite_settings)) as database:
        query_counts.forget_expired(database)
    assert {row.q for row in stored_rows(sqlite_settings)} == {"day22", "kiln"}


def test_a_flood_of_distinct_queries_pushes_out_only_rare_ones(client, settings, monkeypatch):
    monkeypatch.setattr(query_counts, "MOST_ROWS_A_DAY", 20)
    keep(client, 1)
    for number in range(70):
        found(client, "kiln" if number % 20 < 2 else f"{number}z " + "x" * 500)
        if number % 20 == 19:
            counts(client)
    assert counts(client)[0] == ("kiln", 8, 8, 0)
    rows = stored_rows(settings)
    assert len(rows) <= 20 and max(len(row.q) for row in rows) == 200


def test_a_search_waits_for_no_write_and_its_count_reaches_another_replica(
    logging, sqlite_settings
):
    with closing(Database(sqlite_settings)) as database, database.writing():
        assert found(logging, "kiln") == ["kiln"]
    with open_client(sqlite_settings) as replica:
        wait_for(lambda: counts(replica) == [("kiln", 1, 0, 0)], "the count")
        found(replica, "glaze")
    assert ("glaze", 1, 0, 0) in counts(logging)  # a process that stops writes what it holds
