"""What a scoped key adds to a query: one API process's CPU time, and the median latency.

A plain key is compared with LINKWISE_READ_KEY, and a filtered one with the same filter as a
parameter. Set LINKWISE_DATABASE_URL to an empty PostgreSQL database to measure that.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import fmean, median

import psutil

from benchmarks.client import Call, Connection, await_server, free_port
from benchmarks.corpora import read_corpus
from benchmarks.service import running, search, serving, similar, suggest
from benchmarks.tables import print_table
from linkwise.client import Client

ROUNDS = 15
QUERIES = 200
OWNER, READER = "owner", "reader"
RULE = {"open": True}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--corpus", default="cora-2708")
    arguments = parser.parse_args()
    documents = read_corpus(arguments.data, arguments.corpus)
    for number, document in enumerate(documents):
        document["metadata"] = {"open": number % 2 == 0}
    asked = documents[::2][:QUERIES]
    routes = {
        "`/search`": lambda **o: [search(" ".join(d["title"].split()[:4]), **o) for d in asked],
        "`/similar`": lambda **o: [similar(d["id"], **o) for d in asked],
        "`/suggest-links`": lambda **o: [suggest(d["id"], **o) for d in asked],
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder, port = Path(scratch), free_port()
        with serving(folder) as service:
            service.call("POST", "/documents", documents)
            service.train({"models": {"geld": {}}})
        settings = {"DATA_DIR": str(folder / "linkwise"), "API_KEY": OWNER, "READ_KEY": READER}
        environment = os.environ | {f"LINKWISE_{name}": value for name, value in settings.items()}
        factory = "linkwise.api.app:app_from_environment"
        command = [sys.executable, "-m", "uvicorn", "--factory", factory, "--port", port]
        with running(command, folder / "log", env=environment | {"OMP_NUM_THREADS": "1"}) as server:
            await_server(port, "/readyz")
            with Client(f"http://127.0.0.1:{port}", key=OWNER) as owner:
                plain = owner.create_key("plain", collections=["default"])["key"]
                filtered = owner.create_key("filtered", filter=RULE)["key"]
            rows = []
            for route, calls in routes.items():
                ways = [(READER, calls()), (plain, calls())]
                ways += [(READER, calls(filter=json.dumps(RULE))), (filtered, calls())]
                rows.append([route, *_compare(server, port, ways)])
    headers = ["Route", "Read key", "Scoped key", "Read key and `filter`", "Filtered key"]
    print_table("CPU ms a query / median latency in ms", headers, rows)


def _compare(server: psutil.Process, port: int, ways: list[tuple[str, list[Call]]]) -> list[str]:
    """By turns, so that the machine's other load falls on all."""
    costs: list[list[float]] = [[] for _ in ways]
    waits: list[list[float]] = [[] for _ in ways]
    for _ in range(ROUNDS):
        for (key, calls), cost, wait in zip(ways, costs, waits, strict=True):
            before = sum(server.cpu_times()[:2])
            with closing(Connection(port, key)) as connection:
                for call in calls:
                    started = time.perf_counter()
                    call(connection)
                    wait.append(1000 * (time.perf_counter() - started))
            cost.append(1000 * (sum(server.cpu_times()[:2]) - before) / len(calls))
    return [
        f"{fmean(cost[1:]):.2f} / {median(wait):.2f}"
        for cost, wait in zip(costs, waits, strict=True)
    ]


if __name__ == "__main__":
    main()
