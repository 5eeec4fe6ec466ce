"""Known-item search beside plain BM25 from bm25s: MRR@10 of each vector space at its default alpha.

    python -m benchmarks.search DATA_FOLDER [CORPUS...] [--encoder NAME] [--alphas 0.1 0.4]

It fails if a default loses on titles or anchors.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import bm25s
import Stemmer

from benchmarks.corpora import Document
from benchmarks.search.known_items import TOP, Query, reciprocal_ranks, workloads
from benchmarks.views import indexed
from linkwise.index.base import with_version
from linkwise.index.vectors import ENCODER
from linkwise.index.view import View
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.models.settings import TrainingSettings
from linkwise.ranking.pages import rank
from linkwise.ranking.search.scoring import Search
from linkwise.settings import Settings
from linkwise_worker.fitting.fitter import start_fitter

CORPORA = ("garden", "postgresql-doc", "cora-2708", "foldoc")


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


def ours(
    view: View, queries: Sequence[Query], settings: Sequence[tuple[str | None, float | None]]
) -> list[float]:
    """For each space and alpha, ranked as `/search` ranks."""
    searches = [Search(view, query.text) for query in queries]
    scores = []
    for space, alpha in settings:
        found = (
            rank(s.scorer(space, alpha), view.everything, view.catalogue, TOP) for s in searches
        )
        rankings = ([*map(view.catalogue.id, ranked.rows.tolist())] for ranked in found)
        scores.append(fmean(reciprocal_ranks(queries, rankings)))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--encoder", help="as in LINKWISE_ENCODER")
    parser.add_argument("--alphas", type=float, nargs="*", default=[], help="others to try")
    arguments = parser.parse_args()
    encoder = DraftEncoder(arguments.encoder) if arguments.encoder else None
    training = TrainingSettings()
    spaces = [*training.chosen(), *[ENCODER] * bool(encoder)]
    defaults = [(None, 0), *((space, None) for space in spaces)]
    others = [(space, alpha) for space in spaces for alpha in arguments.alphas]

    columns = ["Corpus", "Queries", "bm25s", "Words alone", *spaces]
    columns += [f"{space} at {alpha:g}" for space, alpha in others]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    losses = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        start_fitter(Settings(), Path(scratch)) as fitter,
    ):
        for name in arguments.corpora:
            for documents, tasks in workloads(arguments.data, name):
                _, view = indexed(documents, encoder)
                view = with_version(view, fitter.fit(view, training, lambda _: None).version)
                for task, queries in tasks.items():
                    scores = [
                        plain_bm25(documents, queries),
                        *ours(view, queries, defaults + others),
                    ]
                    cells = [f"`{name}`", f"{len(queries)} {task}", *(f"{s:.3f}" for s in scores)]
                    print("|", " | ".join(cells), "|", flush=True)
                    if task != "untitled" and min(scores[1 : len(defaults) + 1]) < scores[0]:
                        losses.append(f"{name} ({task})")
    if losses:
        raise SystemExit(f"A default lost to bm25s on {', '.join(losses)}.")


if __name__ == "__main__":
    main()
