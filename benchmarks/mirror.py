"""How well `linkwise mirror`'s hybrid query ranks on a real OpenSearch."""

import argparse
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from opensearchpy import OpenSearch

from benchmarks.corpora import read_corpus
from benchmarks.peers import opensearch
from benchmarks.search.workloads import given_queries, ndcg
from benchmarks.service import serving
from benchmarks.tables import print_table
from linkwise.client import Client
from linkwise.client.evaluation import Judgement
from linkwise.mirror import Layout, Mirror, MirrorQueries, connect_opensearch

SHARDS = 3


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.mirror", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("corpora", nargs="*", default=["cacm", "cranfield"])
    parser.add_argument("--opensearch", type=Path, required=True, help="its conda environment")
    arguments = parser.parse_args()
    rows = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        opensearch.serving(arguments.opensearch, Path(scratch)) as (port, _),
        closing(connect_opensearch(f"http://127.0.0.1:{port}")) as cluster,
    ):
        for corpus in arguments.corpora:
            (folder := Path(scratch, corpus)).mkdir()
            queries = given_queries(arguments.data, corpus)["judged"]
            with serving(folder) as service, Client(service.url) as client:
                client.upsert(read_corpus(arguments.data, corpus))
                service.train()
                Mirror(client, cluster, corpus, Layout(shards=SHARDS)).sync()
                cluster.indices.refresh(index=corpus)
                rows.append([f"`{corpus}`", *_quality(client, cluster, corpus, queries)])
    print_table("nDCG@10", ["Corpus", "Best `multi_match`", "Hybrid", "`/search`"], rows)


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
        max(
            plain([f"title^{weight}", "text"], kind)
            for weight in (0.25, 0.5, 1, 2)
            for kind in ("best_fields", "most_fields", "cross_fields")
        ),
        score(lambda text: [hit["_id"] for hit in hybrid.search(text)]),
        score(lambda text: [hit["id"] for hit in client.search(text)["results"]]),
    ]
    return [f"{each:.3f}" for each in scores]


if __name__ == "__main__":
    main()
