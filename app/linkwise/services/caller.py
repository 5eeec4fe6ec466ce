"""Who is calling, and what they are limited to."""

from dataclasses import dataclass
from typing import Literal

from linkwise.index.filters import Filter
from linkwise.store.keys import StoredKey

Kind = Literal["api_key", "read_key", "scoped", "anonymous"]
Role = Literal["read", "review", "write"]


@dataclass(frozen=True)
class Caller:
    kind: Kind = "anonymous"
    role: Role = "write"
    key: StoredKey | None = None
    filter: Filter | None = None
    """To this caller, a document outside it does not exist."""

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
