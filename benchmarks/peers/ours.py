"""Linkwise, with two API processes and its worker."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from benchmarks.client import Call, latency, throughput
from benchmarks.peers.workload import QUERIES, Figures, Workload, load_rate, warm_latency
from benchmarks.service import Service, search, serving, similar, suggest
from linkwise.settings import Settings

MODEL = "geld"


def measure(folder: Path, workload: Workload) -> tuple[Figures, dict[str, list[float]]]:
    """Also returns each document's vector."""
    routes = {
        "named": [similar(id, model=MODEL) for id in workload.ids],
        "similar": [similar(id) for id in workload.ids],
        "search": [search(phrase) for phrase in workload.phrases],
        "suggest": [suggest(id) for id in workload.ids],
    }
    with serving(folder, "--workers", "2") as service:
        port = service.port
        figures: Figures = {
            "load": load_rate(
                port, workload.documents, lambda to, batch: to.call("POST", "/documents", batch)
            )
        }
        figures["training"] = service.train()
        service.settle()
        figures |= {name: warm_latency(port, calls) for name, calls in routes.items()}
        figures["throughput"] = throughput(port, routes["similar"])
        figures["throughput-named"] = throughput(port, routes["named"])
        figures["memory"] = service.api_memory()[0]
        with urlopen(f"http://127.0.0.1:{port}/export?vectors={MODEL}") as lines:
            vectors = {row["id"]: row["vector"] for row in map(json.loads, lines)}

        job = service.call("POST", "/train", {})
        for name, calls in routes.items():
            figures[f"{name}-retraining"] = latency(port, _while_running(service, job, calls))
        service.call("DELETE", f"/jobs/{job['id']}")

    with serving(folder, "--workers", "2", "--no-worker") as service:  # so that nothing is folded
        edited = workload.documents[: Settings().backlog_documents]
        service.call(
            "POST", "/documents", [{**d, "text": d.get("text", "") + " edited"} for d in edited]
        )
        for name, calls in routes.items():
            figures[f"{name}-delta"] = warm_latency(service.port, calls)
    blank = [1.0] * len(next(filter(None, vectors.values())))  # Chroma needs one for everything
    return figures, {id: vector or blank for id, vector in vectors.items()}


def _while_running(service: Service, job: dict[str, Any], calls: Sequence[Call]) -> Iterator[Call]:
    yield from calls[QUERIES:]
    if not service.is_running(job):
        raise SystemExit("The retraining ended before the queries beside it did")
