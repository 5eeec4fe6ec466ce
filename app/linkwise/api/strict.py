"""What every route does before its own work: check the query string, and parse JSON strictly."""

import copy
import re
from difflib import get_close_matches
from typing import Any

from fastapi import Request, Response, params
from fastapi.dependencies.utils import get_flat_params, get_validation_alias
from fastapi.routing import APIRoute, request_response
from starlette.datastructures import Headers, QueryParams

from linkwise.api.bodies import JSON, read_json_body
from linkwise.errors import InvalidInputError
from linkwise.ids import COLLECTION_PATTERN
from linkwise.validation import shorten

_is_collection_name = re.compile(COLLECTION_PATTERN).fullmatch
_JSON_HEADERS = Headers({"content-type": JSON})


def make_strict(route: APIRoute) -> APIRoute:
    """A copy of the route that refuses unknown query parameters and lenient JSON."""
    if not route.include_in_schema:  # pages and their assets
        return route
    handle = route.get_route_handler()
    known, repeatable = _query_parameters(route)
    takes_json = route.body_field is not None

    async def handle_strictly(request: Request) -> Response:
        _check_query(request.query_params, known, repeatable)
        if takes_json:
            request = _ParsedRequest(request, await read_json_body(request))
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


def _query_parameters(route: APIRoute) -> tuple[set[str], set[str]]:
    """The names that the route takes, and those of them that take a list."""
    fields = {
        get_validation_alias(field): field.field_info
        for field in get_flat_params(route.dependant)
        # The fields of a query model are plain pydantic ones.
        if not isinstance(field.field_info, params.Path | params.Header | params.Cookie)
    }
    lists = {name for name, field in fields.items() if "list[" in str(field.annotation)}
    return {"collection", *fields}, lists


def _check_query(query: QueryParams, known: set[str], repeatable: set[str]) -> None:
    seen: set[str] = set()
    for name, value in query.multi_items():
        if name not in known:
            close = get_close_matches(shorten(name), known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(sorted(known))}"
            raise InvalidInputError(f"Unknown query parameter {shorten(name)!r}; {hint}")
        # Of two filters, the second would silently replace the first.
        if name in seen and name not in repeatable:
            raise InvalidInputError(f"{name}: is given twice in the query string")
        if name == "collection" and not _is_collection_name(value):
            raise InvalidInputError("collection: a name has 1 to 64 of A-Z, a-z, 0-9, _ and -")
        seen.add(name)
