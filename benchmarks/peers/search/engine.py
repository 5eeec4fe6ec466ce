"""What the benchmark asks of each search engine."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Literal, Protocol

from benchmarks.client import Connection
from benchmarks.corpora import Document

Kind = Literal["plain", "typo", "prefix", "facets"]
Ask = Callable[[Connection, str], list[str]]
"""The ids of a query's first ten results."""

FACET_VALUES = 100


class Index(Protocol):
    @property
    def port(self) -> int: ...

    def ways(self, kind: Kind) -> Sequence[Ask]:
        """The first is timed. For quality, the best counts. `facets` also has highlights."""


class Engine(Protocol):
    warm_up_seconds: float
    """For each kind of query."""

    def holding(self, documents: Sequence[Document]) -> AbstractContextManager[Index]:
        """Indexed and at rest. Their metadata fields are the facets."""

    def seconds_until_searchable(self, documents: Sequence[Document]) -> tuple[float, float]:
        """From the first write: until the last is acknowledged, and until a search sees all."""


def fields_of(documents: Sequence[Document]) -> list[str]:
    return sorted({field for document in documents for field in document.get("metadata", {})})
