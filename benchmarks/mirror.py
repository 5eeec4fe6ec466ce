"""`linkwise mirror` on a real OpenSearch: ranking, agreement, and how soon a write shows."""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import fmean, median

from opensearchpy import OpenSearch

from benchmarks.corpora import Document, read_corpus
from benchmarks.peers import opensearch
from benchmarks.search.workloads import given_queries, ndcg
from benchmarks.service import Service, running, serving
from benchmarks.tables import print_table
from linkwise.client import Client
from linkwise.client.evaluation import Judgement
from linkwise.mirror import Layout, Mirror, MirrorQueries, connect_opensearch

SHARDS = 3
SAMPLE = 300
WRITES = 15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--opensearch", type=Path, required=True, help="Its conda environment")
    parser.add_argument("--corpora", nargs="+", default=["cacm", "cranfield"])
    arguments = parser.parse_args()
    rows = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        opensearch.serving(arguments.opensearch, Path(scratch)) as (port, _),
        closing(connect_opensearch(url := f"http://127.0.0.1:{port}")) as cluster,
    ):
        for corpus in arguments.corpora:
            (folder := Path(scratch, corpus)).mkdir()
            documents = read_corpus(arguments.data, corpus)
            queries = given_queries(arguments.data, corpus)["judged"]
            with serving(folder) as service, _client(service) as client:
                client.upsert(documents)
                service.train()
                service.settle()
                started = time.perf_counter()
                Mirror(client, cluster, corpus, Layout(shards=SHARDS)).sync()
                rate = len(documents) / (time.perf_counter() - started)
                command = [sys.executable, "-m", "linkwise", "mirror", url, "--index", corpus]
                command += ["--shards", SHARDS, "--url", f"127.0.0.1:{service.port}", "--follow"]
                quality = _quality(client, cluster, corpus, queries)
                agreement = _agreement(client, cluster, corpus, documents)
                with running(command, folder / "mirror.log"):
                    lag = _lag(client, cluster, corpus, documents)
            rows.append([f"`{corpus}`", *quality, agreement, f"{rate:.0f}", lag])
    ranking = ["`match`", "Best `multi_match`", "Hybrid", "Linkwise's `/search`"]
    others = ["Neighbours in common", "Filling, documents a second", "Lag, s: median / longest"]
    print_table("nDCG@10, and the rest", ["Corpus", *ranking, *others], rows)


def _client(service: Service) -> Client:
    return Client(f"http://127.0.0.1:{service.port}")


def _quality(
    client: Client, cluster: OpenSearch, alias: str, queries: list[Judgement]
) -> list[str]:
    def score(rank: Callable[[str], list[str]]) -> float:
        return ndcg(queries, (rank(query.q) for query in queries))

    def plain(fields: list[str], kind: str) -> float:
        def rank(text: str) -> list[str]:
            query = {"multi_match": {"query": text, "fields": fields, "type": kind}}
            hits = cluster.search(index=alias, body={"query": query})["hits"]["hits"]
            return [hit["_id"] for hit in hits]

        return score(rank)

    hybrid = MirrorQueries(client, cluster, alias)
    scores = [
        plain(["text"], "best_fields"),
        max(
            plain([f"title^{weight}", "text"], kind)
            for weight in (0.25, 0.5, 1, 2)
            for kind in ("best_fields", "most_fields", "cross_fields")
        ),
        score(lambda text: [hit["_id"] for hit in hybrid.search(text)]),
        score(lambda text: [hit["id"] for hit in client.search(text)["results"]]),
    ]
    return [f"{each:.3f}" for each in scores]


def _agreement(client: Client, cluster: OpenSearch, alias: str, documents: list[Document]) -> str:
    """Of the ten nearest, with `/similar` under the same model."""
    queries, model = (
        MirrorQueries(client, cluster, alias),
        client.lookup([], vectors="auto")["model"],
    )
    shares = []
    for document in random.Random(0).sample(documents, SAMPLE):
        reply = client.similar(document["id"], model=str(model).partition("@")[0])
        if ours := {hit["id"] for hit in reply["results"]}:
            theirs = {hit["_id"] for hit in queries.similar(document["id"])}
            shares.append(len(ours & theirs) / len(ours))
    return f"{fmean(shares):.3f}"


def _lag(client: Client, cluster: OpenSearch, alias: str, documents: list[Document]) -> str:
    """From a write or a deletion until a search shows it. The first waits for the start."""
    draw, lags = random.Random(0), []
    for number in range(WRITES + 1):
        new = draw.choice(documents) | {"id": f"new-{number}"}
        for count in (1, 0):
            time.sleep(draw.random())
            started = time.perf_counter()
            client.upsert([new]) if count else client.delete([new["id"]])
            query = {"query": {"ids": {"values": [new["id"]]}}}
            while cluster.count(index=alias, body=query)["count"] != count:
                time.sleep(0.05)
            lags.append(time.perf_counter() - started)
    return f"{median(lags[2:]):.1f} / {max(lags[2:]):.1f}"


if __name__ == "__main__":
    main()
