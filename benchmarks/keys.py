"""What a scoped key adds to a query's CPU time, in process and so without HTTP's share.

A plain key is compared with LINKWISE_API_KEY, and a filtered one with the same filter as a
parameter. Set LINKWISE_DATABASE_URL to an empty PostgreSQL database to measure that.
"""

import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

from fastapi.testclient import TestClient
from starlette.types import ASGIApp, Message

from benchmarks.corpora import read_corpus
from benchmarks.tables import print_table
from linkwise.api.app import create_app
from linkwise.settings import Settings

WARM_UP, QUERIES = 20, 300
OWNER = "owner"
RULE = {"open": True}

Query = tuple[str, dict[str, str]]


def main() -> None:
    documents = read_corpus(sys.argv[1], "cora-2708")
    for number, document in enumerate(documents):
        document["metadata"] = {"open": number % 2 == 0}
    asked = documents[::2][: WARM_UP + QUERIES]
    routes: dict[str, list[Query]] = {
        "`/search`": [("/search", {"q": " ".join(d["title"].split()[:4])}) for d in asked],
        "`/similar`": [(f"/similar/{d['id']}", {}) for d in asked],
    }
    with tempfile.TemporaryDirectory() as folder:
        app = create_app(Settings(data_dir=Path(folder), api_key=OWNER))
        app.state.backend.database.migrate()
        with TestClient(app, headers={"Authorization": f"Bearer {OWNER}"}) as owner:
            owner.post("/documents", json=documents).raise_for_status()
            plain, filtered = (
                owner.post("/keys", json={"name": "a", "role": "read", "filter": rule}).json()[
                    "key"
                ]
                for rule in (None, RULE)
            )
        ways = [(OWNER, {}), (plain, {}), (OWNER, {"filter": json.dumps(RULE)}), (filtered, {})]
        rows = ([name, *asyncio.run(_compare(app, ways, some))] for name, some in routes.items())
        headers = ["Route", "API key", "Scoped key", "API key and `filter`", "Filtered key"]
        print_table("CPU ms a query", headers, rows)


async def _compare(
    app: ASGIApp, ways: list[tuple[str, dict[str, str]]], queries: list[Query]
) -> list[str]:
    """By turns, each first as often, so that caches and other load fall on all alike."""
    totals = [0.0] * len(ways)
    for number, (path, query) in enumerate(queries):
        for turn in range(number, number + len(ways)):
            key, more = ways[turn % len(ways)]
            started = time.process_time()
            await _get(app, path, query | more, key)
            totals[turn % len(ways)] += (time.process_time() - started) * (number >= WARM_UP)
    return [f"{1000 * total / QUERIES:.2f}" for total in totals]


async def _get(app: ASGIApp, path: str, query: dict[str, str], key: str) -> None:
    async def receive() -> Message:
        return {"type": "http.request"}

    async def send(message: Message) -> None:
        if message.get("status", 200) != 200:
            raise SystemExit(f"{path} answered {message['status']}")

    headers = [(b"authorization", f"Bearer {key}".encode())]
    request = {"method": "GET", "path": path, "query_string": urlencode(query).encode()}
    await app({"type": "http", "headers": headers, **request}, receive, send)


if __name__ == "__main__":
    main()
