"""S3 behind a line that is slow, or that stalls."""

import socket
import threading
import time
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from types import SimpleNamespace

import pytest

from linkwise.errors import UnavailableError
from linkwise.store import bucket
from linkwise_worker.loop import publishing

STALL = 0.4


class Relay(BaseRequestHandler):
    """Passes bytes on. The server's `delay` sees each piece; if it gives None, all goes silent."""

    def handle(self):
        with socket.create_connection(self.server.target) as upstream:
            threading.Thread(target=self.pump, args=(upstream, self.request), daemon=True).start()
            self.pump(self.request, upstream)

    def pump(self, source, sink):
        with suppress(OSError):
            while piece := source.recv(16384):
                if (delay := self.server.delay(piece)) is None:
                    self.server.closing.wait()
                    return
                time.sleep(delay)
                sink.sendall(piece)
            sink.shutdown(socket.SHUT_WR)


@pytest.fixture
def line(s3, monkeypatch):
    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads, relay.closing = True, threading.Event()
        relay.target, relay.delay = ("127.0.0.1", s3.port), lambda piece: 0
        threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{relay.server_address[1]}")
        monkeypatch.setattr(bucket, "STALL_SECONDS", STALL)
        yield relay
        relay.closing.set()
        relay.shutdown()


def there_and_back(s3, tmp_path, content):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "file").write_bytes(content)
    store = bucket.Bucket(s3.url)
    store.upload("key", tmp_path / "out")
    store.download("key", tmp_path / "back")
    return (tmp_path / "back" / "file").read_bytes()


def test_an_upload_that_keeps_moving_is_sent_once(s3, line, tmp_path):
    pieces, content = [], b"x" * 400_000

    def slowly(piece):
        pieces.append(piece)
        has_begun_download = any(seen.startswith(b"GET ") for seen in pieces)
        return 0 if has_begun_download else 3 * STALL * len(piece) / len(content)

    line.delay = slowly
    assert there_and_back(s3, tmp_path, content) == content
    assert sum(piece.startswith(b"PUT ") for piece in pieces) == 1


@pytest.mark.parametrize("method", [b"PUT ", b"GET "])
def test_a_transfer_that_stalls_is_tried_again(s3, line, tmp_path, method):
    tries = []

    def stall_once(piece):
        if piece.startswith(method) and b"/key/file" in piece:
            tries.append(piece)
            return None if len(tries) == 1 else 0
        return 0

    line.delay = stall_once
    assert there_and_back(s3, tmp_path, b"content") == b"content"
    assert len(tries) >= 2


def test_a_step_of_publishing_that_fails_late_is_tried_again(monkeypatch):
    clock = [0]

    def upload():
        clock[0] += 100
        if clock[0] == 100:
            raise UnavailableError("S3 failed")

    fake = SimpleNamespace(monotonic=lambda: clock[0], sleep=lambda _: None)
    monkeypatch.setattr(publishing, "time", fake)
    publishing._outlast_outage(upload, 30)
    assert clock == [200]
