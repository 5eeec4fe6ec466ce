"""nDCG@10 on judged, misspelt and half-typed queries."""

from contextlib import closing
from pathlib import Path
from statistics import fmean

from benchmarks.client import Connection
from benchmarks.corpora import read_corpus
from benchmarks.peers.search.engine import Engine, Kind
from benchmarks.search.workloads import given_queries

_ASKED_AS: dict[str, Kind] = {"judged": "plain", "typo": "typo", "prefix": "prefix"}


def measure(engine: Engine, data: Path, corpus: str) -> dict[str, float]:
    """By kind of query. No engine is given metadata, which holds the corpus's own classes."""
    documents = [
        {key: d[key] for key in ("id", "title", "text", "links") if key in d}
        for d in read_corpus(data, corpus)
    ]
    if not (queries := given_queries(data, corpus)):
        raise SystemExit(
            f"queries/{corpus}.jsonl is missing. docs/benchmarks.md says what it holds."
        )
    with engine.holding(documents) as index, closing(Connection(index.port)) as connection:
        return {
            kind: max(
                fmean(query.ndcg(ask(connection, query.text)) for query in some)
                for ask in index.ways(_ASKED_AS[kind])
            )
            for kind, some in queries.items()
        }
