"""A short way to the GET queries that are asked most.

It passes by FastAPI's router and dependencies, and answers cheap queries on the event loop.
That saves a sixth of a search's CPU time, and a third of `/similar`'s (benchmarks/overhead.py).
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from anyio import to_thread
from fastapi import Response
from fastapi.routing import APIRoute
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from linkwise.api.access import backend_of
from linkwise.api.permissions import check_scope
from linkwise.api.problems import problem_of
from linkwise.api.strict import check_query, query_parameters
from linkwise.api.turns import turn
from linkwise.errors import LinkwiseError
from linkwise.services.live.views import WouldWaitError, without_waiting
from linkwise.store.collections import DEFAULT_COLLECTION

_SHORT_QUERY_BYTES = 512
# No option tells of long documents, or of hubs. One slow answer does, for those that follow it.
_SLOW_SECONDS = 0.02
_WARY_SECONDS = 10


class HotRoute(APIRoute):
    """Marks GET endpoints that take `backend`, `collection`, `options` and path parameters, and
    return a `Response`."""


class Shortcut:
    """Answers as FastAPI would, and leaves it the options that are not valid."""

    def __init__(self, app: ASGIApp, routes: Sequence[BaseRoute]) -> None:
        self._app = app
        self._routes = [
            (route, query_parameters(route))
            for route in routes
            if isinstance(route, HotRoute) and route.methods == {"GET"}
        ]
        self._wary_until: dict[tuple[str, str], float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = None
        if scope["type"] == "http" and scope["method"] == "GET":
            try:
                response = await self._answer(scope)
            except LinkwiseError as error:
                response = problem_of(error)
        await (response or self._app)(scope, receive, send)

    async def _answer(self, scope: Scope) -> Response | None:
        for route, parameters in self._routes:
            if match := route.path_regex.match(scope["path"]):
                scope["route"] = route
                pairs = parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
                check_query(pairs, parameters)
                break
        else:
            return None
        query = dict(pairs)
        collection = query.pop("collection", DEFAULT_COLLECTION)
        backend = backend_of(scope)
        check_scope(backend.caller, "GET", route.path_format, collection)
        if not (given := _validated(route, match, query)):
            return None
        key = route.path, collection
        ask = partial(self._timed, key, partial(route.endpoint, backend, collection, **given))
        if (
            given["options"].is_quick
            and len(scope["query_string"]) <= _SHORT_QUERY_BYTES
            and backend.views.is_local
            and self._wary_until.get(key, 0) < time.monotonic()
        ):
            with suppress(WouldWaitError), without_waiting():
                return ask()
        return await to_thread.run_sync(ask, limiter=turn(backend, collection))

    def _timed(self, key: tuple[str, str], ask: Callable[[], Response]) -> Response:
        started = time.thread_time()
        response = ask()
        if time.thread_time() - started > _SLOW_SECONDS:
            self._wary_until[key] = time.monotonic() + _WARY_SECONDS
        return response


def _validated(route: APIRoute, path: Any, query: dict[str, str]) -> dict[str, Any] | None:
    (options,) = route.dependant.query_params
    given = [(field, path[field.name]) for field in route.dependant.path_params]
    arguments = {}
    for field, value in (*given, (options, query)):
        arguments[field.name], faults = field.validate(value)
        if faults:
            return None
    return arguments
