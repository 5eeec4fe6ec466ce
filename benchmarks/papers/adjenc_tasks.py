"""The Adjacent-Encoder paper's tasks. Distances are Euclidean, as there."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.papers.datasets import Dataset
from benchmarks.papers.methods import Method
from linkwise.arrays import Floats, Ints, Mask, Sparse
from linkwise.models.interface import Batch
from linkwise_worker.fitting.matrices import either_way

Task = Callable[[Method, Dataset, int], dict[str, float]]


def transductive(method: Method, data: Dataset, seed: int) -> dict[str, float]:
    vectors = method(data.network, seed).fitted.vectors
    return {
        "accuracy": _accuracy_among_themselves(vectors, data.labels),
        "NMI": _clustering(vectors, data.labels, len(set(data.labels)), seed),
    }


def hidden_links(method: Method, data: Dataset, seed: int) -> dict[str, float]:
    links = either_way(data.network.links).toarray() > 0
    known, asking = _hide_one_link_each(links, np.random.default_rng(seed))
    network = replace(data.network, links=sparse.csr_array(known, dtype=np.float32))
    vectors = method(network, seed).fitted.vectors
    distances = cdist(vectors, vectors)
    distances[known | np.eye(len(known), dtype=bool)] = np.inf
    return {"MAP": _mean_average_precision(distances[asking], (links & ~known)[asking])}


def inductive(method: Method, data: Dataset, seed: int) -> dict[str, float]:
    """A fifth of the documents is unseen, and embedded with its links to the rest, or with none."""
    order = np.random.default_rng(seed).permutation(len(data.labels))
    unseen, seen = map(np.sort, np.split(order, [len(order) // 5]))
    counts, links = data.network.counts, either_way(data.network.links)
    model = method(replace(data.network, counts=counts[seen], links=links[seen][:, seen]), seed)
    given = links[unseen][:, seen]

    def embed(own_links: Sparse) -> Floats:
        batch = Batch(counts[unseen], own_links, own_links, np.full(len(unseen), -1))
        return model.embed(batch).vectors

    vectors, wanted = embed(given), given.toarray() > 0
    distances = cdist(vectors, model.fitted.vectors)
    by_text = cdist(embed(sparse.csr_array(given.shape)), model.fitted.vectors)
    return {
        "accuracy": _accuracy(distances, data.labels[seen], data.labels[unseen], 10),
        "NMI": _clustering(vectors, data.labels[unseen], len(set(data.labels)), seed),
        "MAP": _mean_average_precision(distances, wanted),
        "MAP from text": _mean_average_precision(by_text, wanted),
    }


def _accuracy_among_themselves(vectors: Floats, labels: Ints, neighbours: int = 10) -> float:
    distances = cdist(vectors, vectors)
    np.fill_diagonal(distances, np.inf)
    return _accuracy(distances, labels, labels, neighbours)


def _accuracy(distances: Floats, known: Ints, wanted: Ints, neighbours: int) -> float:
    votes = known[np.argsort(distances, axis=1, kind="stable")[:, :neighbours]]
    return float(np.mean([np.bincount(row).argmax() for row in votes] == wanted))


def _clustering(vectors: Floats, labels: Ints, classes: int, seed: int) -> float:
    clusters = KMeans(classes, n_init=10, random_state=seed).fit_predict(vectors)
    return float(normalized_mutual_info_score(labels, clusters))


def _mean_average_precision(distances: Floats, wanted: Mask) -> float:
    ranked = np.take_along_axis(wanted, np.argsort(distances, axis=1, kind="stable"), axis=1)
    ranks = [1 + np.flatnonzero(row) for row in ranked if row.any()]
    return float(np.mean([np.mean(np.arange(1, len(found) + 1) / found) for found in ranks]))


def _hide_one_link_each(links: Mask, rng: np.random.Generator) -> tuple[Mask, list[int]]:
    """Each document with three or more neighbours loses one, unless that splits the network."""
    known, asking = sparse.lil_array(links), []
    pieces = connected_components(known, return_labels=False)
    for source in rng.permutation(np.flatnonzero(links.sum(axis=1) >= 3)):
        for target in rng.permutation(known.rows[source]):
            known[source, target] = known[target, source] = False
            if connected_components(known, return_labels=False) == pieces:
                asking.append(source)
                break
            known[source, target] = known[target, source] = True
    return known.toarray(), asking
