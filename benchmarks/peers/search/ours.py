"""Linkwise, trained with default settings, and with one API process."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.client import Connection
from benchmarks.corpora import Document
from benchmarks.peers.search.engine import Ask, Kind, fields_of
from benchmarks.peers.workload import load_rate
from benchmarks.service import Service, serving


@dataclass(frozen=True)
class LinkwiseIndex:
    port: int
    fields: Sequence[str]

    def ways(self, kind: Kind) -> list[Ask]:
        extra = {"prefix": {"prefix": "true"}, "facets": {"facets": ",".join(self.fields)}}
        options = extra.get(kind, {})

        def ask(connection: Connection, q: str) -> list[str]:
            reply = connection.call("GET", "/search", q=q, **options)
            return [result["id"] for result in reply["results"]]

        return [ask]


@dataclass
class Linkwise:
    encoder: str | None = None
    warm_up_seconds: float = 1

    @contextmanager
    def holding(self, documents: Sequence[Document]) -> Iterator[LinkwiseIndex]:
        with tempfile.TemporaryDirectory() as scratch:
            with serving(Path(scratch), encoder=self.encoder) as service:
                _load(service, documents)
                service.train()
                if self.encoder:
                    service.settle()
            # The worker would go on to draw the console's map, which no search reads.
            with serving(Path(scratch), "--no-worker", encoder=self.encoder) as service:
                yield LinkwiseIndex(service.port, fields_of(documents))

    def seconds_until_searchable(self, documents: Sequence[Document]) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as service:
            service.settle()
            started = time.perf_counter()
            _load(service, documents)
            stored = time.perf_counter() - started
            while service.call("GET", "/search", q="any")["pending"]:
                time.sleep(0.05)
            return stored, time.perf_counter() - started


def _load(service: Service, documents: Sequence[Document]) -> None:
    load_rate(service.port, documents, lambda to, batch: to.call("POST", "/documents", batch))
