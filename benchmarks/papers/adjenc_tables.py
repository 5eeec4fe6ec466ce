"""Tables 3, 4, 5 and 8 of the Adjacent-Encoder paper."""

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

import numpy as np

from benchmarks.papers import adjenc_tasks as tasks
from benchmarks.papers.datasets import Dataset, load
from benchmarks.papers.methods import Method, auto_encoder, lsa, model, untrained
from benchmarks.papers.report import Run, cell
from benchmarks.tables import print_table
from linkwise_worker.describing.coherence import topic_coherence
from linkwise_worker.describing.topics import memberships, top_words

METHODS = {
    "AdjEnc": model("adjenc"),
    "AdjEnc, untrained": untrained("adjenc"),
    "AdjEnc-X": model("adjenc-x"),
    "AdjEnc-X, untrained": untrained("adjenc-x"),
    "Auto-encoder": auto_encoder(),
    "LSA": lsa(),
}
_CORPORA = {"DS": "cora-ds", "HA": "cora-ha"}
# Accuracy, NMI and MAP
_TRANSDUCTIVE = {
    ("DS", "AdjEnc"): (0.739, 0.470, 0.396),
    ("DS", "AdjEnc-X"): (0.744, 0.445, 0.374),
    ("DS", "Auto-encoder"): (0.558, 0.250, 0.144),
    ("HA", "AdjEnc"): (0.842, 0.540, 0.331),
    ("HA", "AdjEnc-X"): (0.846, 0.548, 0.326),
    ("HA", "Auto-encoder"): (0.688, 0.315, 0.195),
}
_INDUCTIVE = {
    ("DS", "AdjEnc"): (0.588, 0.417, 0.421),
    ("DS", "AdjEnc-X"): (0.640, 0.416, 0.400),
    ("DS", "Auto-encoder"): (0.405, 0.213, 0.185),
    ("HA", "AdjEnc"): (0.830, 0.551, 0.462),
    ("HA", "AdjEnc-X"): (0.845, 0.489, 0.427),
    ("HA", "Auto-encoder"): (0.580, 0.337, 0.233),
}
_VARIANTS = {
    "Plain": {},
    "Denoising": {"noise": 0.25},
    "Contractive": {"contraction": 0.01},
    "K-sparse": {"k_sparse": True},
}


def _with_hidden_links(method: Method, data: Dataset, seed: int) -> dict[str, float]:
    return tasks.transductive(method, data, seed) | tasks.hidden_links(method, data, seed)


def _rows(
    run: Run, task: tasks.Task, published: dict[tuple[str, str], tuple[float, float, float]]
) -> Iterator[list[str]]:
    for corpus, file in _CORPORA.items():
        for name, method in METHODS.items():
            found = run.repeat(10, partial(task, method, load(run.data, file))).values()
            pairs = zip_longest(found, published.get((corpus, name), ()))
            yield [corpus, name, *(cell(values, 3, paper) for values, paper in pairs)]


def transductive(run: Run) -> None:
    header = ["Corpus", "Method", "10-NN accuracy", "NMI", "Link MAP"]
    print_table("Transductive (Table 3)", header, _rows(run, _with_hidden_links, _TRANSDUCTIVE))


def inductive(run: Run) -> None:
    header = ["Corpus", "Method", "10-NN accuracy", "NMI", "Link MAP", "MAP from text alone"]
    print_table("Inductive (Table 4)", header, _rows(run, tasks.inductive, _INDUCTIVE))


def variants(run: Run) -> None:
    data = load(run.data, "cora-ds")
    counts = data.network.counts

    def row(name: str, variant: str) -> list[str]:
        method = model(name, epochs=15, **_VARIANTS[variant])

        def measure(seed: int) -> dict[str, float]:
            vectors = method(data.network, seed).fitted.vectors
            words = top_words(counts, memberships(vectors), np.ones(counts.shape[1], bool))
            return {
                "seen": tasks.accuracy_among_themselves(vectors, data.labels),
                "unseen": tasks.inductive(method, data, seed)["accuracy"],
                "NPMI": topic_coherence(counts, words).mean(),
            }

        return [name, variant, *(cell(values, 3) for values in run.repeat(3, measure).values())]

    print_table(
        "Variants and topic coherence on DS (Tables 8 and 5)",
        ["Model", "Variant", "Transductive accuracy", "Inductive accuracy", "NPMI"],
        (row(name, variant) for name in ("adjenc", "adjenc-x") for variant in _VARIANTS),
    )
