"""One HTTP request, with retries, and its failure as an exception."""

import random
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import httpx
import orjson

from linkwise.batching import encode
from linkwise.client.urls import read_url
from linkwise.errors import InvalidInputError, LinkwiseError, UnavailableError

_TRY_AGAIN = {429, 502, 503, 504}
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30.0
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


class ApiError(LinkwiseError):
    """The service answered with an error. The OpenAPI page lists each `code`."""

    def __init__(self, detail: str, *, code: str, status: int) -> None:
        super().__init__(detail, code=code)
        self.status = status


class Transport:
    def __init__(self, url: str, key: str | None, *, timeout: float, retries: int) -> None:
        base = read_url(url, "the service's", "http://127.0.0.1:8000")
        if key and not (key.isascii() and key.isprintable()):
            raise InvalidInputError("The key must be printable ASCII")
        self._shown_url = str(base.copy_with(userinfo=b""))
        self._retries = retries
        self._is_key_displaced = bool(key and base.userinfo)
        try:
            self._http = httpx.Client(
                base_url=base,
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=httpx.Timeout(timeout, connect=min(timeout, 5)),
                trust_env=base.host not in _LOOPBACK,  # a proxy cannot reach our loopback
            )
        except (httpx.InvalidURL, ValueError, ImportError, OSError) as error:
            # Its own message may hold the proxy's password.
            raise InvalidInputError(
                "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY, NO_PROXY or SSL_CERT_FILE cannot be used: "
                "a proxy needs an http:// or https:// URL, and the certificates a readable file"
            ) from error

    def close(self) -> None:
        self._http.close()

    def request(self, method: str, path: str, params: Mapping[str, Any], body: Any = None) -> Any:
        """The reply's JSON. A `body` of bytes is JSON already."""
        return self._json(self._send(self._request(method, path, params, body), stream=False))

    def upload(self, path: str, params: Mapping[str, Any], archive: bytes) -> Any:
        """Posts a zip. Reading it may take minutes, and the service has its own limit on that."""
        request = self._request("POST", path, params, archive)
        request.headers["Content-Type"] = "application/zip"
        request.extensions["timeout"]["read"] = None
        return self._json(self._send(request, stream=False))

    def lines(self, path: str, params: Mapping[str, Any]) -> Iterator[bytes]:
        """A streamed reply, split at line feeds only: httpx also splits at U+2028 inside a text."""
        response = self._send(self._request("GET", path, params, None), stream=True)
        with closing(response), self._connection_errors():
            if "ndjson" not in response.headers.get("content-type", ""):
                raise self._error(response)
            rest = b""
            for chunk in response.iter_bytes():
                *whole, rest = (rest + chunk).split(b"\n")
                yield from filter(None, whole)
            if rest:
                yield rest

    def _json(self, response: httpx.Response) -> Any:
        try:
            return orjson.loads(response.content) if response.content else None
        except ValueError:
            raise self._error(response) from None

    def _request(
        self, method: str, path: str, params: Mapping[str, Any], body: Any
    ) -> httpx.Request:
        return self._http.build_request(
            method,
            path,
            params={name: value for name, value in params.items() if value is not None},
            content=body if body is None or isinstance(body, bytes) else encode(body),
            headers=None if body is None else {"Content-Type": "application/json"},
        )

    def _send(self, request: httpx.Request, *, stream: bool) -> httpx.Response:
        attempt = 0
        while True:
            pause = _FIRST_PAUSE * 2 ** min(attempt, 10) * random.uniform(0.75, 1.25)
            try:
                with self._connection_errors():
                    response = self._http.send(request, stream=stream)
                    if response.is_success:
                        return response
                    response.read()
            except UnavailableError:
                if attempt >= self._retries:
                    raise
            else:
                if attempt >= self._retries or response.status_code not in _TRY_AGAIN:
                    raise self._error(response)
                asked = response.headers.get("retry-after", "")
                pause = float(asked) if asked.isdecimal() else pause
            time.sleep(min(pause, _LONGEST_PAUSE))
            attempt += 1

    @contextmanager
    def _connection_errors(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as error:
            reason = str(error) or type(error).__name__
            detail = f"No answer from {self._shown_url}: {reason}"
            raise UnavailableError(detail, code="unreachable") from error

    def _error(self, response: httpx.Response) -> ApiError:
        status = response.status_code
        try:
            problem = response.json()
            detail = str(problem["detail"])
            if status == 401 and self._is_key_displaced:
                detail += ". The URL's login was sent in place of the key: take it out of the URL"
            return ApiError(detail, code=str(problem["code"]), status=status)
        except (ValueError, LookupError, TypeError, httpx.StreamError):
            detail = (
                f"{self._shown_url} answered {status} {response.reason_phrase}, "
                "but not as Linkwise does: check the URL, and any proxy in between"
            )
            return ApiError(detail, code="unexpected_reply", status=status)
