"""Who is calling, and what they are limited to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from linkwise.errors import ForbiddenError
from linkwise.index.filters import ID, FieldSubset, Filter
from linkwise.records import Metadata
from linkwise.store.keys import StoredKey
from linkwise.validation import shorten

Kind = Literal["api_key", "read_key", "scoped", "anonymous"]
Role = Literal["read", "review", "write"]


@dataclass(frozen=True)
class Caller:
    kind: Kind = "anonymous"
    role: Role = "write"
    key: StoredKey | None = None
    filter: Filter | None = None
    """To this caller, a document outside it does not exist."""
    fields: FieldSubset | None = None
    """And nor does any other metadata."""

    @property
    def name(self) -> str | None:
        return self.key.name if self.key else None

    @property
    def collections(self) -> list[str] | None:
        """None for all."""
        return self.key.collections if self.key else None

    @property
    def manages_keys(self) -> bool:
        return self.kind == "api_key"

    def may_use(self, collection: str) -> bool:
        return self.collections is None or collection in self.collections

    def shown(self, metadata: Metadata) -> Metadata:
        return metadata if self.fields is None else self.fields.of(metadata)

    def check_fields(self, option: str, names: Iterable[str]) -> None:
        """Refuses a request that would test a field which is hidden from it."""
        opened = self.fields
        if opened is not None and (hidden := [n for n in names if n != ID and n not in opened]):
            detail = f"{option}: this key does not open the field {shorten(min(hidden))!r}"
            raise ForbiddenError(f"{detail}; see GET /whoami", code="field_not_allowed")
