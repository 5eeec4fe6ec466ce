"""The latency of each kind of query."""

import random
import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from itertools import cycle

from benchmarks.client import Connection, Latency, latency
from benchmarks.corpora import Document
from benchmarks.peers.search.engine import Ask, Engine, Kind
from benchmarks.peers.workload import QUERIES, Workload

KINDS: dict[Kind, str] = {
    "plain": "Plain",
    "typo": "With a typo",
    "prefix": "With a prefix",
    "facets": "With two facets and highlights",
}
_SHORTEST_MISSPELT = 5  # Meilisearch allows no typo in a shorter word
_LEAST_ANSWERED = 0.8


def measure(engine: Engine, corpus: Sequence[Document], timed: int) -> dict[Kind, Latency]:
    documents = list(map(_with_two_fields, corpus))
    phrases = Workload.of(documents).phrases
    warming, asked = _queries(phrases[:QUERIES]), _queries(phrases[QUERIES:])
    with engine.holding(documents) as index:
        ways = {kind: index.ways(kind)[0] for kind in KINDS}
        for kind, ask in ways.items():
            _warm_up(index.port, ask, warming[kind], engine.warm_up_seconds)
        return {kind: _time(index.port, ask, asked[kind][:timed]) for kind, ask in ways.items()}


def _with_two_fields(document: Document) -> Document:
    """A corpus that has fewer gets the first letter of its titles as another."""
    metadata = document.get("metadata", {})
    if "year" not in metadata:
        metadata = metadata | {"initial": (document.get("title") or document["text"])[0].upper()}
    return document | {"metadata": metadata}


def _queries(phrases: Sequence[str]) -> dict[Kind, Sequence[str]]:
    chance = random.Random(0)
    return {
        "plain": phrases,
        "typo": [typed for phrase in phrases if (typed := _misspelt(phrase, chance))],
        "prefix": list(map(_unfinished, phrases)),
        "facets": phrases,
    }


def _misspelt(phrase: str, chance: random.Random) -> str | None:
    """Two letters swapped within one word."""
    words = phrase.split()
    long = [n for n, word in enumerate(words) if len(word) >= _SHORTEST_MISSPELT and word.isalpha()]
    if not long:
        return None
    word = words[number := chance.choice(long)]
    at = chance.randrange(1, len(word) - 1)
    words[number] = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return None if words[number] == word else " ".join(words)


def _unfinished(phrase: str) -> str:
    *finished, last = phrase.split()
    return " ".join([*finished, last[: max(3, len(last) // 2)]])


def _warm_up(port: int, ask: Ask, queries: Sequence[str], seconds: float) -> None:
    with closing(Connection(port)) as connection:
        ask(connection, queries[0])  # it may have to load the index
        deadline = time.monotonic() + seconds
        for q in cycle(queries):
            ask(connection, q)
            if time.monotonic() > deadline:
                return


def _time(port: int, ask: Ask, queries: Sequence[str]) -> Latency:
    answered = []

    def call(q: str, connection: Connection) -> None:
        answered.append(bool(ask(connection, q)))

    measured = latency(port, [partial(call, q) for q in queries])
    if sum(answered) < _LEAST_ANSWERED * len(queries):
        print(f"Only {sum(answered)} of {len(queries)} queries like {queries[0]!r} had results.")
    return measured
