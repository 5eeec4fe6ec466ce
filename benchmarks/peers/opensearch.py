"""OpenSearch: one shard, no replica, a 1 GB heap, and its default fsync on every request.

It is asked for titles and metadata only: no snippets, and no total.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import orjson
import psutil

from benchmarks.client import Connection, call_once, free_port
from benchmarks.corpora import Document
from benchmarks.peers.engine import Ask, Load, time_load
from benchmarks.peers.workload import FACET_VALUES, FACETS, FILTERED, Kind, Query, plainly
from benchmarks.processes import memory_bytes
from benchmarks.service import answering

Json = dict[str, Any]

_MATCHING: dict[Kind, Json] = {"typo": {"fuzziness": "AUTO"}, "prefix": {"type": "bool_prefix"}}
_AGGREGATIONS = {
    field: {"terms": {"field": f"metadata.{field}", "size": FACET_VALUES}} for field in FACETS
}


@dataclass(frozen=True)
class OpenSearch:
    port: int
    process: psutil.Process
    load: Load
    warm_up_share: float = 1

    def ways(self, kind: Kind) -> list[Ask]:
        """All but the first need an index that was loaded `unstemmed_too`."""
        if kind in ("similar", "suggest"):
            return [lambda to, query: _search(to, {"query": more_like({"_id": query.text})})]
        types: list[Json] = [{}] if kind == "prefix" else [{}, {"type": "most_fields"}]
        return [
            partial(_match, kind, {"fields": [f"title{form}^{boost}", f"text{form}"], **type})
            for form, boost, type in product(("", ".plain"), (1, 2, 5, 10), types)
        ]

    def index_bytes(self) -> int:
        call_once(self.port, "POST", "/documents/_flush")  # it drops the segments that were merged
        stats = call_once(self.port, "GET", "/documents/_stats/store")
        return int(stats["_all"]["primaries"]["store"]["size_in_bytes"])

    def resident_bytes(self) -> int:
        return memory_bytes([self.process])


@contextmanager
def serving(
    prefix: Path, folder: Path, port: int | None = None
) -> Iterator[tuple[int, psutil.Process]]:
    """`prefix` is a conda environment that holds conda-forge's `opensearch`. A second start in
    one folder finds the data of the first."""
    home, port = folder / "opensearch", port or free_port()
    if not home.exists():
        shutil.copytree(prefix / "libexec" / "opensearch", home)
        # Java too, since the user below cannot reach a prefix in a private folder such as /root.
        shutil.copytree(prefix / "lib", folder / "lib", symlinks=True)
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    if user:
        folder.chmod(0o755)
        for path in (home, *home.rglob("*")):
            shutil.chown(path, user)
    settings = {
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_port(),
        "discovery.type": "single-node",
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    command = [home / "bin" / "opensearch", *(f"-E{k}={v}" for k, v in settings.items())]
    environment = os.environ | {"OPENSEARCH_JAVA_HOME": str(folder / "lib" / "jvm")}
    log = folder / "opensearch.log"
    with answering(
        command, log, port, "/_cluster/health", env=environment, user=user, cwd=home
    ) as process:
        yield port, process


def load(
    port: int, index: str, documents: Sequence[Document], *, unstemmed_too: bool = False
) -> Load:
    """Make the index and fill it. Once the clock has stopped, it is merged into one segment."""
    text: Json = {"type": "text", "analyzer": "english"}
    if unstemmed_too:
        text["fields"] = {"plain": {"type": "text"}}
    metadata = {"properties": {field: {"type": "keyword"} for field in FACETS}}
    properties = {"title": text, "text": text, "links": {"type": "keyword"}, "metadata": metadata}
    settings = {"number_of_shards": 1, "number_of_replicas": 0}
    mappings = {"dynamic": False, "properties": properties}
    call_once(port, "PUT", f"/{index}", {"settings": settings, "mappings": mappings})

    def send(connection: Connection, body: bytes) -> None:
        if connection.call("POST", f"/{index}/_bulk", body, filter_path="errors")["errors"]:
            raise SystemExit("OpenSearch refused some documents")

    def refresh() -> None:
        call_once(port, "POST", f"/{index}/_refresh")

    rows = [
        orjson.dumps({"index": {"_id": document["id"]}}) + b"\n" + orjson.dumps(plainly(document))
        for document in documents
    ]
    seconds = time_load(port, rows, send, refresh)
    call_once(port, "POST", f"/{index}/_forcemerge", max_num_segments=1)
    refresh()
    return seconds


@contextmanager
def holding(
    port: int, process: psutil.Process, documents: Sequence[Document], *, unstemmed_too: bool
) -> Iterator[OpenSearch]:
    yield OpenSearch(port, process, load(port, "documents", documents, unstemmed_too=unstemmed_too))
    call_once(port, "DELETE", "/documents")


def warm_up_loading(port: int, documents: Sequence[Document]) -> None:
    """Have its JIT compiler go over the code that indexes."""
    load(port, "warm-up", documents[:20_000])
    call_once(port, "DELETE", "/warm-up")


def more_like(like: object, **options: object) -> dict[str, object]:
    options |= {"fields": ["title", "text"], "min_term_freq": 1, "min_doc_freq": 1}
    return {"more_like_this": {"like": [like], **options}}


def _match(kind: Kind, options: Json, connection: Connection, query: Query) -> list[str]:
    words: Json = {"multi_match": {"query": query.text, **options, **_MATCHING.get(kind, {})}}
    if kind == "filtered":
        words = {"bool": {"must": words, "filter": {"term": {f"metadata.{FILTERED}": query.shelf}}}}
    counting = {"aggs": _AGGREGATIONS} if kind == "facets" else {}
    return _search(connection, {"query": words, **counting})


def _search(connection: Connection, body: Json) -> list[str]:
    body |= {"_source": ["title", "metadata"], "track_total_hits": False}
    reply = connection.call("POST", "/documents/_search", body)
    return [hit["_id"] for hit in reply["hits"]["hits"]]
