"""Does a high GELD variance predict anything? Each cell is an AUC: 0.5 means no."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.metrics import roc_auc_score

from benchmarks.papers.datasets import Dataset, load
from benchmarks.papers.geld_tasks import hide_links
from benchmarks.papers.methods import model
from benchmarks.papers.report import Run, cell
from benchmarks.tables import print_table
from linkwise.arrays import Array, unit_rows
from linkwise.models.interface import Batch, Embedding
from linkwise_worker.fitting.matrices import either_way

_GELD = model("geld")
_MOST_QUERIES = 2000


def _total(embedding: Embedding) -> Array:
    assert embedding.text_variance is not None and embedding.link_variance is not None
    return (embedding.text_variance + embedding.link_variance).sum(axis=1)


def _text_on_two_subjects(data: Dataset, seed: int) -> float:
    """Two abstracts joined, from different classes or from one."""
    counts, rng = data.network.counts, np.random.default_rng(seed)
    first, second = rng.integers(len(data.labels), size=(2, _MOST_QUERIES))
    no_links = sparse.csr_array((len(first), counts.shape[0]))
    batch = Batch(counts[first] + counts[second], no_links, no_links, np.full(len(first), -1))
    variances = _total(_GELD(data.network, seed).embed(batch))
    return roc_auc_score(data.labels[first] != data.labels[second], variances)


def _hidden_link_is_missed(data: Dataset, seed: int) -> float:
    """The other end of a hidden link is not among the ten nearest unlinked documents."""
    rng = np.random.default_rng(seed)
    left, hidden = hide_links(data.network.links, 0.1, rng)
    sources, targets = rng.permuted(rng.permutation(hidden, axis=1)[:, :_MOST_QUERIES], axis=0)
    fitted, left = _GELD(replace(data.network, links=left), seed).fitted, either_way(left)
    units, queries = unit_rows(fitted.vectors), np.arange(len(sources))
    cosines = units[sources] @ units.T
    cosines[left[sources].nonzero()] = cosines[queries, sources] = -2
    missed = (cosines >= cosines[queries, targets][:, None]).sum(axis=1) > 10
    return roc_auc_score(missed, _total(fitted)[sources])


def study(run: Run) -> None:
    data = load(run.data, "cora")
    found = run.repeat(
        lambda seed: {
            "The text mixes two classes": _text_on_two_subjects(data, seed),
            "A hidden link is missed": _hidden_link_is_missed(data, seed),
        }
    )
    rows = ([outcome, cell(values, 2)] for outcome, values in found.items())
    print_table("What variance predicts on Cora", ["Outcome", "AUC"], rows)
