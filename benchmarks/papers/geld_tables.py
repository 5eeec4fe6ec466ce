"""Tables 1, 2 and 3 of the GELD paper, and its sources of word vectors compared."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.papers import geld_tasks as tasks
from benchmarks.papers.datasets import load
from benchmarks.papers.methods import lsa, model, untrained
from benchmarks.papers.report import Run, cell
from benchmarks.tables import print_table
from linkwise.arrays import unit_rows

PAPER_SETTINGS = {
    "cora": {"eta": 0.99, "window": 15},
    "dblp": {"eta": 0.8, "window": 5},
    "nyt": {"eta": 0.95, "window": 10},
}
# Like the paper's `eta`, these were chosen for classification.
_WORD_VECTORS = {"cora": "lsa", "dblp": "pmi", "nyt": "lsa"}
_BREADTH = 0.25
_MEASURES = (
    "Accuracy, 10% labelled",
    "Accuracy, 50% labelled",
    "AUC, 50% hidden",
    "AUC, 25% hidden",
)
# GELD's figures, then LSA's
_PUBLISHED = {
    "cora": ((84.3, 88.3, 95.3, 95.8), (72.3, 80.6, 87.4, 87.2)),
    "dblp": ((81.6, 82.3, 92.6, 94.7), (73.5, 74.2, 54.2, 54.8)),
    "nyt": ((78.5, 81.2, 88.3, 88.3), (71.6, 76.7, 54.9, 54.9)),
}


def scores(run: Run, corpus: str) -> None:
    data, seeds = load(run.data, corpus), 10 if corpus == "cora" else 3
    geld = partial(model, "geld", **PAPER_SETTINGS[corpus])
    chosen = {"word_vectors": _WORD_VECTORS[corpus], "breadth": _BREADTH}
    methods = (geld(**chosen), geld(), untrained("geld", **chosen), lsa(160))
    of_geld, of_lsa = (dict(zip(_MEASURES, row, strict=True)) for row in _PUBLISHED[corpus])
    published = (of_geld, of_geld, dict.fromkeys(_MEASURES), of_lsa)

    def rows() -> Iterator[list[str]]:
        for task in (tasks.classification, tasks.link_prediction):
            found = [run.repeat(seeds, partial(task, method, data)) for method in methods]
            for measure in found[0]:
                # Only in Nyt is a random pair often a linked one.
                if corpus == "nyt" or not measure.endswith("any pair"):
                    printed = measure.removesuffix(", any pair")
                    pairs = zip(found, published, strict=True)
                    yield [measure, *(cell(ours[measure], 1, its[printed]) for ours, its in pairs)]

    tuned = f"GELD, `{_WORD_VECTORS[corpus]}`, `breadth` {_BREADTH}"
    header = ["Measure", tuned, "GELD, default word vectors", "Untrained", "LSA"]
    print_table(f"{corpus.title()} (Tables 1 and 2)", header, rows())


def class_words(run: Run) -> None:
    data = load(run.data, "cora")
    found = model("geld", **PAPER_SETTINGS["cora"])(data.network, 0)

    def row(label: int) -> list[str]:
        centroid = found.fitted.vectors[data.labels == label].mean(axis=0)
        nearest = np.argsort(-unit_rows(found.word_vectors) @ centroid)[:5]
        return [str(label + 1), ", ".join(data.network.words[word] for word in nearest)]

    header = ["Class", "Words nearest its centroid"]
    print_table("Cora's classes (Table 3)", header, map(row, np.unique(data.labels)))


def word_vectors(run: Run) -> None:
    data = load(run.data, "cora")

    def row(source: str) -> list[str]:
        geld = model("geld", word_vectors=source, **PAPER_SETTINGS["cora"])(data.network, 0)
        found = run.repeat(10, partial(tasks.classification, lambda network, seed: geld, data))
        return [f"`{source}`", *(cell(values, 1) for values in found.values())]

    print_table(
        "Word vectors on Cora",
        ["Source", *_MEASURES[:2]],
        map(row, ("lsa", "pmi", "cbow", "skip-gram")),
    )
