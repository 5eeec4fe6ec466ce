"""nDCG@10 of search by words alone, beside plain BM25, and with each signal taken away in turn."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import bm25s
import Stemmer

from benchmarks.corpora import Document
from benchmarks.search.workloads import SITES, Workload, ndcg, workloads
from benchmarks.tables import print_table
from benchmarks.views import indexed
from linkwise.client.evaluation import TOP, Judgement
from linkwise.index.view import View
from linkwise.ranking.search.scoring import Search
from linkwise.ranking.search.signals import DEFAULT_WEIGHTS, Weights
from linkwise.text.search_query import parse_query

CORPORA = ("cacm", "cranfield", "cisi", "postgresql-doc", "foldoc", "cora-2708", *SITES)
FIELDS = ("anchors", "sections")


def plain_bm25(documents: Sequence[Document], queries: Sequence[Judgement]) -> float:
    """With English stop words: the best of stemmed or not, with titles once or thrice."""
    ids, scores = [document["id"] for document in documents], []
    for stemmer in (None, Stemmer.Stemmer("english")):
        options = {"stemmer": stemmer, "show_progress": False}
        asked = bm25s.tokenize([query.q for query in queries], return_ids=False, **options)
        for times in (1, 3):
            texts = [f"{d.get('title', '')} " * times + d.get("text", "") for d in documents]
            index = bm25s.BM25(corpus=ids)
            index.index(bm25s.tokenize(texts, **options), show_progress=False)
            rankings = index.retrieve(asked, k=TOP, show_progress=False).documents
            scores.append(ndcg(queries, rankings.tolist()))
    return max(scores)


def ours(view: View, queries: Sequence[Judgement], kind: str, weights: Weights) -> float:
    def ranking(query: Judgement) -> list[str]:
        assert view.search
        parsed = parse_query(query.q, view.search.analyser, prefix=kind == "prefix")
        ranked = Search(view, parsed, view.everything, weights=weights).first(TOP)
        return [*map(view.catalogue.id, ranked.rows.tolist())]

    return ndcg(queries, map(ranking, queries))


def rows_of(name: str, workload: Workload) -> Iterator[list[str]]:
    documents = workload.documents
    view = indexed(documents)[1]
    trials = [(view, DEFAULT_WEIGHTS._replace(**{signal: 0})) for signal in Weights._fields]
    for field in FIELDS:
        without = [{key: d[key] for key in d if key != field} for d in documents]
        trials.append((view if without == documents else indexed(without)[1], DEFAULT_WEIGHTS))
    for kind, queries in workload.kinds.items():
        whole = ours(view, queries, kind, DEFAULT_WEIGHTS)
        gains = [whole - ours(lesser, queries, kind, weights) for lesser, weights in trials]
        yield [
            f"`{name}`, {len(queries)} {kind}",
            f"{plain_bm25(documents, queries):.3f}",
            f"{whole:.3f}",
            *(f"{gain:+.3f}" if round(gain, 3) else "" for gain in gains),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    arguments = parser.parse_args()
    rows = (
        row
        for name in arguments.corpora
        for workload in workloads(arguments.data, name)
        for row in rows_of(name, workload)
    )
    columns = ["Queries", "`bm25s`", "Linkwise", *Weights._fields, *FIELDS]
    print_table("nDCG@10, and what each signal adds to it", columns, rows)


if __name__ == "__main__":
    main()
