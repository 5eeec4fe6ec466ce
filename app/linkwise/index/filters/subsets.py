"""Some of the fields of metadata: those that a key opens, or that a request asks for."""

from collections.abc import Iterable
from typing import Any

from linkwise.records import Metadata


class FieldSubset:
    """A field brings those nested in it, which are named `outer.inner`."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = frozenset(names)
        self._within = tuple(name + "." for name in self._names)

    def __contains__(self, field: str) -> bool:
        return field in self._names or field.startswith(self._within)

    def of(self, metadata: Metadata, outer: str = "") -> Metadata:
        """The metadata without its other fields, and with no trace of where those stood."""
        kept = {}
        for name, value in metadata.items():
            if outer + name in self:
                kept[name] = value
            elif isinstance(value, dict | list) and (
                inner := self._inner(value, f"{outer}{name}.")
            ):
                kept[name] = inner
        return kept

    def _inner(self, value: Any, outer: str) -> Any:
        if isinstance(value, list):
            return [inner for each in value if (inner := self._inner(each, outer))]
        return self.of(value, outer) if isinstance(value, dict) else None
