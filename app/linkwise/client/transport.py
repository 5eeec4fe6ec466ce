"""One HTTP request, with retries, and its failure as an exception."""

import random
import time
from base64 import b64encode
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote
from urllib.request import getproxies, proxy_bypass

import httpx
import orjson
import urllib3
from urllib3 import BaseHTTPResponse, HTTPConnectionPool
from urllib3.exceptions import HTTPError

from linkwise.batching import encode
from linkwise.client.urls import read_url
from linkwise.errors import InvalidInputError, LinkwiseError, UnavailableError

_TRY_AGAIN = {429, 502, 503, 504}
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30.0
_KEPT_CONNECTIONS = 100
_CONNECT_SECONDS = 5.0
_PIECE_BYTES = 1 << 18
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


class ApiError(LinkwiseError):
    """The service answered with an error. The OpenAPI page lists each `code`."""

    def __init__(self, detail: str, *, code: str, status: int) -> None:
        super().__init__(detail, code=code)
        self.status = status


class Transport:
    """It sends with urllib3, since httpx takes longer over a request than the service does."""

    def __init__(self, url: str, key: str | None, *, timeout: float, retries: int) -> None:
        base = read_url(url, "the service's", "http://127.0.0.1:8000")
        if key and not (key.isascii() and key.isprintable()):
            raise InvalidInputError("The key must be printable ASCII")
        self._shown_url = str(base.copy_with(userinfo=b""))
        self._retries = retries
        self._is_key_displaced = bool(key and base.userinfo)
        self._timeout = urllib3.Timeout(connect=timeout, read=timeout)
        self._headers = {"Accept-Encoding": "gzip, deflate"}
        if base.userinfo:
            self._headers["Authorization"] = _basic(base.userinfo.decode())
        elif key:
            self._headers["Authorization"] = f"Bearer {key}"
        try:
            self._pool = _pool_for(base)
        except (InvalidInputError, HTTPError, ValueError, OSError) as error:
            # Its own message may hold the proxy's password.
            raise InvalidInputError(
                "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY, NO_PROXY or SSL_CERT_FILE cannot be used: "
                "a proxy needs an http:// or https:// URL, and the certificates a readable file"
            ) from error
        _hurry_connecting(self._pool)
        self._prefix = base.raw_path.decode().rstrip("/")
        if self._pool.proxy and base.scheme == "http":  # it is told the whole URL
            self._prefix = self._shown_url.rstrip("/")
            self._headers["Host"] = base.netloc.decode()

    def close(self) -> None:
        self._pool.close()

    def request(self, method: str, path: str, params: Mapping[str, Any], body: Any = None) -> Any:
        """The reply's JSON. A `body` of bytes is JSON already."""
        content = body if body is None or isinstance(body, bytes) else encode(body)
        return self._json(self._send(method, path, params, content))

    def upload(self, path: str, params: Mapping[str, Any], archive: bytes) -> Any:
        """Posts a zip. Reading it may take minutes, and the service has its own limit on that."""
        patient = urllib3.Timeout(connect=self._timeout.connect_timeout, read=None)
        return self._json(self._send("POST", path, params, archive, "zip", timeout=patient))

    def lines(self, path: str, params: Mapping[str, Any]) -> Iterator[bytes]:
        """A streamed reply, split at line feeds."""
        response = self._send("GET", path, params, None, preload_content=False)
        try:
            if "ndjson" not in response.headers.get("content-type", ""):
                raise self._error(response)
            rest = b""
            for chunk in response.stream():
                *whole, rest = (rest + chunk).split(b"\n")
                yield from filter(None, whole)
            if rest:
                yield rest
        except HTTPError as error:
            raise self._unreachable(error) from error
        finally:
            response.close()
            response.release_conn()

    def _json(self, response: BaseHTTPResponse) -> Any:
        try:
            return orjson.loads(content) if (content := response.data) else None
        except ValueError:
            raise self._error(response) from None

    def _send(
        self,
        method: str,
        path: str,
        params: Mapping[str, Any],
        body: bytes | None,
        kind: str = "json",
        **options: Any,
    ) -> BaseHTTPResponse:
        target = f"{self._prefix}/{path.lstrip('/')}{'&' if '?' in path else '?'}{_query(params)}"
        headers, pieces = self._headers, None
        if body is not None:
            headers = headers | {
                "Content-Type": f"application/{kind}",
                "Content-Length": f"{len(body)}",
            }
            # Each has the whole timeout, so that a slow line can carry a large body.
            pieces = [body[at : at + _PIECE_BYTES] for at in range(0, len(body), _PIECE_BYTES)]
        options = {
            "timeout": self._timeout,
            "assert_same_host": False,
            "redirect": False,
            **options,
        }
        attempt = 0
        while True:
            asked = ""
            try:
                response = self._pool.urlopen(method.upper(), target, pieces, headers, **options)
                if 200 <= response.status < 300:
                    return response
                refusal = self._error(response)
            except HTTPError as error:
                if attempt >= self._retries:
                    raise self._unreachable(error) from error
            else:
                if attempt >= self._retries or response.status not in _TRY_AGAIN:
                    raise refusal
                asked = response.headers.get("retry-after", "")
            pause = _FIRST_PAUSE * 2 ** min(attempt, 10) * random.uniform(0.75, 1.25)
            time.sleep(min(float(asked) if asked.isdecimal() else pause, _LONGEST_PAUSE))
            attempt += 1

    def _unreachable(self, error: HTTPError) -> UnavailableError:
        wrapped = [part for part in error.args if isinstance(part, BaseException)]
        cause = wrapped[0] if wrapped else error.__cause__ or error
        detail = f"No answer from {self._shown_url}: {str(cause) or type(cause).__name__}"
        return UnavailableError(detail, code="unreachable")

    def _error(self, response: BaseHTTPResponse) -> ApiError:
        status = response.status
        try:
            problem = orjson.loads(response.data)
            detail = str(problem["detail"])
            if status == 401 and self._is_key_displaced:
                detail += ". The URL's login was sent in place of the key: take it out of the URL"
            return ApiError(detail, code=str(problem["code"]), status=status)
        except (ValueError, LookupError, TypeError):
            detail = (
                f"{self._shown_url} answered {status} {response.reason}, "
                "but not as Linkwise does: check the URL, and any proxy in between"
            )
            return ApiError(detail, code="unexpected_reply", status=status)


