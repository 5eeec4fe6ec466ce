"""The Chroma server, given the vectors that Linkwise computed, so that it embeds nothing."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.client import Call, Connection, call_once, free_port, throughput
from benchmarks.corpora import Document
from benchmarks.peers.workload import Figures, Workload, load_rate, warm_latency
from benchmarks.service import MB, answering

_COLLECTIONS = "/api/v2/tenants/default_tenant/databases/default_database/collections"


def measure(
    program: Path, folder: Path, workload: Workload, vectors: Mapping[str, list[float]]
) -> Figures:
    port = free_port()
    command = [program, "run", "--host", "127.0.0.1", "--port", port, "--path", folder / "chroma"]
    environment = os.environ | {"ANONYMIZED_TELEMETRY": "False"}
    log = folder / "chroma.log"
    with answering(command, log, port, "/api/v2/heartbeat", env=environment) as process:
        created = call_once(
            port, "POST", _COLLECTIONS, {"name": "documents", "metadata": {"hnsw:space": "cosine"}}
        )
        path = f"{_COLLECTIONS}/{created['id']}"

        def add(connection: Connection, batch: Sequence[Document]) -> None:
            columns = {
                "ids": [document["id"] for document in batch],
                "embeddings": [vectors[document["id"]] for document in batch],
                "documents": [document.get("text", "") for document in batch],
                "metadatas": [{"title": document.get("title", "")} for document in batch],
            }
            connection.call("POST", f"{path}/add", columns)

        def like(id: str) -> Call:
            def call(connection: Connection) -> None:
                stored = connection.call(
                    "POST", f"{path}/get", {"ids": [id], "include": ["embeddings"]}
                )
                query = {"query_embeddings": stored["embeddings"], "n_results": 11}
                connection.call(
                    "POST", f"{path}/query", {**query, "include": ["metadatas", "distances"]}
                )

            return call

        similar = [like(id) for id in workload.ids]
        return {
            "load": load_rate(port, workload.documents, add),
            "named": warm_latency(port, similar),
            "throughput-named": throughput(port, similar),
            "memory": process.memory_info().rss / MB,
        }
