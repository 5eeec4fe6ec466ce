"""Meilisearch, which has one kind of query: typos and a prefix are always allowed."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from benchmarks.client import Connection, call_once
from benchmarks.corpora import Document
from benchmarks.peers.meilisearch import await_task
from benchmarks.peers.search.engine import Ask, Kind, fields_of
from benchmarks.peers.workload import load_rate

_INDEX = "/indexes/documents"
_HIGHLIGHT = {
    "attributesToHighlight": ["title", "text"],
    "attributesToCrop": ["text"],
    "cropLength": 30,
}


@dataclass(frozen=True)
class MeilisearchIndex:
    port: int
    fields: Sequence[str]

    def ways(self, kind: Kind) -> list[Ask]:
        body: dict[str, Any] = {"limit": 10, "attributesToRetrieve": ["id", "title", "metadata"]}
        if kind == "facets":
            body |= _HIGHLIGHT | {"facets": [f"metadata.{field}" for field in self.fields]}

        def ask(connection: Connection, q: str) -> list[str]:
            reply = connection.call("POST", f"{_INDEX}/search", {"q": q, **body})
            return [hit["id"] for hit in reply["hits"]]

        return [ask]


@dataclass
class Meilisearch:
    port: int
    warm_up_seconds: float = 1

    @contextmanager
    def holding(self, documents: Sequence[Document]) -> Iterator[MeilisearchIndex]:
        self._load(documents)
        yield MeilisearchIndex(self.port, fields_of(documents))
        self._run("DELETE", _INDEX)

    def seconds_until_searchable(self, documents: Sequence[Document]) -> tuple[float, float]:
        seconds = self._load(documents)
        self._run("DELETE", _INDEX)
        return seconds

    def _load(self, documents: Sequence[Document]) -> tuple[float, float]:
        # Its keys allow few characters, so ids cannot serve.
        numbered = [{"number": number, **document} for number, document in enumerate(documents)]
        facets = [f"metadata.{field}" for field in fields_of(documents)]
        self._run("POST", "/indexes", {"uid": "documents", "primaryKey": "number"})
        settings = {"searchableAttributes": ["title", "text"], "filterableAttributes": facets}
        self._run("PATCH", f"{_INDEX}/settings", settings)
        tasks = []
        started = time.perf_counter()
        load_rate(
            self.port,
            numbered,
            lambda to, batch: tasks.append(to.call("POST", f"{_INDEX}/documents", batch)),
        )
        stored = time.perf_counter() - started
        await_task(self.port, tasks[-1])
        searchable = time.perf_counter() - started
        if call_once(self.port, "GET", f"{_INDEX}/stats")["numberOfDocuments"] != len(documents):
            raise SystemExit("Meilisearch lacks some documents after its last task")
        return stored, searchable

    def _run(self, method: str, path: str, body: object = None) -> None:
        await_task(self.port, call_once(self.port, method, path, body))
