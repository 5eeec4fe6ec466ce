"""Who may call: keys where they are set; otherwise this machine's programs, but no web page."""

import hashlib
import hmac
import re

from anyio import to_thread
from pydantic import SecretStr
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linkwise.api.permissions import PROBES, check_role, is_public
from linkwise.api.problems import problem_of
from linkwise.errors import ForbiddenError, LinkwiseError, UnauthorisedError
from linkwise.services.backend import Backend
from linkwise.services.caller import Caller
from linkwise.services.keys import Keyring, is_scoped_key, unknown_key
from linkwise.validation import shorten

BACKEND = "linkwise.backend"

# These cannot answer 200 without a view, and reading one checks the key. So they are spared a trip
# of their own to the database, which on PostgreSQL would add a fifth to their time.
_reads_a_view = re.compile(r"/(search|passages|suggest-links|similar(/.+)?)").fullmatch

_is_loopback = re.compile(
    r"(127(\.\d{1,3}){3}|([a-z0-9-]+\.)*localhost|\[::1\])(:\d+)?", re.IGNORECASE
).fullmatch


def backend_of(scope: Scope) -> Backend:
    """The backend that is limited to this request's caller."""
    backend: Backend = scope[BACKEND]
    return backend


def headers_of(scope: Scope) -> dict[bytes, bytes]:
    """The first of each name. Starlette's `Headers` raises an exception for each that is absent."""
    return dict(reversed(scope["headers"]))


class Access:
    """Refuses a request before any of its body is read. A new route is closed by default."""

    def __init__(self, app: ASGIApp, backend: Backend) -> None:
        self._app = app
        self._backend, self._settings = backend, backend.settings
        self._has_key = self._settings.has_key
        self._keyring = Keyring(backend)
        self._fixed_keys = [
            (_digest_of(self._settings.api_key), backend.serving(Caller("api_key", "write"))),
            (_digest_of(self._settings.read_key), backend.serving(Caller("read_key", "read"))),
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            method, path = scope["method"], scope["path"].removeprefix(scope.get("root_path", ""))
            headers = headers_of(scope)
            scheme, _, key = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
            key = key.strip() if scheme.lower() == "bearer" else ""
            try:
                if not self._has_key:
                    self._check_caller(path, headers)
                is_query = key and is_scoped_key(key) and _reads_a_view(path)
                if backend := self._keyring.recall(key) if is_query else None:
                    send = self._checked_on_error(key, scope, receive, send)
                else:
                    backend = await self._recognise(method, path, key)
                scope[BACKEND] = backend
                check_role(backend.caller, method, path)
            except LinkwiseError as error:
                app = problem_of(error)
        await app(scope, receive, send)

    async def _recognise(self, method: str, path: str, key: str) -> Backend:
        if not (key or self._has_key) or is_public(method, path):
            return self._backend
        # Digests have one length, so the time taken tells nothing of a key's length either.
        digest = hashlib.sha256(key.encode()).digest()
        for known, backend in self._fixed_keys:
            if hmac.compare_digest(digest, known):
                return backend
        if is_scoped_key(key):  # its limits hold even where no key is needed
            return await self._open(key)
        if not self._has_key:
            return self._backend
        if not key:
            raise UnauthorisedError("Send a key in the header `Authorization: Bearer KEY`")
        raise unknown_key()

    async def _open(self, key: str) -> Backend:
        if self._backend.database.is_sqlite:
            return self._keyring.open(key)
        return await to_thread.run_sync(self._keyring.open, key)

    def _checked_on_error(self, key: str, scope: Scope, receive: Receive, send: Send) -> Send:
        """An error may have come before any view was read. An ended key then gets its 401."""
        is_refused = False

        async def send_checked(message: Message) -> None:
            nonlocal is_refused
            if message.get("status", 200) not in (200, 503):
                try:
                    await self._open(key)
                except LinkwiseError as error:
                    is_refused = True
                    await problem_of(error)(scope, receive, send)
            if not is_refused:
                await send(message)

        return send_checked

    def _check_caller(self, path: str, headers: dict[bytes, bytes]) -> None:
        host = headers.get(b"host", b"localhost").decode("latin-1")  # a browser always sends one
        # A page can point its own host name at 127.0.0.1, and so become "same origin".
        if not (self._settings.allow_anonymous or _is_loopback(host) or path in PROBES):
            detail = (
                f"Without a key, this server answers only as localhost, not {shorten(host)!r}: "
                "set LINKWISE_API_KEY, or pass --allow-anonymous"
            )
            raise ForbiddenError(detail, code="host_not_allowed")
        if b"origin" not in headers:
            return
        origin = headers[b"origin"].decode("latin-1")
        if origin not in (f"http://{host}", f"https://{host}", *self._settings.cors_origins):
            detail = f"Pages from {shorten(origin)!r} are not in LINKWISE_CORS_ORIGINS"
            raise ForbiddenError(detail, code="origin_not_allowed")


def _digest_of(key: SecretStr | None) -> bytes:
    return b"" if key is None else hashlib.sha256(key.get_secret_value().encode()).digest()
