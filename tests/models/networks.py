"""Small networks for the models' tests."""

import numpy as np
from scipy import sparse

from linkwise.arrays import unit_rows
from linkwise.models.interface import Batch
from linkwise.models.registry import MODELS
from linkwise.models.settings import TrainingSettings
from linkwise_worker.fitting.interface import DocumentNetwork, FitContext
from linkwise_worker.fitting.trainers import fit_model

NAMES = tuple(MODELS)


def matrix(dense):
    return sparse.csr_array(np.asarray(dense, np.float32))


def network_of(counts, links=None, words=None):
    counts = np.asarray(counts, np.int64)
    documents, size = counts.shape
    rng = np.random.default_rng(0)
    tokens = [rng.permutation(np.repeat(np.arange(size), row)) for row in counts]
    return DocumentNetwork(
        counts=matrix(counts),
        links=matrix(np.zeros((documents, documents)) if links is None else links),
        words=words or [f"word{column}" for column in range(size)],
        tokens=np.concatenate(tokens),
        token_offsets=np.append(0, counts.sum(axis=1).cumsum()),
    )


def random_network(documents=9, words=12, seed=0):
    rng = np.random.default_rng(seed)
    links = (rng.random((documents, documents)) < 0.2) & ~np.eye(documents, dtype=bool)
    return network_of(rng.poisson(0.7, (documents, words)), links)


def planted(documents=240, groups=4, words=200, length=12, on_subject=0.25, seed=0):
    """Word w and document d are in group w % groups and d % groups. Links say more than words."""
    rng = np.random.default_rng(seed)
    labels = np.arange(documents) % groups
    own_words = labels[:, None] == np.arange(words) % groups
    chances = on_subject * own_words * groups / words + (1 - on_subject) / words
    same = labels[:, None] == labels
    links = rng.random(same.shape) < np.where(same, 4 * groups, 0.1) / documents
    np.fill_diagonal(links, False)
    return network_of(rng.multinomial(length, chances), links), labels


def fit(name, network, context=None, **settings):
    chosen = TrainingSettings.model_validate({"models": {name: settings}}).chosen()[name]
    return fit_model(name, network, chosen, context or FitContext(device="cpu"))


def batch_of(network, rows=slice(None)):
    """Fitted documents, handed back as if each had been edited."""
    own_rows = np.arange(network.counts.shape[0])[rows]
    incoming = network.links.T.tocsr()
    return Batch(network.counts[own_rows], network.links[own_rows], incoming[own_rows], own_rows)


def unseen(counts, outgoing):
    outgoing = matrix(outgoing)
    return Batch(
        matrix(counts), outgoing, matrix(np.zeros(outgoing.shape)), np.full(len(counts), -1)
    )


def purity(vectors, labels):
    """The share of each document's five nearest that are in its group."""
    cosines = unit_rows(vectors) @ unit_rows(vectors).T
    np.fill_diagonal(cosines, -2)
    return np.mean(labels[np.argsort(-cosines)[:, :5]] == labels[:, None])