def _pool_for(base: httpx.URL) -> HTTPConnectionPool:
    """Connections to the service, through the environment's proxy if it has one for that host."""
    is_remote = base.host not in _LOOPBACK  # a proxy cannot reach our loopback
    proxies = getproxies() if is_remote and not proxy_bypass(base.netloc.decode()) else {}
    proxy = proxies.get(base.scheme) or proxies.get("all")
    options: dict[str, Any] = {"maxsize": _KEPT_CONNECTIONS, "retries": urllib3.Retry(False)}
    if base.scheme == "https":
        options["ssl_context"] = httpx.create_ssl_context(trust_env=is_remote)
    if proxy:
        via = read_url(proxy, "the proxy's", "http://127.0.0.1:3128")
        login = {"Proxy-Authorization": _basic(via.userinfo.decode())} if via.userinfo else {}
        context = httpx.create_ssl_context() if via.scheme == "https" else None
        manager: urllib3.PoolManager = urllib3.ProxyManager(
            str(via.copy_with(userinfo=b"")),
            proxy_headers=login,
            proxy_ssl_context=context,
            **options,
        )
    else:
        manager = urllib3.PoolManager(**options)
    return manager.connection_from_host(base.raw_host.decode(), base.port, base.scheme)


def _hurry_connecting(pool: HTTPConnectionPool) -> None:
    """urllib3 has one timeout for both connecting and sending."""

    class Connection(pool.ConnectionCls):  # type: ignore[name-defined,misc]
        timeout: float

        def connect(self) -> None:
            usual, self.timeout = self.timeout, min(self.timeout, _CONNECT_SECONDS)
            super().connect()
            self.timeout = usual
            self.sock.settimeout(usual)

    pool.ConnectionCls = Connection


def _basic(userinfo: str) -> str:
    name, _, password = userinfo.partition(":")
    return "Basic " + b64encode(f"{unquote(name)}:{unquote(password)}".encode()).decode()


def _query(params: Mapping[str, Any]) -> str:
    """A list repeats its name, and None is left out."""
    return "&".join(
        f"{name}={quote(str(each).lower() if isinstance(each, bool) else str(each), safe='')}"
        for name, value in params.items()
        if value is not None
        for each in (value if isinstance(value, list | tuple) else (value,))
    )
