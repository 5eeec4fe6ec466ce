"""Making, listing, suspending, revoking and recognising scoped keys."""

import hashlib
import re
import secrets
from datetime import UTC, datetime
from typing import Annotated, Any, Self, cast

import orjson
import sqlalchemy as sa
from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    field_validator,
    model_validator,
)

from linkwise.errors import InvalidInputError, NotFoundError, UnauthorisedError
from linkwise.ids import COLLECTION_PATTERN, KeyName
from linkwise.index.filters import FieldSubset, parse_filter
from linkwise.services.backend import Backend
from linkwise.services.caller import Caller, Kind, Role
from linkwise.services.steering.inputs import DEEPEST_FILTER, FieldName
from linkwise.store import keys
from linkwise.store.database import now

MOST_COLLECTIONS = MOST_FIELDS = 1000
MOST_FILTER_BYTES = 64 * 1024
_LATEST_YEAR = 9000
_KEPT_KEYS = 4096
_REFUSALS = {
    "expired": "The key has expired",
    "suspended": "The key is suspended, as after a restore, until the service's owner enables it",
}

is_scoped_key = re.compile(r"lw_[0-9a-f]{64}").fullmatch


class KeyRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [
                {"name": "site", "role": "read", "collections": ["wiki"], "filter": {"open": True}}
            ]
        },
    )

    name: KeyName = Field(description="Recorded with the verdicts that it gives")
    role: Role = Field(description="`review` is `read`, and `POST /feedback`")
    collections: list[Annotated[str, Field(pattern=rf"{COLLECTION_PATTERN}|^\*$")]] | None = Field(
        None, min_length=1, max_length=MOST_COLLECTIONS, description="Null or `*` for all"
    )
    filter: dict[str, Any] | None = Field(
        None, description="Joined to every request. For `read` and `review` keys only"
    )
    fields: list[FieldName] | None = Field(
        None,
        max_length=MOST_FIELDS,
        description="The only metadata that it gets back, or may name in a filter, facet, sort or "
        "boost. Null for all. For `read` and `review` keys only",
    )
    expires_at: AwareDatetime | None = Field(None, description="Null for never")

    @field_validator("collections")
    @classmethod
    def _read_wildcard(cls, names: list[str] | None) -> list[str] | None:
        return None if names is None or "*" in names else list(dict.fromkeys(names))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.filter == {}:
            raise ValueError("`filter` is empty; leave it out for a key that sees everything")
        if self.filter and self.role == "write":
            raise ValueError("`filter` cannot limit writes, so it needs the role read or review")
        if self.fields is not None and self.role == "write":
            raise ValueError("`fields` cannot limit writes, so it needs the role read or review")
        if self.expires_at and self.expires_at.year > _LATEST_YEAR:
            raise ValueError("`expires_at` is too far off; leave it out for a key that lasts")
        return self


class Key(BaseModel):
    id: str = Field(examples=["3f9a1c0d5e7b2a64"])
    name: str
    role: Role
    collections: list[str] | None = Field(description="Null for all")
    filter: dict[str, Any] | None
    fields: list[str] | None = Field(description="Null for all")
    expires_at: datetime | None
    created_at: datetime
    expired: bool
    suspended: bool = Field(description="If so, it gets a 401. A restore suspends every key")


class KeyPatch(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"suspended": False}]}
    )

    suspended: StrictBool


class NewKey(Key):
    key: str = Field(description="It is not stored, so this is the only time that it is shown")


class Identity(BaseModel):
    """The last six fields are null for all but scoped keys."""

    kind: Kind
    role: Role
    manages_keys: bool
    id: str | None = None
    name: str | None = None
    collections: list[str] | None = None
    filter: dict[str, Any] | None = None
    fields: list[str] | None = None
    expires_at: datetime | None = None


def create_key(backend: Backend, wanted: KeyRequest) -> NewKey:
    if wanted.filter is not None:
        parse_filter(wanted.filter, backend.settings.max_filter_depth)
        if len(orjson.dumps(wanted.filter)) > MOST_FILTER_BYTES:
            detail = f"filter: a key's may have {MOST_FILTER_BYTES} bytes at most"
            raise InvalidInputError(detail, code="limit_exceeded")
    secret = f"lw_{secrets.token_hex(32)}"
    expires_at = wanted.expires_at.timestamp() if wanted.expires_at else None
    with backend.database.writing() as connection:
        time = connection.execute(sa.select(now())).scalar_one()
        if expires_at is not None and expires_at <= time:
            raise InvalidInputError("expires_at: has passed already")
        limits = wanted.role, wanted.collections, wanted.filter, wanted.fields, expires_at
        key = keys.StoredKey(secrets.token_hex(8), wanted.name, *limits, created_at=time)
        keys.insert_key(connection, _digest(secret), key)
    return NewKey(**_shown(key), key=secret)


def list_keys(backend: Backend) -> list[Key]:
    with backend.database.reading() as connection:
        return [Key(**_shown(key)) for key in keys.list_keys(connection)]


def patch_key(backend: Backend, id: str, patch: KeyPatch) -> Key:
    with backend.database.writing() as connection:
        key = keys.set_suspended(connection, id, suspended=patch.suspended)
    if key is None:
        raise _no_such_key()
    return Key(**_shown(key))


def revoke_key(backend: Backend, id: str) -> None:
    with backend.database.writing() as connection:
        if not keys.delete_key(connection, id):
            raise _no_such_key()


def _no_such_key() -> NotFoundError:
    # Without the id: someone may have put the key itself there.
    return NotFoundError("No key has this id; see GET /keys", code="key_not_found")


def identify(caller: Caller) -> Identity:
    fields = _shown(caller.key) if caller.key else {"role": caller.role}
    return Identity(kind=caller.kind, manages_keys=caller.manages_keys, **fields)


class Keyring:
    """Turns a scoped key into a backend that is limited to it."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._known: dict[str, Backend] = {}

    def recall(self, secret: str) -> Backend | None:
        """Of a key that held when it was last opened. Only its `views` check that it still does."""
        return self._known.get(_digest(secret))

    def open(self, secret: str) -> Backend:
        """Asks the database each time, so that a revocation holds at once on every replica."""
        digest = _digest(secret)
        state = keys.key_state(self._backend.database, digest)
        if state != "valid":
            self._known.pop(digest, None)
            raise UnauthorisedError(_REFUSALS[state]) if state else unknown_key()
        if (backend := self._known.get(digest)) is None:
            if len(self._known) >= _KEPT_KEYS:
                self._known.clear()
            backend = self._known[digest] = self._load(digest)
        return backend

    def _load(self, digest: str) -> Backend:
        with self._backend.database.reading() as connection:
            key = keys.find_key(connection, digest)
        if key is None:
            raise unknown_key()
        filter = None if key.filter is None else parse_filter(key.filter, DEEPEST_FILTER)
        fields = None if key.fields is None else FieldSubset(key.fields)
        caller = Caller("scoped", cast(Role, key.role), key, filter, fields)
        return self._backend.serving(caller, digest)


def unknown_key() -> UnauthorisedError:
    return UnauthorisedError("The key is not one of this server's, or has been revoked")


def _digest(secret: str) -> str:
    """256 random bits cannot be guessed, so a slow or salted hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _shown(key: keys.StoredKey) -> dict[str, Any]:
    times = {"expires_at": key.expires_at, "created_at": key.created_at}
    return key._asdict() | {
        name: time and datetime.fromtimestamp(time, UTC) for name, time in times.items()
    }
