"""What every route does before its own work: check the query, parse JSON, and wait its turn."""

import copy
from collections.abc import Iterable
from difflib import get_close_matches
from functools import partial
from inspect import iscoroutinefunction
from typing import Any

from fastapi import Request, Response, params
from fastapi.dependencies.utils import get_flat_params, get_validation_alias
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute, request_response
from starlette.datastructures import Headers
from starlette.types import Scope

from linkwise.api.access import backend_of
from linkwise.api.bodies import JSON, read_json_body
from linkwise.api.permissions import changes_nothing, check_scope
from linkwise.api.threads import kind_of_read, threads_for
from linkwise.errors import InvalidInputError
from linkwise.ids import is_collection_name
from linkwise.store.collections import DEFAULT_COLLECTION
from linkwise.validation import shorten

_JSON_HEADERS = Headers({"content-type": JSON})


def make_strict(route: APIRoute) -> APIRoute:
    """A copy of the route that refuses unknown query parameters and lenient JSON."""
    if not route.include_in_schema:  # pages and their assets
        return route
    handle = route.get_route_handler()
    parameters = query_parameters(route)
    # An async endpoint takes its own turn, once its body has arrived.
    takes_turn = not iscoroutinefunction(route.endpoint) and any(
        dependency.name == "collection" for dependency in route.dependant.dependencies
    )

    async def handle_strictly(request: Request) -> Response:
        collection = admit(request.scope, route, request.query_params.multi_items(), parameters)
        size = 0
        if route.body_field:
            body, size = await read_json_body(request, partial(validated_body, route))
            request = _ParsedRequest(request, body)
        if not takes_turn:
            return await handle(request)
        work = kind_of_read(size) if changes_nothing(request.method, route.path) else "writes"
        async with threads_for(backend_of(request.scope), collection, work):
            return await handle(request)

    strict = copy.copy(route)
    strict.operation_id = route.operation_id or route.name  # generated clients' method names
    strict.app = request_response(handle_strictly)
    return strict


class _ParsedRequest(Request):
    """Hands FastAPI a parsed body. Its own parser would let NaN and lone surrogates through."""

    def __init__(self, request: Request, value: Any) -> None:
        super().__init__(request.scope, request.receive)
        self._value = value

    @property
    def headers(self) -> Headers:
        others = [header for header in self.scope["headers"] if header[0] != b"content-type"]
        return Headers(raw=others + _JSON_HEADERS.raw)

    async def body(self) -> bytes:
        return b"" if self._value is None else b"parsed"

    async def json(self) -> Any:
        return self._value


def query_parameters(route: APIRoute) -> set[str]:
    return {"collection"} | {
        get_validation_alias(field)
        for field in get_flat_params(route.dependant)
        # The fields of a query model are plain pydantic ones.
        if not isinstance(field.field_info, params.Path | params.Header | params.Cookie)
    }


def validated_body(route: APIRoute, value: Any) -> Any:
    """FastAPI passes a model on as it is, so it is left nothing to do on the event loop."""
    assert route.body_field
    model, faults = route.body_field.validate(value, loc=("body",))
    if faults:
        raise RequestValidationError(faults)
    return model


def admit(scope: Scope, route: APIRoute, pairs: Iterable[tuple[str, str]], known: set[str]) -> str:
    """Check the query string's names and the caller's rights. Returns the collection."""
    seen: dict[str, str] = {}
    for name, value in pairs:
        if name not in known:
            close = get_close_matches(shorten(name), known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(sorted(known))}"
            raise InvalidInputError(f"Unknown query parameter {shorten(name)!r}; {hint}")
        # Of two filters, the second would silently replace the first.
        if name in seen:
            raise InvalidInputError(f"{name}: is given twice in the query string")
        if name == "collection" and not is_collection_name(value):
            raise InvalidInputError("collection: a name has 1 to 64 of A-Z, a-z, 0-9, _ and -")
        seen[name] = value
    collection = seen.get("collection", DEFAULT_COLLECTION)
    check_scope(backend_of(scope).caller, scope["method"], route.path_format, collection)
    return collection
