"""The one HTTP client that every timed request goes through, whatever the server."""

import socket
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import cycle
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

import httptools
import numpy as np
import orjson

Call = Callable[["Connection"], object]


class Connection:
    """Keep-alive, and lean: the client shares two cores with the server that it measures."""

    def __init__(self, port: int, key: str | None = None) -> None:
        self._key = f"Authorization: Bearer {key}\r\n" if key else ""
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._parser = httptools.HttpResponseParser(self)
        self._body = bytearray()
        self._is_complete = False

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        """The decoded reply. A body of bytes goes as NDJSON, any other as JSON."""
        kind = "x-ndjson" if isinstance(body, bytes) else "json"
        content = body if isinstance(body, bytes) else b"" if body is None else orjson.dumps(body)
        target = f"{path}?{urlencode(query)}" if query else path
        head = (
            f"{method} {target} HTTP/1.1\r\nHost: 127.0.0.1\r\n{self._key}"
            f"Content-Type: application/{kind}\r\nContent-Length: {len(content)}\r\n\r\n"
        )
        self._body, self._is_complete = bytearray(), False
        self._socket.sendall(head.encode() + content)
        while not self._is_complete:
            if not (received := self._socket.recv(1 << 16)):
                raise ConnectionError("The server closed the connection")
            self._parser.feed_data(received)
        if (status := self._parser.get_status_code()) >= 300:
            raise RuntimeError(f"{method} {target} answered {status}: {self._body[:300].decode()}")
        return orjson.loads(self._body) if self._body else None

    def on_body(self, chunk: bytes) -> None:
        self._body += chunk

    def on_message_complete(self) -> None:
        self._is_complete = True

    def close(self) -> None:
        self._socket.close()


class Latency(NamedTuple):
    """In milliseconds."""

    median: float
    p99: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> Self:
        return cls(*1000 * np.percentile(seconds, [50, 99]))

    def __str__(self) -> str:
        return f"{self.median:.2f} / {self.p99:.2f}"


def call_once(port: int, method: str, path: str, body: object = None, **query: object) -> Any:
    with closing(Connection(port)) as connection:
        return connection.call(method, path, body, **query)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def answers(port: int, path: str | None = None) -> bool:
    """Whether the server answers `path` or, without one, accepts a connection."""
    with suppress(OSError, RuntimeError), closing(Connection(port)) as connection:
        if path:
            connection.call("GET", path)
        return True
    return False


def latency(port: int, calls: Iterable[Call]) -> Latency:
    """Of one call after another."""
    times = []
    with closing(Connection(port)) as connection:
        for call in calls:
            started = time.perf_counter()
            call(connection)
            times.append(time.perf_counter() - started)
    return Latency.of(times)


def throughput(
    port: int, calls: Sequence[Call], connections: int = 16, seconds: float = 5
) -> float:
    """Calls a second."""
    started = time.perf_counter()

    def run(number: int) -> int:
        done = 0
        with closing(Connection(port)) as connection:
            for call in cycle(calls[number::connections]):
                if time.perf_counter() - started > seconds:
                    break
                call(connection)
                done += 1
        return done

    with ThreadPoolExecutor(connections) as pool:
        return sum(pool.map(run, range(connections))) / (time.perf_counter() - started)
