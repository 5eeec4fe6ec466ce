"""nDCG@10 on judged, misspelt and half-typed queries."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.client import Connection
from benchmarks.corpora import read_corpus
from benchmarks.peers.search.engine import Engine, Kind

TOP = 10
_ASKED_AS: dict[str, Kind] = {"judged": "plain", "typo": "typo", "prefix": "prefix"}


def measure(engine: Engine, data: Path, corpus: str) -> dict[str, float]:
    """By kind of query. No engine is given metadata, which holds the corpus's own classes."""
    documents = [
        {key: d[key] for key in ("id", "title", "text", "links") if key in d}
        for d in read_corpus(data, corpus)
    ]
    queries = _read_queries(data / "queries" / f"{corpus}.jsonl")
    with engine.holding(documents) as index, closing(Connection(index.port)) as connection:
        return {
            kind: max(
                fmean(ndcg(ask(connection, query["q"]), query["relevant"]) for query in some)
                for ask in index.ways(_ASKED_AS[kind])
            )
            for kind, some in queries.items()
        }


def ndcg(ranking: Sequence[str], relevant: Sequence[str]) -> float:
    discounts = [1 / math.log2(rank + 2) for rank in range(TOP)]
    gain = sum(d for d, id in zip(discounts, ranking, strict=False) if id in relevant)
    return gain / sum(discounts[: len(relevant)])


def _read_queries(path: Path) -> dict[str, list[dict[str, Any]]]:
    if not path.is_file():
        raise SystemExit(f"{path} is missing. docs/benchmarks.md says what it holds.")
    by_kind = defaultdict(list)
    for query in map(json.loads, path.read_text("utf-8-sig").splitlines()):
        by_kind[query["kind"]].append(query)
    return by_kind
