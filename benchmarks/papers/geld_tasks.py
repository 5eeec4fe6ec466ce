"""The GELD paper's tasks, in percent. Means are normalised first, as in its authors' code."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.svm import LinearSVC

from benchmarks.papers.datasets import Dataset
from benchmarks.papers.methods import Method
from linkwise.arrays import Floats, Ints, Sparse, unit_rows
from linkwise_worker.fitting.matrices import either_way

_MOST_FOR_TUNING = 3000
_MOST_PAIRS = 50_000


def accuracy(vectors: Floats, labels: Ints, share: float, seed: int) -> float:
    """A linear SVM learns from `share` of the labels, which also choose its regularisation."""
    order = np.random.default_rng(seed).permutation(len(labels))
    train, test = np.split(order, [int(share * len(order))])
    units, tuning = unit_rows(vectors), train[:_MOST_FOR_TUNING]
    search = GridSearchCV(
        LinearSVC(dual=False, tol=1e-3), {"C": [0.1, 0.5, 2.5]}, cv=KFold(4), refit=False
    )
    svm = LinearSVC(dual=False, tol=1e-3, **search.fit(units[tuning], labels[tuning]).best_params_)
    return 100 * float(svm.fit(units[train], labels[train]).score(units[test], labels[test]))


def classification(method: Method, data: Dataset, seed: int) -> dict[str, float]:
    vectors = method(data.network, seed).fitted.vectors
    return {
        f"Accuracy, {s:.0%} labelled": accuracy(vectors, data.labels, s, seed) for s in (0.1, 0.5)
    }


def hide_links(links: Sparse, share: float, rng: np.random.Generator) -> tuple[Sparse, Ints]:
    """The links that are left, each stored one way, and the (2, hidden) pairs."""
    pairs = np.array(sparse.triu(either_way(links), k=1, format="coo").coords)
    hidden = rng.random(pairs.shape[1]) < share
    left = (np.ones(np.count_nonzero(~hidden), np.float32), tuple(pairs[:, ~hidden]))
    return sparse.csr_array(left, shape=links.shape), pairs[:, hidden]


def link_prediction(method: Method, data: Dataset, seed: int) -> dict[str, float]:
    """Half of the pairs are hidden, and set against unlinked pairs, and against any pairs."""
    rng, links = np.random.default_rng(seed), either_way(data.network.links)
    left, hidden = hide_links(links, 0.5, rng)
    units = unit_rows(method(replace(data.network, links=left), seed).fitted.vectors)
    drawn = rng.integers(len(units), size=(2, _MOST_PAIRS))
    drawn = drawn[:, drawn[0] != drawn[1]]
    pairs = np.hstack([rng.permutation(hidden, axis=1)[:, :_MOST_PAIRS], drawn])
    cosines = np.einsum("ij,ij->i", units[pairs[0]], units[pairs[1]])
    wanted = np.arange(len(cosines)) < len(cosines) - drawn.shape[1]
    fair = wanted | (links[pairs[0], pairs[1]] == 0)
    return {
        "unlinked": 100 * roc_auc_score(wanted[fair], cosines[fair]),
        "any": 100 * roc_auc_score(wanted, cosines),
    }
