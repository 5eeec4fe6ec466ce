"""OpenSearch: one shard, no replica, a 1 GB heap, and its default fsync on every request."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
import psutil

from benchmarks.client import Call, Connection, call_once, free_port, throughput
from benchmarks.corpora import Document
from benchmarks.peers.workload import Figures, Workload, load_rate, warm_latency
from benchmarks.service import MB, answering

_TEXT = {"type": "text", "analyzer": "english"}
INDEX: dict[str, Any] = {
    "settings": {"number_of_shards": 1, "number_of_replicas": 0},
    "mappings": {"properties": {"title": _TEXT, "text": _TEXT, "links": {"type": "keyword"}}},
}
RETURNED = ["title", "metadata"]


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


def fill(port: int, index: str, documents: Sequence[Document]) -> float:
    """Documents a second, into an index that exists."""

    def send(connection: Connection, batch: Sequence[Document]) -> None:
        lines = (orjson.dumps(part) for d in batch for part in ({"index": {"_id": d["id"]}}, d))
        if connection.call("POST", f"/{index}/_bulk", b"\n".join(lines) + b"\n")["errors"]:
            raise SystemExit("OpenSearch refused some documents")

    return load_rate(port, documents, send)


def load(port: int, index: str, documents: Sequence[Document], definition: object = INDEX) -> float:
    """Documents a second. Afterwards, the index is merged into one segment."""
    call_once(port, "PUT", f"/{index}", definition)
    rate = fill(port, index, documents)
    call_once(port, "POST", f"/{index}/_forcemerge", max_num_segments=1)
    call_once(port, "POST", f"/{index}/_refresh")
    return rate


def measure(prefix: Path, folder: Path, workload: Workload) -> Figures:
    with serving(prefix, folder) as (port, process):
        load(port, "warm-up", workload.documents)
        call_once(port, "DELETE", "/warm-up")
        similar = [_search(more_like({"_id": id})) for id in workload.ids]
        return {
            "load": load(port, "documents", workload.documents),
            "similar": warm_latency(port, similar),
            "search": warm_latency(port, [_match(phrase) for phrase in workload.phrases]),
            "throughput": throughput(port, similar),
            "memory": process.memory_info().rss / MB,
        }


def more_like(like: object, **options: object) -> dict[str, object]:
    options |= {"fields": ["title", "text"], "min_term_freq": 1, "min_doc_freq": 1}
    return {"more_like_this": {"like": [like], **options}}


def _search(query: object) -> Call:
    body = {"query": query, "_source": RETURNED, "track_total_hits": False}
    return lambda connection: connection.call("POST", "/documents/_search", body)


def _match(phrase: str) -> Call:
    return _search({"multi_match": {"query": phrase, "fields": ["title", "text"]}})
