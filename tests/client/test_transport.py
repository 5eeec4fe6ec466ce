"""Retries and batching, against a scripted server on loopback."""

import json
import subprocess
import sys
import time

import pytest

from linkwise.batching import BATCH_BYTES
from linkwise.client import ApiError, Client, TrainingError, UnavailableError, transport
from tests.support.listening import Handler, listening

STORED = 200, {"ids": ["x"], "created": 1, "updated": 0, "unchanged": 0}
BUSY = 503, {"detail": "Busy", "code": "unavailable"}
HANG_UP = None, None


class Script(Handler):
    def answer(self, body):
        self.server.bodies.append(body)
        status, reply = self.server.replies.pop(0)
        if status:
            content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send(status, {"Retry-After": "0"}, content)


@pytest.fixture
def server():
    with listening(Script) as server:
        server.bodies = []
        with Client(f"127.0.0.1:{server.server_port}", retries=2) as server.client:
            yield server


def test_a_retry_cannot_store_a_second_copy(server):
    server.replies = [HANG_UP, BUSY, STORED]
    assert server.client.upsert([{"title": "No id"}])["created"] == 1
    assert len(server.bodies) == 3 and len(set(server.bodies)) == 1
    assert json.loads(server.bodies[0])[0]["id"]


@pytest.mark.parametrize(
    ("replies", "kind", "code"),
    [
        ([BUSY] * 3, ApiError, "unavailable"),
        ([BUSY, BUSY, HANG_UP], UnavailableError, "unreachable"),
        ([(422, {"detail": "No", "code": "invalid_input"})], ApiError, "invalid_input"),
        ([(200, b"<html>Sign in</html>")], ApiError, "unexpected_reply"),
    ],
)
def test_giving_up(server, replies, kind, code):
    server.replies = list(replies)
    with pytest.raises(kind) as caught:
        server.client.search("x")
    assert (caught.value.code, len(server.bodies)) == (code, len(replies))


def test_batches_are_bounded_in_rows_and_bytes(server):
    server.replies = [STORED] * 3
    texts = ["x" * (BATCH_BYTES // 2)] * 2 + ["x"] * 4
    assert server.client.upsert(({"text": text} for text in texts), batch_size=3)["created"] == 3
    assert [len(json.loads(body)) for body in server.bodies] == [1, 3, 2]


def test_an_error_says_how_much_was_stored(server):
    server.replies = [STORED, (422, {"detail": "row 1: bad", "code": "invalid_input"})]
    with pytest.raises(ApiError, match=r"After 2 rows were stored.*row 1: bad"):
        server.client.upsert([{"text": "x"}] * 3, batch_size=2)


def test_a_large_body_waits_for_a_slow_reader(monkeypatch):
    class Slow(Handler):
        def do_POST(self):
            time.sleep(0.3)
            self.do_GET()

        def answer(self, body):
            self.send(200, {}, b"%d" % len(body))

    monkeypatch.setattr(transport, "_CONNECT_SECONDS", 0.1)
    with listening(Slow) as server, Client(server.url, retries=0) as client:
        assert client.request("POST", "/x", bytes(30_000_001)) == 30_000_001


def test_an_export_that_is_cut_short_is_an_error():
    class Cut(Handler):
        def answer(self, _):
            self.send(200, {"Content-Type": "application/x-ndjson", "Content-Length": "99"}, b"1\n")

    with listening(Cut) as server, Client(server.url) as client, pytest.raises(UnavailableError):
        list(client.export())


def test_waiting_for_a_job(server):
    queued = {"id": 4, "state": "queued", "error": None}
    server.replies = [(200, queued | {"state": "failed", "error": "Out of memory"})]
    with pytest.raises(TrainingError, match="Job 4 failed: Out of memory"):
        server.client.wait(queued)
    with pytest.raises(UnavailableError, match="still queued"):
        server.client.wait(queued, timeout=0)


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("client", {"numpy", "sqlalchemy"}),
        ("cli.main", {"numpy", "httpx", "pydantic", "turbohtml"}),
    ],
)
def test_importing_stays_light(module, heavy):
    code = f"import sys, linkwise.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert f"linkwise.{module}" in loaded and not heavy.intersection(loaded)
