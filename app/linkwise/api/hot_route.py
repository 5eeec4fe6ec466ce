"""A short way to the GET queries that are asked most.

FastAPI's general parameter handling and a hop to a thread cost as much as such a query itself, and
threads that take turns at the interpreter answer fewer of them than one loop does.
"""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from linkwise.services.backend import Backend
from linkwise.services.live.views import WouldWaitError, without_waiting
from linkwise.store.collections import DEFAULT_COLLECTION


class HotRoute(APIRoute):
    """For GET endpoints that take `backend`, `collection`, `options` and path parameters, and
    return a `Response`. Other methods go the usual way."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return self._handle if self.methods == {"GET"} else super().get_route_handler()

    async def _handle(self, request: Request) -> Response:
        backend: Backend = request.app.state.backend
        query = dict(request.query_params)
        collection = query.pop("collection", DEFAULT_COLLECTION)
        (options,) = self.dependant.query_params
        given = [(field, request.path_params[field.name]) for field in self.dependant.path_params]
        arguments = {}
        for field, value in (*given, (options, query)):
            place = ("query",) if field is options else ("path", field.name)
            arguments[field.name], faults = field.validate(value, loc=place)
            if faults:
                raise RequestValidationError(faults)
        endpoint: Callable[..., Response] = self.endpoint
        if arguments["options"].is_quick and backend.views.is_local:
            with suppress(WouldWaitError), without_waiting():
                return endpoint(backend, collection, **arguments)
        return await run_in_threadpool(endpoint, backend, collection, **arguments)
