"""OpenSearch, with a query type for each kind of query."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

from benchmarks.client import Connection, call_once
from benchmarks.corpora import Document
from benchmarks.peers.opensearch import INDEX, RETURNED, fill, load
from benchmarks.peers.search.engine import FACET_VALUES, Ask, Kind, fields_of

_MATCHING: dict[Kind, dict[str, Any]] = {
    "plain": {},
    "typo": {"fuzziness": "AUTO"},
    "prefix": {"type": "bool_prefix"},
    "facets": {},
}
_HIGHLIGHT = {
    "fields": {
        "title": {"number_of_fragments": 0},
        "text": {"number_of_fragments": 1, "fragment_size": 200},
    }
}
_WARM_UP_SHARE = 5


@dataclass(frozen=True)
class OpenSearchIndex:
    port: int
    fields: Sequence[str]

    def ways(self, kind: Kind) -> list[Ask]:
        body: dict[str, Any] = {"_source": RETURNED, "track_total_hits": False}
        if kind == "facets":
            terms = {f: {"field": f"metadata.{f}", "size": FACET_VALUES} for f in self.fields}
            body |= {"highlight": _HIGHLIGHT, "aggs": {f: {"terms": t} for f, t in terms.items()}}
        types = [{}] if kind == "prefix" else [{}, {"type": "most_fields"}]
        return [
            partial(_ask, body, {"fields": [f"title{form}^{boost}", f"text{form}"]} | options)
            for form, boost, type in product(("", ".plain"), (1, 2, 5, 10), types)
            for options in [type | _MATCHING[kind]]
        ]


def _ask(body: dict[str, Any], match: dict[str, Any], connection: Connection, q: str) -> list[str]:
    query = {"multi_match": {"query": q, **match}}
    reply = connection.call("POST", "/documents/_search", {"query": query, **body})
    return [hit["_id"] for hit in reply["hits"]["hits"]]


@dataclass
class OpenSearch:
    port: int
    warm_up_seconds: float = 8  # for its JIT compiler

    @contextmanager
    def holding(self, documents: Sequence[Document]) -> Iterator[OpenSearchIndex]:
        load(self.port, "documents", documents, _definition(documents, unstemmed_too=True))
        yield OpenSearchIndex(self.port, fields_of(documents))
        call_once(self.port, "DELETE", "/documents")

    def seconds_until_searchable(self, documents: Sequence[Document]) -> tuple[float, float]:
        self._time_load(documents[: len(documents) // _WARM_UP_SHARE])
        return self._time_load(documents)

    def _time_load(self, documents: Sequence[Document]) -> tuple[float, float]:
        call_once(self.port, "PUT", "/documents", _definition(documents, unstemmed_too=False))
        started = time.perf_counter()
        fill(self.port, "documents", documents)
        stored = time.perf_counter() - started
        call_once(self.port, "POST", "/documents/_refresh")
        if call_once(self.port, "GET", "/documents/_count")["count"] != len(documents):
            raise SystemExit("OpenSearch lacks some documents after a refresh")
        searchable = time.perf_counter() - started
        call_once(self.port, "DELETE", "/documents")
        return stored, searchable


def _definition(documents: Sequence[Document], *, unstemmed_too: bool) -> dict[str, Any]:
    properties = dict(INDEX["mappings"]["properties"])
    if unstemmed_too:
        for name in ("title", "text"):
            properties[name] = properties[name] | {"fields": {"plain": {"type": "text"}}}
    keywords = {field: {"type": "keyword"} for field in fields_of(documents)}
    properties["metadata"] = {"properties": keywords}
    return INDEX | {"mappings": {"dynamic": False, "properties": properties}}
