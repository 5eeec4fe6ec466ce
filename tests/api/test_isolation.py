"""One collection's work, or one large request, keeps nobody else waiting."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from anyio import to_thread
from sqlalchemy import Engine, event

from linkwise.api import query_routes
from linkwise.index.search import gatherer
from linkwise.services.live import views
from linkwise.services.queries import drafts
from linkwise.services.steering import rules
from tests.support.api import assert_problem, open_client, store
from tests.support.processes import wait_for
from tests.support.wiki import found, get, ids, ok, pages, post

LARGE = 5 * 1024 * 1024
WAITERS = 50
PATIENCE = 60  # only a failing test waits this long


@pytest.fixture
def held_catch_up(monkeypatch):
    """Catching up with the collection `busy` stops, until the second event is set."""
    entered, released = threading.Event(), threading.Event()

    def catch_up(live, *others, catch_up=views.catch_up):
        if live.collection.name == "busy":
            entered.set()
            released.wait()
        return catch_up(live, *others)

    monkeypatch.setattr(views, "catch_up", catch_up)
    return entered, released


def test_a_collection_that_catches_up_holds_up_nobody_else(client, held_catch_up, monkeypatch):
    entered, released = held_catch_up
    arrived = []
    monkeypatch.setattr(
        query_routes.QueryRoutes,
        "__call__",
        lambda *call, real=query_routes.QueryRoutes.__call__: arrived.append(1) or real(*call),
    )
    for name in ("busy", "default"):
        store(client, {"id": name, "text": "tide"}, collection=name)
    # With one collection's waiters in every thread, nothing else could be answered.
    client.portal.call(limit_threads, 20)
    queries = [
        lambda: get(client, "/search", q="tide", collection="busy"),
        lambda: post(client, "/search", {"q": "tide"}, collection="busy"),
        lambda: get(client, "/audit", collection="busy"),
    ]

    def others():
        for path in ("/healthz", "/readyz", "/collections"):
            get(client, path)
        store(client, {"id": "late", "text": "loaf"}, collection="busy")
        return ids(get(client, "/search", q="tide")), ids(get(client, "/audit"))

    arrived.clear()
    with ThreadPoolExecutor(WAITERS + 1) as pool:
        try:
            waiting = [pool.submit(queries[number % 3]) for number in range(WAITERS)]
            wait_for(lambda: entered.is_set() and len(arrived) == WAITERS)
            assert pool.submit(others).result(PATIENCE) == (["default"], ["default"])
            assert not any(query.done() for query in waiting)
        finally:
            released.set()
        assert all("busy" in ids(query.result()) for query in waiting)


@contextmanager
def held(monkeypatch, module, name):
    """Calls of a function stop until the block ends. Yields the list of those that have begun."""
    begun, released, real = [], threading.Event(), getattr(module, name)

    def stopping(*arguments, **options):
        begun.append(1)
        released.wait()
        return real(*arguments, **options)

    monkeypatch.setattr(module, name, stopping)
    try:
        yield begun
    finally:
        released.set()


def test_long_drafts_keep_no_search_of_their_collection_waiting(client, monkeypatch):
    store(client, *pages(3))
    draft = {"text": "<p>tide</p>" * 2000, "format": "html"}
    with ThreadPoolExecutor(17) as pool, held(monkeypatch, drafts, "parse") as begun:
        waiting = [pool.submit(post, client, "/similar", draft) for _ in range(16)]
        wait_for(lambda: len(begun) >= 2)
        searching = pool.submit(get, client, "/search", q='"sea 01"', filter={"number": 1})
        assert ids(searching.result(PATIENCE)) == ["sea/01"]
        assert not any(call.done() for call in waiting)
    assert all(ids(call.result()) for call in waiting)


def test_reading_many_synonyms_keeps_nobody_else_waiting(sqlite_client, monkeypatch):
    client = sqlite_client
    for name in ("busy", "default"):
        store(client, {"id": name, "text": "w19999"}, collection=name)
        get(client, "/search", q="tide", collection=name)
    groups = [[f"w{n}", f"w{n + 1}"] for n in range(0, 20_000, 2)]
    ok(client.put("/synonyms?collection=busy", json={"groups": groups}))
    with ThreadPoolExecutor(2) as pool, held(monkeypatch, rules, "analyse_synonyms") as begun:
        waiting = pool.submit(found, client, "w19998", collection="busy")
        wait_for(lambda: begun)
        assert pool.submit(get, client, "/healthz").result(PATIENCE)
        assert pool.submit(found, client, "w19999").result(PATIENCE) == ["default"]
    assert waiting.result() == found(client, "w19998", collection="busy") == ["busy"]
    assert len(begun) == 1


def test_a_write_in_progress_keeps_no_search_of_its_collection_waiting(client):
    def stop_before_commit(connection):
        if connection.info.pop("has_written", False):
            entered.set()
            released.wait()

    def note_write(connection, cursor, statement, *_):
        if statement.lstrip().startswith(("INSERT", "UPDATE")):
            connection.info["has_written"] = True

    store(client, {"id": "old", "text": "tide"})
    entered, released = threading.Event(), threading.Event()
    listeners = {"commit": stop_before_commit, "before_cursor_execute": note_write}
    large = [{"id": n, "text": "tide " * 20_000} for n in range(LARGE // 100_000)]
    with ThreadPoolExecutor(2) as pool:
        try:
            for name, listener in listeners.items():
                event.listen(Engine, name, listener)
            writing = pool.submit(store, client, *large)
            wait_for(entered.is_set)
            assert pool.submit(found, client, "tide").result(PATIENCE) == ["old"]
        finally:
            released.set()
            writing.result()
            for name, listener in listeners.items():
                event.remove(Engine, name, listener)
    assert get(client, "/search", q="tide")["total"] == 1 + len(large)


def limit_threads(count):
    to_thread.current_default_thread_limiter().total_tokens = count


def test_readiness_does_not_wait_for_a_catch_up(sqlite_client, monkeypatch):
    store(sqlite_client, {"id": "a"})
    monkeypatch.setattr(views, "catch_up", None)
    assert get(sqlite_client, "/readyz") == {"status": "ok"}


@pytest.fixture
def on_the_loop(sqlite_client, monkeypatch):
    """Asks twice, and tells whether the event loop itself answered the second time."""
    loop, threads = sqlite_client.portal.call(threading.get_ident), []
    monkeypatch.setattr(query_routes, "_SLOW_SECONDS", PATIENCE)
    monkeypatch.setattr(
        views.Views,
        "current",
        lambda *call, real=views.Views.current: (
            threads.append(threading.get_ident()) or real(*call)
        ),
    )
    store(sqlite_client, *pages(3))

    def ask(path, **options):
        for _ in range(2):
            get(sqlite_client, path, **options)
        return threads[-1] == loop

    return ask


def test_only_cheap_queries_are_answered_on_the_event_loop(on_the_loop, monkeypatch):
    assert on_the_loop("/search", q="tide")
    assert on_the_loop("/search", q="tide", filter={"number": 1})
    assert not on_the_loop("/search", q='"the tide"')
    assert not on_the_loop("/search", q="tide " * 200)
    assert not on_the_loop("/search", q="tide", limit=500)
    assert not on_the_loop("/suggest-links", id="sea/01", explain=True)
    monkeypatch.setattr(query_routes, "_SLOW_SECONDS", -1)
    monkeypatch.setattr(query_routes, "_WARINESS", 1e9)
    assert not on_the_loop("/search", q="tide")


def test_a_word_with_long_lists_is_first_read_off_the_event_loop(
    on_the_loop, sqlite_client, monkeypatch
):
    assert on_the_loop("/search", q="absent")
    monkeypatch.setattr(gatherer, "_SLOW_POSTINGS", 1)
    hops = []
    monkeypatch.setattr(
        query_routes,
        "threads_for",
        lambda *call, real=query_routes.threads_for: hops.append(1) or real(*call),
    )
    first, second = (get(sqlite_client, "/search", q="tide") for _ in range(2))
    assert first == second and first["total"] > 1 and len(hops) == 1


def test_one_short_delay_is_forgiven_but_not_several(on_the_loop, monkeypatch):
    assert on_the_loop("/search", q="tide")
    ticks = itertools.count(step=0.03)
    monkeypatch.setattr(query_routes, "_SLOW_SECONDS", 0.02)
    monkeypatch.setattr(query_routes, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    assert on_the_loop("/search", q="tide")
    assert not on_the_loop("/search", q="tide")


def test_a_query_route_decodes_its_path_and_options(sqlite_client):
    store(sqlite_client, *pages(3), {"id": "é/1", "text": "bööm&kiln"})
    assert ids(get(sqlite_client, "/search?q=zzz+b%C3%B6%C3%B6m%26kiln&&limit=2")) == ["é/1"]
    assert ids(get(sqlite_client, "/search?q=01&filter=%7B%22subject%22:%22sky%22%7D")) == [
        "sky/01"
    ]
    assert get(sqlite_client, "/similar/sea%2F01") == get(sqlite_client, "/similar/sea/01")
    every, unlinked = (get(sqlite_client, f"/similar/sea/01?include_linked={x}") for x in (1, "no"))
    assert {*ids(unlinked)} < {*ids(every)}


@pytest.mark.parametrize(
    ("path", "status", "code", "mention"),
    [
        ("/search?q=tide&limit=", 422, "invalid_input", "limit"),
        ("/search?q=+", 422, "invalid_input", "q"),
        ("/search?q=%ff&q=b", 422, "invalid_input", "q"),
        ("/search?q=tide&collection=absent", 404, "collection_not_found", "absent"),
        ("/search?q=tide&limt=1", 422, "invalid_input", "limt"),
        ("/similar/absent", 404, "document_not_found", "absent"),
        ("/similar/", 422, "invalid_input", "id"),
        ("/suggest-links?id=sea/01&model=geld", 409, "model_not_ready", "train"),
    ],
)
def test_a_query_route_refuses_as_every_other_does(sqlite_client, path, status, code, mention):
    store(sqlite_client, *pages(3))
    refused = sqlite_client.get(path, headers={"x-request-id": "1"})
    assert_problem(refused, status, code, mention)
    assert refused.headers["x-request-id"] == "1"


@pytest.mark.parametrize("padding", [0, 100_000, LARGE])
def test_a_body_reads_alike_whatever_its_size(sqlite_settings, padding):
    def send(path, source):
        return client.post(path, content=source + b" " * padding)

    with open_client(sqlite_settings) as client:
        store(client, {"id": "é", "text": "tide", "metadata": {"group": 2**63}}, {"id": "b"})
        query = json.dumps({"q": "tide", "filter": {"group": {"$in": [0.5, 2**63]}}}).encode()
        assert ids(ok(send("/search", b"\xef\xbb\xbf" + query))) == ["é"]
        assert ids(ok(send("/search?q=tide", b""))) == ["é"]
        for source, cause in {
            b'{"q": NaN}': "not valid JSON",
            b'{"q": "\xff"}': "not valid UTF-8",
            b'{"q": "tide", "limit": 0}': "limit",
            b'{"q": ' + b"[" * 1000 + b"]" * 1000 + b"}": "q: ",
        }.items():
            assert_problem(send("/search", source), 422, "invalid_input", cause)
        assert ok(send("/delete-documents", '{"ids": ["é", "é", 3]}'.encode())) == {"deleted": 1}
