"""Every error becomes an RFC 9457 problem document here, and nowhere else."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match, Route
from starlette.types import Receive, Scope, Send

from linkwise import errors
from linkwise.validation import describe_errors, shorten

MEDIA_TYPE = "application/problem+json"
RETRY_AFTER_SECONDS = 2

Refusal = errors.LinkwiseError | RequestValidationError | ClientDisconnect

log = logging.getLogger(__name__)


class Problem(BaseModel):
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    detail: str = Field(description="The cause, for people", examples=["There is no document 'a'"])
    code: str = Field(description="The cause, for programs", examples=["document_not_found"])


class _ProblemResponse(Response):
    """A problem. On OpenAI's route it also has `error`, the only member that its clients show."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == "/v1/embeddings":
            fields = orjson.loads(self.body)
            self.body = orjson.dumps(fields | {"error": fields | {"message": fields["detail"]}})
            self.headers["content-length"] = str(len(self.body))
        await super().__call__(scope, receive, send)


class UnsupportedMediaError(errors.LinkwiseError):
    code = "unsupported_media_type"


_STATUSES: dict[type[errors.LinkwiseError], int] = {
    errors.UnauthorisedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.GoneError: 410,
    errors.TooLargeError: 413,
    UnsupportedMediaError: 415,
    errors.InvalidInputError: 422,
    errors.TrainingError: 422,
    errors.UnavailableError: 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_AFTER_SECONDS)}}


def problem(
    status: int,
    detail: str,
    *,
    code: str,
    headers: Mapping[str, str] | None = None,
    members: Mapping[str, object] | None = None,
) -> Response:
    printable = detail.encode(errors="backslashreplace").decode()
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=printable, code=code)
    content = orjson.dumps({**body.model_dump(), **(members or {})})
    return _ProblemResponse(content, status, headers, MEDIA_TYPE)


def handle_errors(app: FastAPI) -> None:
    for kind in (*_STATUSES, RequestValidationError, ClientDisconnect):
        app.exception_handler(kind)(_refused)
    app.exception_handler(HTTPException)(_routing_error)
    app.exception_handler(Exception)(_pass_on)


async def _pass_on(_: Request, error: Exception) -> Response:
    """To `Observation`, which answers in the place of Starlette."""
    raise error


async def _refused(_: Request, error: Refusal) -> Response:
    return problem_of(error)


def problem_of(error: Refusal) -> Response:
    if isinstance(error, ClientDisconnect):
        detail = "The connection closed before the body was complete"
        return problem(400, detail, code="bad_request")
    if isinstance(error, RequestValidationError):
        # The first step is "body", "query" or "path", which only matters when no field follows.
        faults = [fault | {"loc": fault["loc"][1:] or fault["loc"]} for fault in error.errors()]
        return problem(422, describe_errors(faults), code=errors.InvalidInputError.code)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), None)
    if status is None:
        raise error
    if status == 503:
        log.warning(error.detail, extra={"code": error.code})
    headers = _HEADERS.get(status)
    return problem(status, error.detail, code=error.code, headers=headers, members=error.members)


async def _routing_error(request: Request, error: HTTPException) -> Response:
    path = shorten(request.scope["path"])
    if error.status_code == 404:
        return problem(404, f"There is no route {path!r}; see /docs", code="route_not_found")
    if error.status_code != 405:
        return problem(error.status_code, error.detail, code="bad_request", headers=error.headers)
    methods = {
        method
        for route in request.app.routes
        if isinstance(route, Route) and route.matches(request.scope)[0] is not Match.NONE
        for method in route.methods or ()
    }
    allowed = ", ".join(sorted(methods or {"GET"}))
    detail = f"{path!r} takes {allowed}, not {request.method}"
    return problem(405, detail, code="method_not_allowed", headers={"Allow": allowed})
