import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linkwise.models import geld_solver
from linkwise.models.interface import Batch
from tests.models.networks import fit, matrix, network_of, planted, purity, random_network, unseen

ETA, DELTA, GAMMA, EPOCHS = 0.7, 0.3, 0.2, 12
SETTINGS = {"dimensions": 3, "eta": ETA, "delta": DELTA, "gamma": GAMMA, "epochs": EPOCHS}
SETTINGS |= {"form": "paper"}


def start(counts, words):
    """Equation 9: the mean, the variance's text share, and its link share."""
    bag = np.repeat(words, counts.astype(int), axis=0).astype(float)
    variance = bag.var(axis=0) if np.count_nonzero(counts) > 1 else words.var(axis=0)
    return np.array([bag.mean(axis=0), variance, 0 * variance])


def step(epoch, state, counts, words, cites, cited_by, others):
    """Equations 6, 7 and 8 for one document, term by term, with η on the links."""
    mean, variance = state[0], state[1] + state[2]
    above = below = of_text = of_links = 0 * mean
    for count, word in zip(counts, words, strict=True):
        above = above + (1 - ETA) * count * word / variance
        below = below + (1 - ETA) * count / variance
        of_text = of_text + (1 - ETA) * count * (mean - word) ** 2
    for out, back, (other, other_text, other_links) in zip(cites, cited_by, others, strict=True):
        above = above + ETA * (out * other / variance + back * other / (other_text + other_links))
        below = below + ETA * (out / variance + back / (other_text + other_links))
        of_links = of_links + ETA * out * (mean - other) ** 2
    weight = (1 - ETA) * counts.sum() + ETA * cites.sum()
    share = DELTA * epoch**-GAMMA
    return (
        share * np.array([above / below, of_text / weight, of_links / weight]) + (1 - share) * state
    )


def states_of(embedding):
    return np.stack([embedding.vectors, embedding.text_variance, embedding.link_variance], axis=1)


@pytest.fixture
def tiny():
    network = random_network()
    counts, links = network.counts.toarray(), network.links.toarray()
    counts[:2] = 0
    counts[:2, 0] = 3  # one distinct word, with links and without
    links[1] = links[:, 1] = 0
    links[0, 2] = 1
    return counts, links


@pytest.mark.parametrize("directed", [False, True])
def test_training_follows_the_equations(tiny, directed, monkeypatch):
    monkeypatch.setattr(geld_solver, "_ROWS_AT_ONCE", 4)
    counts, links = tiny
    settings = SETTINGS | {"dimensions": 9, "word_vectors": "pmi"}  # a slab, and part of another
    model = fit("geld", network_of(counts, links), directed=directed, **settings).model
    assert model.word_vectors.any(axis=0).all()
    links, words = links if directed else np.maximum(links, links.T), model.word_vectors
    states = [start(row, words) for row in counts]
    for epoch in range(1, EPOCHS + 1):
        states = [
            step(epoch, state, counts[i], words, links[i], links[:, i], states)
            for i, state in enumerate(states)
        ]
    assert_allclose(states_of(model.fitted), states, atol=1e-5)


@pytest.mark.parametrize("directed", [False, True])
def test_an_unseen_document_replays_the_schedule_with_neighbours_fixed(tiny, directed):
    counts, links = tiny
    model = fit("geld", network_of(counts, links), directed=directed, **SETTINGS).model
    counts, outgoing, incoming = counts[:, ::-1], links, links.T
    for i, own in enumerate(counts):
        batch = Batch(matrix([own]), matrix([outgoing[i]]), matrix([incoming[i]]), np.array([-1]))
        sides = (outgoing[i], incoming[i]) if directed else [np.maximum(links, links.T)[i]] * 2
        state = start(own, model.word_vectors)
        for epoch in range(1, EPOCHS + 1):
            state = step(epoch, state, own, model.word_vectors, *sides, states_of(model.fitted))
        assert_allclose(states_of(model.embed(batch))[0], state, atol=1e-5)


def test_variance_says_whether_words_or_links_are_mixed():
    network, labels = planted(on_subject=0.9, length=40)
    model = fit("geld", network, dimensions=4, eta=0.8).model
    one_subject, all_subjects = np.arange(200) < 160, np.arange(200) < 40
    one_subject &= np.arange(200) % 4 == 0
    one_group, all_groups = (labels == 0) & (np.arange(240) < 32), np.arange(240) < 8
    batch = unseen([one_subject, all_subjects, one_subject], [one_group, one_group, all_groups])
    _, text, links = states_of(model.embed(batch)).sum(axis=2).T
    assert text[1] > 2 * text[0] and links[2] > 2 * links[0]


def test_eta_rises_when_links_say_more_than_words():
    network, _ = planted(on_subject=0.1, length=30)
    on_links = fit("geld", network, dimensions=8).settings.eta
    # The same words, but now each document links to those whose words are most like its own.
    counts = network.counts.toarray()
    likeness = np.corrcoef(counts) - 2 * np.eye(240)
    alike = likeness >= np.sort(likeness)[:, -4:-3]
    assert fit("geld", network_of(counts, alike), word_vectors="lsa").settings.eta < on_links


@pytest.mark.parametrize("source", ["linked", "lsa", "pmi", "skip-gram", "cbow"])
def test_each_source_groups_the_words_of_a_subject(source):
    network, _ = planted(words=60, length=30, on_subject=0.9)
    found = fit("geld", network, word_vectors=source, dimensions=4, eta=0.5, word_epochs=20)
    assert found.settings.word_vectors == source
    assert purity(found.model.word_vectors, np.arange(60) % 4) > 0.95


def test_breadth_shrinks_each_dimension_by_a_power_of_its_rank():
    plain, broad = (
        fit("geld", planted()[0], word_vectors="lsa", dimensions=4, eta=0.5, breadth=breadth)
        for breadth in (0, 1)
    )
    ratios = broad.model.word_vectors.std(axis=0) / plain.model.word_vectors.std(axis=0)
    assert ratios / ratios[0] == pytest.approx([1, 1 / 2, 1 / 3, 1 / 4], rel=1e-3)


def test_word2vec_reads_past_the_ten_thousandth_word():
    from linkwise_worker.fitting.word_vectors.word2vec import _Sentences

    network = network_of([[15_000, 6_000], [0, 0], [1, 1]])
    sentences = list(_Sentences(network))
    assert [len(sentence) for sentence in sentences] == [10_000, 10_000, 1_000, 2]
    assert [word for sentence in sentences for word in sentence] == network.tokens.tolist()


def test_a_spectral_fit_loads_no_heavy_library(pytestconfig):
    program = (
        "import sys; from tests.models.networks import fit, planted; fit('geld', planted()[0]);"
        "print(*{'torch', 'gensim', 'sklearn', 'faiss'} & set(sys.modules))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=pytestconfig.rootpath)
    assert loaded.split() == []
