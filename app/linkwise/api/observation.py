"""Gives each request an id, a log line and a place in the latency histogram."""

import logging
import random
import re
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linkwise.api.access import BACKEND, backend_of, headers_of
from linkwise.api.metrics import Metrics
from linkwise.api.permissions import PROBES
from linkwise.api.problems import problem
from linkwise.logs import log_often, request_id

log = logging.getLogger("linkwise.requests")

_is_usable_id = re.compile(r"[A-Za-z0-9._:/+=-]{1,128}").fullmatch
_ROUTINE = {*PROBES, "/metrics"}
_random = random.Random()  # of our own: a seeded global one would repeat ids


class Observation:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = time.perf_counter()
        given = headers_of(scope).get(b"x-request-id", b"").decode("latin-1")
        id = given if given and _is_usable_id(given) else f"{_random.getrandbits(64):016x}"
        added = [(b"x-request-id", id.encode()), (b"x-content-type-options", b"nosniff")]
        status = 0

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        token = request_id.set(id)
        try:
            await self._app(scope, receive, send_marked)
        except Exception:
            log.exception("The request failed")
            if status:
                status = 500
                raise  # the server drops the connection, so half a reply cannot pass for a whole
            detail = f"Linkwise failed. Its log has the cause, under request id {id}"
            await problem(500, detail, code="internal_error")(scope, receive, send_marked)
        finally:
            self._record(scope, status, time.perf_counter() - started)
            request_id.reset(token)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path_format", "unmatched")
        self._metrics.observe(scope["method"], route, status, seconds)
        level = logging.DEBUG if status == 200 and route in _ROUTINE else logging.INFO
        if log.isEnabledFor(level):
            # No query string and no header: they hold what people search for, and keys.
            fields = {
                "method": scope["method"],
                "path": scope["path"],
                "status": status,
                "duration_ms": int(seconds * 100_000) / 100,
            }
            if BACKEND in scope and (key := backend_of(scope).caller.key):
                fields["key_id"] = key.id
            log_often(log, level, "request", fields)
