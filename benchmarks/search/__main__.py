"""Known-item search through a running service, beside plain BM25 from bm25s.

    python -m benchmarks.search DATA_FOLDER [CORPUS...]

It prints MRR@10 at the default alpha and at others, and fails if the default loses. The service
inherits this process's environment, so set LINKWISE_ENCODER to measure an encoder.
"""

import argparse
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean

import bm25s
import Stemmer

from benchmarks.client import Connection
from benchmarks.search.known_items import TOP, Document, Query, reciprocal_ranks, workloads
from benchmarks.service import search, serving

CORPORA = ("garden", "postgresql-doc", "cora-2708", "foldoc")
ALPHAS = (0, 0.4, 0.8)


def plain_bm25(documents: Sequence[Document], queries: Sequence[Query]) -> float:
    """Over title and text, with English stop words: the better of stemmed and unstemmed."""
    texts = [f"{d.get('title', '')} {d.get('text', '')}" for d in documents]
    scores = []
    for stemmer in (None, Stemmer.Stemmer("english")):
        options = {"stemmer": stemmer, "show_progress": False}
        index = bm25s.BM25(corpus=[document["id"] for document in documents])
        index.index(bm25s.tokenize(texts, **options), show_progress=False)
        asked = bm25s.tokenize([query.text for query in queries], return_ids=False, **options)
        rankings = index.retrieve(asked, k=TOP, show_progress=False).documents
        scores.append(fmean(reciprocal_ranks(queries, rankings)))
    return max(scores)


def ours(port: int, queries: Sequence[Query], **options: float) -> float:
    with closing(Connection(port)) as connection:
        replies = [search(query.text, **options)(connection) for query in queries]
    rankings = ([hit["id"] for hit in reply["results"]] for reply in replies)
    return fmean(reciprocal_ranks(queries, rankings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--alphas", type=float, nargs="*", default=ALPHAS)
    arguments = parser.parse_args()

    columns = ["Corpus", "Queries", "bm25s", "Default", *(f"{a:g}" for a in arguments.alphas)]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    losses = []
    for name in arguments.corpora:
        for documents, tasks in workloads(arguments.data, name):
            with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as service:
                service.call("POST", "/documents", documents)
                service.train()
                service.settle()
                for task, queries in tasks.items():
                    scores = [plain_bm25(documents, queries), ours(service.port, queries)]
                    scores += [ours(service.port, queries, alpha=a) for a in arguments.alphas]
                    cells = [f"`{name}`", f"{len(queries)} {task}", *(f"{s:.3f}" for s in scores)]
                    print("|", " | ".join(cells), "|", flush=True)
                    if scores[1] < scores[0]:
                        losses.append(f"{name} ({task})")
    if losses:
        raise SystemExit(f"The default lost to bm25s on {', '.join(losses)}.")


if __name__ == "__main__":
    main()
