"""One collection's work, or one large request, keeps nobody else waiting."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from anyio import to_thread

from linkwise.api import hot_route
from linkwise.services.live import views
from tests.support.api import assert_problem, open_client, store
from tests.support.processes import wait_for
from tests.support.wiki import get, ids, ok, pages, post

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
        hot_route.Shortcut,
        "__call__",
        lambda *call, real=hot_route.Shortcut.__call__: arrived.append(1) or real(*call),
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
    monkeypatch.setattr(hot_route, "_SLOW_SECONDS", PATIENCE)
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
    assert not on_the_loop("/search", q="tide", filter={"number": 1})
    assert not on_the_loop("/search", q="tide " * 200)
    assert not on_the_loop("/search", q="tide", limit=500)
    assert not on_the_loop("/suggest-links", id="sea/01", explain=True)
    monkeypatch.setattr(hot_route, "_SLOW_SECONDS", -1)
    assert not on_the_loop("/search", q="tide")


@pytest.mark.parametrize(
    "path",
    [
        "/search?q=tide+m%C3%A4st&limit=2&offset=1",
        "/search?q=tide&filter=%7B%22number%22:1%7D",
        "/search?q=tide&limit=",
        "/search?q=+",
        "/search?q=%ff&q=b",
        "/search?q=tide&collection=absent",
        "/search?q=tide&limt=1",
        "/similar/sea%2F01?include_linked=no",
        "/similar/absent",
        "/similar/",
        "/suggest-links?id=sea/01&model=geld",
    ],
)
def test_the_shortcut_answers_as_fastapi_does(sqlite_client, path, monkeypatch):
    async def pass_on(*_):
        return None

    store(sqlite_client, *pages(3))
    short = sqlite_client.get(path, headers={"x-request-id": "1"})
    monkeypatch.setattr(hot_route.Shortcut, "_answer", pass_on)
    long = sqlite_client.get(path, headers={"x-request-id": "1"})
    assert (short.status_code, short.headers, short.text) == (
        long.status_code,
        long.headers,
        long.text,
    )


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
