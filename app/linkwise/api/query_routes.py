"""Answer the ranked queries: search, passages, similar documents and link suggestions.

FastAPI describes these routes, but its router and dependencies take longer than a search does. So
they are answered here, from the same declarations, and the cheap ones on the event loop.
"""

import math
import re
import time
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote

from anyio import to_thread
from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from linkwise.api.access import backend_of
from linkwise.api.bodies import read_json_body
from linkwise.api.options import merged
from linkwise.api.problems import problem_of
from linkwise.api.strict import admit, query_parameters, validated_body
from linkwise.api.threads import kind_of_read, threads_for
from linkwise.errors import InvalidInputError, LinkwiseError
from linkwise.services.live.waiting import WouldWaitError, may_wait

_SHORT_BYTES = 1024
# No option tells of long documents, or of hubs. A slow answer does, so those that follow it go to
# threads for this many times as long as it took. One short delay may be the machine's doing.
_SLOW_SECONDS = 0.02
_WARINESS = 50
_FORGIVEN_SECONDS = 2

_unquote_again = lru_cache(256)(unquote)  # filters recur, and are mostly escapes


class QueryRoute(APIRoute):
    """Its endpoint takes `backend`, `collection`, `options`, any path parameters and any `body`,
    and returns the reply's JSON. The options that a body gives are already in `options`."""


class _Handler:
    def __init__(self, route: QueryRoute) -> None:
        self.route, self.parameters = route, query_parameters(route)
        (options,) = route.dependant.query_params
        self.options: Any = options.field_info.annotation
        self.wary_until: dict[str, float] = {}

    def at_once(self, collection: str, arguments: dict[str, Any]) -> bytes | None:
        """The reply, unless it may be slow or would have to wait."""
        started = time.monotonic()
        if started < (until := self.wary_until.get(collection, -math.inf)):
            return None
        token = may_wait.set(False)
        try:
            reply: bytes = self.route.endpoint(**arguments)
        except WouldWaitError:
            return None
        finally:
            may_wait.reset(token)
        if (taken := time.monotonic() - started) > _SLOW_SECONDS:
            self.wary_until[collection] = (
                max(until, started - _FORGIVEN_SECONDS) + _WARINESS * taken
            )
        return reply


class QueryRoutes:
    """Answers the `QueryRoute`s among `routes`, and passes every other request on."""

    def __init__(self, app: ASGIApp, routes: Sequence[BaseRoute]) -> None:
        self._app = app
        self._fixed: dict[tuple[str, str], _Handler] = {}
        self._variable: list[tuple[str, Callable[[str], re.Match[str] | None], _Handler]] = []
        for route in routes:
            if isinstance(route, QueryRoute):
                method = min(route.methods or {"GET"})
                if route.param_convertors:
                    self._variable.append((method, route.path_regex.match, _Handler(route)))
                else:
                    self._fixed[method, route.path] = _Handler(route)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        method, path = scope.get("method", ""), scope.get("path", "")
        path = path.removeprefix(scope.get("root_path", ""))
        handler, in_path = self._fixed.get((method, path)), {}
        for wanted, matches, other in () if handler else self._variable:
            if method == wanted and (match := matches(path)):
                handler, in_path = other, match.groupdict()
        if handler is None:
            await self._app(scope, receive, send)
            return
        scope["route"] = handler.route
        try:
            reply = await _answer(handler, in_path, scope, receive)
        except (LinkwiseError, RequestValidationError, ClientDisconnect) as error:
            await problem_of(error)(scope, receive, send)
            return
        headers = [(b"content-length", b"%d" % len(reply)), (b"content-type", b"application/json")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": reply})


async def _answer(
    handler: _Handler, in_path: dict[str, str], scope: Scope, receive: Receive
) -> bytes:
    route, backend, size = handler.route, backend_of(scope), len(scope["query_string"])
    pairs = []
    for part in filter(None, scope["query_string"].decode("latin-1").replace("+", " ").split("&")):
        name, _, value = part.partition("=")
        decode = _unquote_again if len(part) <= _SHORT_BYTES else unquote
        pairs.append((decode(name), decode(value)) if "%" in part else (name, value))
    collection = admit(scope, route, pairs, handler.parameters)
    query = dict(pairs)
    is_named = query.pop("collection", None) is not None
    arguments: dict[str, Any] = {"backend": backend, "collection": collection}
    for field in route.dependant.path_params:
        arguments[field.name], faults = field.validate(
            in_path[field.name], loc=("path", field.name)
        )
        if faults:
            raise RequestValidationError(faults)
    try:
        options = handler.options.model_validate(query)
    except ValidationError as error:
        found = [{**fault, "loc": ("query", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(found) from None
    if route.body_field:
        body: BaseModel | None
        body, length = await read_json_body(Request(scope, receive), partial(validated_body, route))
        if body is None and route.body_field.field_info.is_required():
            raise InvalidInputError("body: is required")
        arguments["body"], size = body, size + length
        options = merged(query, options, body) if body else options
    arguments["options"] = options
    if is_named and getattr(options, "collections", None) is not None:
        raise InvalidInputError(
            "collections: stands in the place of `collection`, so give only one"
        )

    is_quick = options.is_quick and size <= _SHORT_BYTES and backend.views.is_local
    if is_quick and (reply := handler.at_once(collection, arguments)):
        return reply
    threads = threads_for(backend, collection, kind_of_read(size))
    answer: Callable[[], bytes] = partial(route.endpoint, **arguments)
    return await to_thread.run_sync(answer, limiter=threads)
