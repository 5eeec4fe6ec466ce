"""Who may call: keys where they are set; otherwise this machine's programs, but no web page."""

import hashlib
import hmac
import re

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from linkwise.api.problems import problem
from linkwise.settings import Settings
from linkwise.validation import shorten

PROBES = ("/healthz", "/readyz")
_PAGES = ("/", "/docs", "/openapi.json", "/favicon.ico")
_ASSETS = ("/console/", "/docs/")
_POST_QUERIES = ("/similar", "/suggest-links", "/search", "/embed", "/v1/embeddings")

_is_loopback = re.compile(
    r"(([a-z0-9-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE
).fullmatch


def is_public(method: str, path: str) -> bool:
    return method in ("GET", "HEAD") and (path in PROBES + _PAGES or path.startswith(_ASSETS))


def changes_nothing(method: str, path: str) -> bool:
    return method in ("GET", "HEAD") or (method == "POST" and path in _POST_QUERIES)


class Access:
    """Refuses a request before any of its body is read. A new route is closed by default."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._write_digest = _digest_of(settings.api_key)
        self._read_digest = _digest_of(settings.read_key)
        self._check = self._check_key if settings.has_key else self._check_caller

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http":
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            refusal = self._check(scope["method"], path, Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send)

    def _check_key(self, method: str, path: str, headers: Headers) -> Response | None:
        if is_public(method, path):
            return None
        scheme, _, key = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return _unauthorised("Send a key in the header `Authorization: Bearer KEY`")
        # Digests have one length, so the time taken tells nothing of a key's length either.
        digest = hashlib.sha256(key.strip().encode()).digest()
        may_write = hmac.compare_digest(digest, self._write_digest)
        may_read = hmac.compare_digest(digest, self._read_digest)
        if may_write or (may_read and changes_nothing(method, path)):
            return None
        if may_read:
            detail = "The read key cannot change anything; this needs LINKWISE_API_KEY"
            return problem(403, detail, code="read_only_key")
        return _unauthorised("The key is not one of this server's")

    def _check_caller(self, method: str, path: str, headers: Headers) -> Response | None:
        host = headers.get("host", "localhost")  # a browser always sends one
        # A page can point its own host name at 127.0.0.1, and so become "same origin".
        if not (self._settings.allow_anonymous or _is_loopback(host) or path in PROBES):
            detail = (
                f"Without a key, this server answers only as localhost, not {shorten(host)!r}: "
                "set LINKWISE_API_KEY, or pass --allow-anonymous"
            )
            return problem(403, detail, code="host_not_allowed")
        origin = headers.get("origin")
        if origin in (None, f"http://{host}", f"https://{host}", *self._settings.cors_origins):
            return None
        detail = f"Pages from {shorten(str(origin))!r} are not in LINKWISE_CORS_ORIGINS"
        return problem(403, detail, code="origin_not_allowed")


def _digest_of(key: SecretStr | None) -> bytes:
    return b"" if key is None else hashlib.sha256(key.get_secret_value().encode()).digest()


def _unauthorised(detail: str) -> Response:
    return problem(401, detail, code="unauthorized", headers={"WWW-Authenticate": "Bearer"})
