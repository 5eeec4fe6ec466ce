"""The same work for every system."""

import random
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Self

from benchmarks.client import Call, Connection, Latency, latency
from benchmarks.corpora import Document

BATCH = 500
QUERIES = 1000
WARM_UPS = 3  # passes over other queries first, which a JIT compiler needs

Figures = dict[str, object]


@dataclass(frozen=True)
class Workload:
    documents: Sequence[Document]
    ids: Sequence[str]
    """The first half warms a server up; the second is timed."""
    phrases: Sequence[str]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        asked = random.Random(0).choices(documents, k=2 * QUERIES)
        phrases = [" ".join((d.get("title") or d["text"]).split()[:4]) for d in asked]
        return cls(documents, [document["id"] for document in asked], phrases)


def load_rate(
    port: int,
    documents: Sequence[Document],
    send: Callable[[Connection, Sequence[Document]], object],
) -> float:
    """Documents a second."""
    started = time.perf_counter()
    with closing(Connection(port)) as connection:
        for first in range(0, len(documents), BATCH):
            send(connection, documents[first : first + BATCH])
    return len(documents) / (time.perf_counter() - started)


def warm_latency(port: int, calls: Sequence[Call]) -> Latency:
    latency(port, [*calls[:QUERIES]] * WARM_UPS)
    return latency(port, calls[QUERIES:])
