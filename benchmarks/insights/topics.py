"""Are the topics' words as coherent and as varied as NMF's and LDA's?"""

import warnings

import numpy as np
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.insights.trained import Collections
from benchmarks.tables import print_table
from linkwise.arrays import Floats, Ints, Sparse, unit_rows
from linkwise_worker.describing.coherence import topic_coherence
from linkwise_worker.describing.prose import Prose
from linkwise_worker.describing.topics import memberships, top_words
from linkwise_worker.fitting.network import choose_vocabulary, word_counts

_MODEL = "adjenc-x"
_LDA_VISITS = 50_000


def nmf(counts: Sparse, topics: int) -> tuple[Floats, Floats]:
    """Each document's topics, and each topic's words."""
    model = NMF(topics, init="nndsvd", random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        weights = model.fit_transform(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    return weights, model.components_


def lda(counts: Sparse, topics: int) -> Floats:
    corpus = list(Sparse2Corpus(counts, documents_columns=False))
    passes = min(max(_LDA_VISITS // len(corpus), 5), 30)
    names = {column: str(column) for column in range(counts.shape[1])}
    model = LdaModel(corpus, topics, names, passes=passes, eval_every=None, random_state=0)
    return np.asarray(model.get_topics())


def cell(counts: Sparse, words: Ints) -> str:
    return f"{topic_coherence(counts, words).mean():.3f} / {len(np.unique(words)) / words.size:.2f}"


def _row(collections: Collections, name: str) -> list[str]:
    view = collections.view(name)
    assert view.version is not None
    ours, terms = view.version.topic_words[_MODEL], choose_vocabulary(view.words)
    counts, readable = word_counts(view, terms), Prose.of(view.words).readable(terms)
    users = view.words.own_counts[terms]
    usable = np.flatnonzero(readable & (users > 1) & (users <= counts.shape[0] / 2))
    weights, by_nmf = nmf(counts[:, usable], len(ours))
    peers = (by_nmf, lda(counts[:, usable], len(ours)))
    words = [ours, *(usable[np.argsort(-peer, axis=1)[:, :10]] for peer in peers)]
    words.append(top_words(counts, memberships(unit_rows(weights)), readable))
    vectors = view.version.models[_MODEL].fitted.vectors
    strongest = np.median(-np.sort(-vectors[:, : len(ours)], axis=1), axis=0)[:3]
    return [
        f"`{name}`",
        f"{len(ours)}",
        *(cell(counts, own) for own in words),
        ", ".join(f"{weight:.2f}" for weight in strongest),
    ]


def report(collections: Collections) -> None:
    header = [
        "Collection",
        "Topics",
        "Linkwise",
        "NMF",
        "LDA",
        "NMF, our words",
        "A page's weights",
    ]
    print_table("NPMI / diversity", header, (_row(collections, name) for name in collections.names))
