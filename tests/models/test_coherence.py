import numpy as np
from numpy.testing import assert_allclose

from linkwise_worker.fitting.coherence import top_words, topic_coherence
from tests.models.networks import fit, matrix, planted

COUNTS = matrix([[1, 3, 0, 1, 1, 1], [2, 1, 0, 0, 1, 1], [0, 0, 1, 0, 1, 1], [0, 0, 1, 0, 1, 1]])


def test_npmi_of_pairs():
    pairs = np.array([[0, 1], [0, 2], [0, 3], [0, 4], [4, 5]])
    assert_allclose(topic_coherence(COUNTS, pairs), [1, -1, 0.5, 0, 1], atol=1e-6)


def test_a_topic_scores_the_mean_of_its_pairs_and_zero_without_any():
    assert_allclose(topic_coherence(COUNTS, np.array([[3, 1, 0]])), [2 / 3], atol=1e-6)
    assert topic_coherence(COUNTS, np.array([[3], [1]])).tolist() == [0, 0]


def test_each_planted_subject_becomes_a_coherent_topic():
    network, _ = planted(words=80, length=15, on_subject=0.8)
    model = fit("adjenc-x", network, topics=4, epochs=5).model
    words = top_words(network.counts, model.word_vectors)
    assert sorted((words % 4).tolist()) == [[subject] * 10 for subject in range(4)]
    assert topic_coherence(network.counts, words).min() > 0.2
