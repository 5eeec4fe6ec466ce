"""Are the topics' words as coherent as NMF's?"""

import warnings

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.insights.trained import Collections
from benchmarks.tables import print_table
from linkwise.arrays import Floats, Sparse, unit_rows
from linkwise_worker.describing.coherence import topic_coherence
from linkwise_worker.describing.prose import Prose
from linkwise_worker.describing.topics import memberships, top_words
from linkwise_worker.fitting.network import choose_vocabulary, word_counts

_MODEL = "adjenc-x"


def nmf(counts: Sparse, topics: int) -> tuple[Floats, Floats]:
    """Each document's topics, and each topic's words."""
    model = NMF(topics, init="nndsvd", random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        weights = model.fit_transform(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    return weights, model.components_


def _row(collections: Collections, name: str) -> list[str]:
    view = collections.train(collections.documents(name))
    assert view.version is not None
    ours, terms = view.version.topic_words[_MODEL], choose_vocabulary(view.words)
    counts, readable = word_counts(view, terms), Prose.of(view.words).readable(terms)
    users = view.words.own_counts[terms]
    usable = np.flatnonzero(readable & (users > 1) & (users <= counts.shape[0] / 2))
    weights, by_nmf = nmf(counts[:, usable], len(ours))
    words = [
        ours,
        usable[np.argsort(-by_nmf, axis=1)[:, :10]],
        top_words(counts, memberships(unit_rows(weights)), readable),
    ]
    return [f"`{name}`", *(f"{topic_coherence(counts, own).mean():.2f}" for own in words)]


def report(collections: Collections) -> None:
    header = ["Collection", "Linkwise", "NMF", "NMF, our words"]
    print_table("NPMI", header, (_row(collections, name) for name in collections.names))
