"""Meilisearch, with its default ranking rules and no analytics. It always allows typos and a
prefix, so those kinds of query are asked alike."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
import psutil

from benchmarks.client import Connection, call_once, free_port
from benchmarks.corpora import Document
from benchmarks.peers.engine import Ask, Load, time_load
from benchmarks.peers.workload import FACETS, FILTERED, Kind, Query, plainly
from benchmarks.processes import memory_bytes
from benchmarks.service import answering

_INDEX = "/indexes/documents"
_FACETS = [f"metadata.{field}" for field in FACETS]


@dataclass(frozen=True)
class Meilisearch:
    port: int
    process: psutil.Process
    load: Load
    warm_up_share: float = 0.125

    def ways(self, kind: Kind) -> list[Ask]:
        body: dict[str, Any] = {"limit": 10, "attributesToRetrieve": ["id", "title", "metadata"]}
        if kind == "facets":
            body["facets"] = _FACETS

        def ask(connection: Connection, query: Query) -> list[str]:
            more = {"filter": f"metadata.{FILTERED} = {query.shelf}"} if kind == "filtered" else {}
            reply = connection.call("POST", f"{_INDEX}/search", {"q": query.text, **body, **more})
            return [hit["id"] for hit in reply["hits"]]

        return [] if kind in ("similar", "suggest") else [ask]

    def index_bytes(self) -> int:
        return int(call_once(self.port, "GET", "/stats")["databaseSize"])

    def resident_bytes(self) -> int:
        return memory_bytes([self.process])


@contextmanager
def holding(prefix: Path, documents: Sequence[Document]) -> Iterator[Meilisearch]:
    """`prefix` is a conda environment that holds conda-forge's `meilisearch`."""
    port = free_port()
    program = prefix.resolve() / "bin" / "meilisearch"
    command = [program, "--no-analytics", "--http-addr", f"127.0.0.1:{port}", "--log-level", "WARN"]
    with (
        TemporaryDirectory() as folder,
        answering(command, Path(folder, "log"), port, "/health", cwd=folder) as process,
    ):
        yield Meilisearch(port, process, _load(port, documents))


def _load(port: int, documents: Sequence[Document]) -> Load:
    # Its keys allow few characters, so ids cannot serve.
    rows = [orjson.dumps({"number": n, **plainly(d)}) for n, d in enumerate(documents)]
    call_once(port, "POST", "/indexes", {"uid": "documents", "primaryKey": "number"})
    settings = {"searchableAttributes": ["title", "text"], "filterableAttributes": _FACETS}
    tasks = [call_once(port, "PATCH", f"{_INDEX}/settings", settings)]
    _await_task(port, tasks[-1])
    load = time_load(
        port,
        rows,
        lambda connection, body: tasks.append(connection.call("POST", f"{_INDEX}/documents", body)),
        lambda: _await_task(port, tasks[-1]),
    )
    if call_once(port, "GET", f"{_INDEX}/stats")["numberOfDocuments"] != len(documents):
        raise SystemExit("Meilisearch lacks some documents after its last task")
    return load


def _await_task(port: int, queued: dict[str, Any]) -> None:
    """An index's tasks run in order, so the earlier ones have ended too."""
    while not (task := call_once(port, "GET", f"/tasks/{queued['taskUid']}"))["finishedAt"]:
        time.sleep(0.05)
    if task["error"]:
        raise SystemExit(f"A Meilisearch task failed: {task['error']['message']}")
