"""Linkwise, with default settings, reached over HTTP alone."""

import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import orjson

from benchmarks.client import Connection
from benchmarks.corpora import Document
from benchmarks.peers.engine import Ask, Load, time_load
from benchmarks.peers.workload import FACET_VALUES, FACETS, FILTERED, Kind, Query
from benchmarks.processes import memory_bytes
from benchmarks.service import Service, serving
from linkwise.batching import batches
from linkwise.settings import Settings

_OPTIONS: dict[Kind, dict[str, Any]] = {
    "prefix": {"prefix": "true"},
    "facets": {"facets": ",".join(FACETS), "facet_limit": FACET_VALUES},
}


@dataclass(frozen=True)
class Linkwise:
    """Its API processes alone. The worker would go on to draw the map, which no query reads."""

    service: Service
    folder: Path
    load: Load | None = None
    warm_up_share: float = 0.125

    @property
    def port(self) -> int:
        return self.service.port

    def ways(self, kind: Kind) -> list[Ask]:
        return [partial(_get, kind)]

    def index_bytes(self) -> int:
        """The artefacts that it has mapped, and so none that were replaced."""
        artefacts = (self.folder / "linkwise/artefacts").resolve()
        mapped = (Path(part.path) for api in self.service.apis() for part in api.memory_maps())
        used = {
            artefacts / path.relative_to(artefacts).parts[0]
            for path in mapped
            if path.is_relative_to(artefacts)
        }
        return sum(
            path.stat().st_size for each in used for path in each.rglob("*") if path.is_file()
        )

    def database_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.folder.glob("linkwise/linkwise.db*"))

    def resident_bytes(self) -> int:
        return memory_bytes(self.service.apis())


@contextmanager
def holding(
    documents: Sequence[Document], *options: str, database_url: str | None = None
) -> Iterator[Linkwise]:
    """Loaded and indexed, but not trained. `options` are those of `linkwise serve`."""
    rows = [orjson.dumps(document) for document in documents]
    with TemporaryDirectory() as scratch:
        serve = partial(serving, Path(scratch), *options, database_url=database_url)
        with serve() as service:
            service.await_worker()
            service.settle()  # at rest, as the peers are
            load = time_load(
                service.port,
                rows,
                lambda connection, body: connection.call("POST", "/documents", body),
                service.await_searchable,
            )
            time.sleep(Settings().quiet_seconds)  # only then does the worker index the last writes
            service.settle(ignoring="digest")
        with serve("--no-worker") as service:
            yield Linkwise(service, Path(scratch), load)


@contextmanager
def trained(untrained: Linkwise, *options: str) -> Iterator[Linkwise]:
    """A copy, trained with default settings, so that the two can take turns."""
    with _copied(untrained) as folder:
        with serving(folder, *options) as service:
            service.train()
            service.settle(ignoring="digest")
        with serving(folder, *options, "--no-worker") as service:
            yield Linkwise(service, folder)


@contextmanager
def edited(original: Linkwise, documents: Sequence[Document], *options: str) -> Iterator[Linkwise]:
    """A copy in which these documents have just changed, and which no worker has indexed since."""
    with _copied(original) as folder, serving(folder, *options, "--no-worker") as service:
        changed = (d | {"text": d.get("text", "") + " edited"} for d in documents)
        for some in batches(changed, lambda document: len(document["text"])):
            service.call("POST", "/documents", some)
        yield Linkwise(service, folder)


def ids_of(reply: Any) -> list[str]:
    return [result["id"] for result in reply["results"]]


@contextmanager
def _copied(engine: Linkwise) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        shutil.copytree(engine.folder / "linkwise", Path(scratch, "linkwise"))
        yield Path(scratch)


def _get(kind: Kind, connection: Connection, query: Query) -> list[str]:
    if kind == "similar":
        return ids_of(connection.call("GET", f"/similar/{quote(query.text, safe='')}"))
    if kind == "suggest":
        return ids_of(connection.call("GET", "/suggest-links", id=query.text))
    options = _OPTIONS.get(kind, {})
    if kind == "filtered":
        options = {"filter": orjson.dumps({FILTERED: query.shelf})}
    return ids_of(connection.call("GET", "/search", q=query.text, **options))
