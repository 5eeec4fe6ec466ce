import numpy as np
from numpy.testing import assert_allclose

from linkwise_worker.describing.coherence import topic_coherence
from linkwise_worker.describing.labels import label
from linkwise_worker.describing.prose import Prose
from linkwise_worker.describing.topics import memberships, top_words
from tests.models.networks import fit, matrix, planted
from tests.support.views import base_of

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
    words = top_words(network.counts, memberships(model.vectors), np.ones(80, bool))
    assert sorted((words % 4).tolist()) == [[subject] * 10 for subject in range(4)]
    assert topic_coherence(network.counts, words).min() > 0.2


def test_a_word_that_is_unreadable_or_everywhere_describes_no_topic():
    counts = matrix([[5, 9, 1, 0], [5, 9, 1, 0], [5, 0, 0, 1], [5, 0, 0, 1]])
    members = memberships(np.array([[0.9, -0.1], [0.8, 0], [0, 0.9], [0.1, 0.7]]))
    words = top_words(counts, members, np.array([True, False, True, True]))
    assert words[:, 0].tolist() == [2, 3] and 1 not in words


def label_of(words, *pages):
    documents = [{"id": str(n), "title": t, "text": text} for n, (t, text) in enumerate(pages)]
    index = base_of(documents).words
    terms = np.array([index.lexicon.read("", word).terms[0] for word in words.split()])
    return label(Prose.of(index), np.full(len(pages), 1 / len(pages)), terms, index.idf > 0)


def test_a_label_gives_words_in_their_usual_phrases_and_prefers_those_of_titles():
    pages = [
        ("MIR", "The borrow checker reads a region. A lifetime is a region."),
        ("On MIR", "Each region has a lifetime, says the borrow checker."),
    ]
    assert label_of("checker borrow region lifetime MIR", *pages) == "MIR, borrow checker"


def test_a_phrase_does_not_cross_a_title_or_come_from_one_page():
    pages = [("Sea", "tide, salt water"), ("Sea", "tide, and salt")]
    assert label_of("tide salt sea", *pages) == "Sea, tide, salt"


def test_a_chinese_phrase_has_no_space():
    assert label_of("备份", ("", "数据备份。"), ("", "数据备份！")) == "数据备份"
