"""Tables 1 and 2 of the GELD paper."""

from functools import partial

from benchmarks.papers import geld_tasks as tasks
from benchmarks.papers.datasets import load
from benchmarks.papers.methods import Method, lsa, model
from benchmarks.papers.report import Run, cell
from benchmarks.tables import print_table

PAPER_SETTINGS = {
    "cora": {"eta": 0.99, "window": 15},
    "dblp": {"eta": 0.8, "window": 5},
    "nyt": {"eta": 0.95, "window": 10},
}
# Like the paper's `eta`, these were chosen for classification.
_WORD_VECTORS = {"cora": "lsa", "dblp": "pmi", "nyt": "lsa"}
_BREADTH = 0.25
# GELD's figures, then LSA's: accuracy with 10% and 50% of the labels, and AUC with 50% hidden
_PUBLISHED = {
    "cora": ((84.3, 88.3, 95.3), (72.3, 80.6, 87.4)),
    "dblp": ((81.6, 82.3, 92.6), (73.5, 74.2, 54.2)),
    "nyt": ((78.5, 81.2, 88.3), (71.6, 76.7, 54.9)),
}


def scores(run: Run, corpus: str) -> None:
    data = load(run.data, corpus)
    geld = model(
        "geld", word_vectors=_WORD_VECTORS[corpus], breadth=_BREADTH, **PAPER_SETTINGS[corpus]
    )

    def row(name: str, method: Method, published: tuple[float, ...]) -> list[str]:
        found = run.repeat(partial(tasks.classification, method, data))
        found |= run.repeat(partial(tasks.link_prediction, method, data))
        pairs = zip(found.values(), (*published, published[-1]), strict=True)
        return [name, *(cell(values, 1, paper) for values, paper in pairs)]

    header = ["Method", "Accuracy, 10% labelled", "50% labelled", "AUC", "AUC against any pair"]
    rows = map(row, ("GELD", "LSA"), (geld, lsa(160)), _PUBLISHED[corpus])
    print_table(f"{corpus.title()} (Tables 1 and 2)", header, rows)
