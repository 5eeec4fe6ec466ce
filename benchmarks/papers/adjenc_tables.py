"""Tables 3 and 4 of the Adjacent-Encoder paper."""

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

from benchmarks.papers import adjenc_tasks as tasks
from benchmarks.papers.datasets import Dataset, load
from benchmarks.papers.methods import Method, lsa, model
from benchmarks.papers.report import Run, cell
from benchmarks.tables import print_table

METHODS = {"AdjEnc": model("adjenc"), "AdjEnc-X": model("adjenc-x"), "LSA": lsa()}
_CORPORA = {"DS": "cora-ds", "HA": "cora-ha"}
# Accuracy, NMI and MAP
_TRANSDUCTIVE = {
    ("DS", "AdjEnc"): (0.739, 0.470, 0.396),
    ("DS", "AdjEnc-X"): (0.744, 0.445, 0.374),
    ("HA", "AdjEnc"): (0.842, 0.540, 0.331),
    ("HA", "AdjEnc-X"): (0.846, 0.548, 0.326),
}
_INDUCTIVE = {
    ("DS", "AdjEnc"): (0.588, 0.417, 0.421),
    ("DS", "AdjEnc-X"): (0.640, 0.416, 0.400),
    ("HA", "AdjEnc"): (0.830, 0.551, 0.462),
    ("HA", "AdjEnc-X"): (0.845, 0.489, 0.427),
}


def _with_hidden_links(method: Method, data: Dataset, seed: int) -> dict[str, float]:
    return tasks.transductive(method, data, seed) | tasks.hidden_links(method, data, seed)


def _rows(
    run: Run, task: tasks.Task, published: dict[tuple[str, str], tuple[float, float, float]]
) -> Iterator[list[str]]:
    for corpus, file in _CORPORA.items():
        for name, method in METHODS.items():
            found = run.repeat(partial(task, method, load(run.data, file))).values()
            pairs = zip_longest(found, published.get((corpus, name), ()))
            yield [corpus, name, *(cell(values, 3, paper) for values, paper in pairs)]


def transductive(run: Run) -> None:
    header = ["Corpus", "Method", "10-NN accuracy", "NMI", "Link MAP"]
    print_table("Transductive (Table 3)", header, _rows(run, _with_hidden_links, _TRANSDUCTIVE))


def inductive(run: Run) -> None:
    header = ["Corpus", "Method", "10-NN accuracy", "NMI", "Link MAP", "MAP from text alone"]
    print_table("Inductive (Table 4)", header, _rows(run, tasks.inductive, _INDUCTIVE))
