"""What each option that steers a search adds to a plain one's time, by turns in one run."""

import argparse
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from benchmarks.client import Connection
from benchmarks.corpora import Document, open_corpus
from benchmarks.peers import turns
from benchmarks.peers.ours import ids_of
from benchmarks.peers.workload import FILTERED, Queries, Query, queries_of, shelved
from benchmarks.service import serving
from benchmarks.tables import print_table
from linkwise.client import Client
from linkwise.text.search_query import words_of

OPTIONS: dict[str, dict[str, Any]] = {
    "Plain": {},
    "`match=all`": {"match": "all"},
    "A boost by filter": {"boosts": orjson.dumps([{"filter": {FILTERED: "shelf-1"}, "factor": 2}])},
    "A boost by date": {"boosts": orjson.dumps([{"field": "updated", "half_life_days": 90}])},
    "`distinct`": {"distinct": "page"},
    "`fields`": {"fields": "page"},
    "`explain`": {"explain": "true"},
    "A searchable field, and a pin for each query": {"collection": "steered", "log": "false"},
    "The same, with the log on": {"collection": "steered"},
    "`collections`, over its two halves": {"collections": "one,two"},
}
_VERSIONS = 5


def _with_fields(number: int, document: Document) -> Document:
    """Five neighbours stand for the versions of a page."""
    chance = zlib.crc32(document["id"].encode())
    updated = date.today() - timedelta(chance % 1000)
    fields = {"page": number // _VERSIONS, "updated": updated.isoformat(), "sku": f"sku{chance}"}
    document = shelved(document)
    return document | {"metadata": document["metadata"] | fields}


def _load(url: str, documents: Sequence[Document], queries: Queries) -> None:
    pinned = {words: query.text for query in queries.timed if (words := words_of(query.text))}
    pins = [{"q": q, "ids": [documents[0]["id"]]} for q in pinned.values()]
    half = len(documents) // 2
    parts = {"default": documents, "steered": documents}
    for name, own in (parts | {"one": documents[:half], "two": documents[half:]}).items():
        with Client(url, collection=name) as client:
            if name == "steered":
                client.patch_search_settings({"searchable": ["sku"], "pins": pins, "log_days": 1})
            client.upsert(own)
            while client.search("any", log=False)["pending"]:
                time.sleep(0.25)


def _player(port: int, options: dict[str, Any], texts: Sequence[str], lead: int) -> turns.Player:
    """It runs some queries ahead, or it would find its words in the processor's cache."""
    later = dict(zip(texts, [*texts[lead:], *texts[:lead]], strict=True))

    def ask(connection: Connection, query: Query) -> list[str]:
        text = later.get(query.text, query.text)
        return ids_of(connection.call("GET", "/search", q=text, **options))

    return turns.Player(port, ask, 0.1)


def rows_of(port: int, queries: Queries) -> Iterator[list[str]]:
    texts = list(dict.fromkeys(query.text for query in queries.timed))
    players = {
        name: _player(port, own, texts, number * len(texts) // len(OPTIONS))
        for number, (name, own) in enumerate(OPTIONS.items())
    }
    with closing(Connection(port)) as connection:
        # Or whichever went first would gather each word's holders for the others.
        for player in players.values():
            for query in queries.timed:
                player.ask(connection, query)
    found = turns.latencies(players, queries)
    for name, latency in found.items():
        yield [name, str(latency), f"{latency.median / found['Plain'].median:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.options", description=__doc__)
    parser.add_argument("corpus", help="as for benchmarks.peers")
    with open_corpus(parser.parse_args().corpus) as corpus, TemporaryDirectory() as scratch:
        documents = [*map(_with_fields, range(len(corpus.documents)), corpus.documents)]
        queries = queries_of(documents, "plain", 500)
        with serving(Path(scratch)) as service:
            _load(service.url, documents, queries)
        with serving(Path(scratch), "--no-worker") as service:
            header = ["", "Median / 99th percentile, ms", "Beside a plain search"]
            print_table(f"`{corpus.name}`", header, rows_of(service.port, queries))


if __name__ == "__main__":
    main()
