"""Does a high GELD variance predict anything? Each cell is an AUC: 0.5 means no."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.metrics import roc_auc_score

from benchmarks.papers.datasets import Dataset, load
from benchmarks.papers.geld_tasks import hide_links
from benchmarks.papers.methods import model
from benchmarks.papers.report import Run, cell
from benchmarks.tables import print_table
from linkwise.arrays import Array, Mask, Sparse, unit_rows
from linkwise.models.interface import Batch, Embedding
from linkwise_worker.fitting.matrices import either_way, row_sizes

_GELD = model("geld")
_MOST_QUERIES = 2000


def _predictors(embedding: Embedding, counts: Sparse, links: Sparse) -> dict[str, Array]:
    """The variance and its shares, beside two counts that cost nothing."""
    assert embedding.text_variance is not None and embedding.link_variance is not None
    text, linked = embedding.text_variance.sum(axis=1), embedding.link_variance.sum(axis=1)
    return {
        "Total": text + linked,
        "Text share": text,
        "Link share": linked,
        "Words": counts.sum(axis=1),
        "Links": row_sizes(links),
    }


def _scores(outcome: Mask, predictors: dict[str, Array], rows: Array) -> dict[str, float]:
    return {name: roc_auc_score(outcome, values[rows]) for name, values in predictors.items()}


def _text_on_two_subjects(data: Dataset, seed: int) -> dict[str, float]:
    """Two abstracts joined, from different classes or from one."""
    counts, rng = data.network.counts, np.random.default_rng(seed)
    first, second = rng.integers(len(data.labels), size=(2, _MOST_QUERIES))
    joined, no_links = (
        counts[first] + counts[second],
        sparse.csr_array((len(first), counts.shape[0])),
    )
    batch = Batch(joined, no_links, no_links, np.full(len(first), -1))
    predictors = _predictors(_GELD(data.network, seed).embed(batch), joined, no_links)
    return _scores(data.labels[first] != data.labels[second], predictors, np.arange(len(first)))


def _links_to_another_class(data: Dataset, seed: int) -> dict[str, float]:
    links = either_way(data.network.links)
    predictors = _predictors(_GELD(data.network, seed).fitted, data.network.counts, links)
    sources, targets = links.nonzero()
    crossing = sources[data.labels[sources] != data.labels[targets]]
    rows = np.unique(sources)
    return _scores(np.isin(rows, crossing), predictors, rows)


def _hidden_link_is_missed(data: Dataset, seed: int) -> dict[str, float]:
    """The other end of a hidden link is not among the ten nearest unlinked documents."""
    rng = np.random.default_rng(seed)
    left, hidden = hide_links(data.network.links, 0.1, rng)
    sources, targets = rng.permuted(rng.permutation(hidden, axis=1)[:, :_MOST_QUERIES], axis=0)
    fitted, left = _GELD(replace(data.network, links=left), seed).fitted, either_way(left)
    units, queries = unit_rows(fitted.vectors), np.arange(len(sources))
    cosines = units[sources] @ units.T
    cosines[left[sources].nonzero()] = cosines[queries, sources] = -2
    missed = (cosines >= cosines[queries, targets][:, None]).sum(axis=1) > 10
    return _scores(missed, _predictors(fitted, data.network.counts, left), sources)


_QUESTIONS = (
    ("The text mixes two classes", _text_on_two_subjects, ["cora"]),
    ("A neighbour is in another class", _links_to_another_class, ["cora"]),
    ("A hidden link is missed", _hidden_link_is_missed, ["cora", "garden", "postgresql-doc"]),
)


def study(run: Run) -> None:
    def rows() -> Iterator[list[str]]:
        for outcome, measure, corpora in _QUESTIONS:
            for corpus in corpora:
                found = run.repeat(3, partial(measure, load(run.data, corpus)))
                yield [outcome, f"`{corpus}`", *(cell(values, 2) for values in found.values())]

    header = ["Outcome", "Corpus", "Total", "Text share", "Link share", "Word count", "Link count"]
    print_table("What variance predicts (AUC)", header, rows())
