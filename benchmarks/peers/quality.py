"""nDCG@10 on judged, misspelt and half-typed queries."""

from collections.abc import Sequence
from contextlib import closing

from benchmarks.client import Connection
from benchmarks.peers.engine import Engine
from benchmarks.peers.workload import Kind, Query
from benchmarks.search import workloads
from linkwise.client.evaluation import Judgement

_ASKED_AS: dict[str, Kind] = {"judged": "plain", "typo": "typo", "prefix": "prefix"}


def ndcg(engine: Engine, kind: str, queries: Sequence[Judgement]) -> float:
    """That of the engine's best way to ask them."""
    with closing(Connection(engine.port)) as connection:
        return max(
            workloads.ndcg(queries, (ask(connection, Query(query.q)) for query in queries))
            for ask in engine.ways(_ASKED_AS[kind])
        )
