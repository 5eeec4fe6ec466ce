"""Real API processes are killed and stopped in the middle of requests."""

import itertools
import json
import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil

from tests.support.processes import is_alive, serving, wait_for

API = "linkwise.cli.api_process"
BATCH = 40


def test_a_killed_api_keeps_every_acknowledged_write_and_no_half_batch(settings):
    acknowledged = []
    numbers = itertools.count()
    done = threading.Event()

    def keep_writing(client):
        while not done.is_set():
            batch = next(numbers)
            rows = [{"id": f"{batch}/{row}", "text": "word " * 50} for row in range(BATCH)]
            with suppress(httpx.TransportError):
                assert client.post("/documents", json=rows).status_code == 200
                acknowledged.append(str(batch))

    def await_more_writes():
        enough = len(acknowledged) + 10
        wait_for(lambda: len(acknowledged) >= enough, "writes")

    with serving(settings, "--no-worker") as server, ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(keep_writing, server.client) for _ in range(4)]
        try:
            await_more_writes()
            (api,) = server.descendants(API)
            api.kill()
            await_more_writes()
        finally:
            done.set()
        for writer in writers:
            writer.result()
        stored = [json.loads(line)["id"] for line in server.client.get("/export").iter_lines()]
        (listed,) = server.client.get("/collections").json()["results"]

    batches = Counter(id.partition("/")[0] for id in stored)
    assert set(batches.values()) == {BATCH}
    assert set(acknowledged) <= set(batches)
    assert len(acknowledged) < next(numbers), "The kill broke off no request"
    assert listed["documents"] == len(stored)


def test_sigterm_lets_a_request_finish_and_refuses_new_ones(sqlite_settings):
    with serving(sqlite_settings, "--no-worker") as server:
        family = server.descendants()
        (api,) = server.descendants(API)

        def is_listening():
            sockets = [*api.net_connections(), *server.process.net_connections()]
            return any(socket.status == psutil.CONN_LISTEN for socket in sockets)

        def slow_body():
            yield b'{"id": "first", "text": "sent before"}\n'
            # Once a later request is answered, ours has been taken up.
            assert httpx.get(f"{server.url}/healthz", trust_env=False).is_success
            server.process.send_signal(signal.SIGTERM)
            wait_for(lambda: not is_listening(), "the port to close")
            yield b'{"id": "second", "text": "sent after"}\n'

        ndjson = {"content-type": "application/x-ndjson"}
        reply = server.client.post("/documents", content=slow_body(), headers=ndjson)
        assert reply.json()["ids"] == ["first", "second"]
        assert server.process.wait() == 0
        assert not any(map(is_alive, family))
