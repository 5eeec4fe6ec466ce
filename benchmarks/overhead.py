"""What `api/hot_route.py` saves: an API process's CPU time a query, with it and without."""

import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import psutil
from fastapi import FastAPI

from benchmarks.client import Call, free_port, latency
from benchmarks.scale.generate import Generated
from benchmarks.service import answering, search, serving, similar
from benchmarks.tables import print_table
from linkwise.api.app import app_from_environment
from linkwise.api.hot_route import Shortcut

ROUNDS = 5


def plain_app() -> FastAPI:
    app = app_from_environment()
    app.user_middleware = [each for each in app.user_middleware if each.cls is not Shortcut]
    return app


def main() -> None:
    documents = next(Generated(1000, 100).batches())
    routes = {
        "`/search`": [search(document["title"]) for document in documents[:500]],
        "`/similar`": [similar(document["id"]) for document in documents[:500]],
    }
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        with serving(folder, "--no-worker") as service:
            service.call("POST", "/documents", documents)
        environment = os.environ | {"LINKWISE_DATA_DIR": str(folder / "linkwise")}
        environment["OMP_NUM_THREADS"] = "1"
        servers = {}
        for factory in ("linkwise.api.app:app_from_environment", "benchmarks.overhead:plain_app"):
            port = free_port()
            command = [sys.executable, "-m", "uvicorn", "--factory", factory, "--port", port]
            server = answering(command, folder / "log", port, "/readyz", env=environment)
            servers[port] = stack.enter_context(server)
        rows = ([route, *_compare(servers, calls)] for route, calls in routes.items())
        print_table("CPU ms a query", ["Route", "Shortcut", "FastAPI alone"], rows)


def _compare(servers: dict[int, psutil.Process], calls: list[Call]) -> list[str]:
    """By turns, so that the machine's other load falls on both."""

    def cost(port: int) -> float:
        before = sum(servers[port].cpu_times()[:2])
        latency(port, calls)
        return 1000 * (sum(servers[port].cpu_times()[:2]) - before) / len(calls)

    rounds = [[*map(cost, servers)] for _ in range(ROUNDS)]
    return [f"{median(costs):.2f}" for costs in zip(*rounds, strict=True)]


if __name__ == "__main__":
    main()
