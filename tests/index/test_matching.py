"""The search kernels, each against a plain reading of the documents, in one segment or several."""

import math
import random
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from linkwise.index.search import Factors, Reading, Steering, WordMatch
from linkwise.index.search.vocabulary import Vocabulary, pack_vocabulary
from linkwise.index.selection import Selection
from linkwise.text.search_query import parse_query
from tests.support.fuzz import PLAIN_QUERIES, answer, odd_documents, odd_text
from tests.support.views import base_of, written_to

WORDS = ["red", "fig", "oak", "sun"]


def lines(most):
    return st.lists(st.sampled_from([*WORDS, "of", ","]), max_size=most).map(" ".join)


documents = st.fixed_dictionaries(
    {"id": st.sampled_from("1234567"), "title": lines(3), "text": lines(12)}
)
histories = st.lists(st.lists(documents, min_size=1, max_size=5), min_size=1, max_size=3)
some_ids = st.sets(st.sampled_from("1234567"), max_size=2)


class Indexed:
    """A base and later writes, less the documents that were deleted or are hidden."""

    def __init__(self, history, deleted, hidden):
        batches = [{document["id"]: document for document in batch} for batch in history]
        view = base_of(batches[0].values())
        for batch in batches[1:]:
            view = written_to(view, batch.values())
        self.view = view = written_to(view, [], sorted(deleted))
        latest = {id: document for batch in batches for id, document in batch.items()}
        self.documents = {id: d for id, d in latest.items() if id not in deleted | hidden}
        mask = np.zeros(view.catalogue.size, bool)
        mask[[*map(view.catalogue.row, self.documents)]] = True
        self.visible = Selection(mask, is_filtered=True)

    def match(self, q, naming=0, factors=None, **options):
        view = self.view
        query = parse_query(q, view.search.analyser, **options)
        return WordMatch(view.search, view.graph, query, self.visible, naming, Steering(factors))

    def relevance(self, q):
        scores = self.match(q).scores
        return self.by_id(scores.rows(), 2 * scores.signals(scores.rows())[0])

    def by_id(self, rows, values):
        return dict(zip(map(self.view.catalogue.id, rows.tolist()), values.tolist(), strict=True))


def content(text):
    return [word for word in text.split() if word in WORDS]


def rarity(holders, count):
    return math.log((count + 1) / (holders + 0.5))


def bm25f(documents, asked):
    """As a share of the highest possible score."""
    fields = {"title": (4, 0.5), "text": (1, 0.6)}
    frequencies = {word: dict.fromkeys(documents, 0) for word in asked}
    for field, (weight, b) in fields.items():
        bags = {id: content(document[field]) for id, document in documents.items()}
        mean = max(fmean([*map(len, bags.values())] or [0]), 1)
        for id, bag in bags.items():
            for word in asked:
                frequencies[word][id] += weight * bag.count(word) / (1 - b + b * len(bag) / mean)
    held = {word: {id: f for id, f in each.items() if f} for word, each in frequencies.items()}
    weights = {word: rarity(len(each), len(documents)) for word, each in held.items() if each}
    scores = {}
    for word, weight in weights.items():
        for id, f in held[word].items():
            scores[id] = scores.get(id, 0) + weight / sum(weights.values()) * f / (f + 1.8)
    return scores


@settings(max_examples=100)
@given(histories, some_ids, some_ids, st.sets(st.sampled_from(WORDS), min_size=1))
def test_relevance_is_bm25f_among_the_visible_documents(history, deleted, hidden, asked):
    indexed = Indexed(history, deleted, hidden)
    found = indexed.relevance("; ".join(sorted(asked)))
    assert found == pytest.approx(bm25f(indexed.documents, asked), rel=1e-4)


@given(histories, some_ids, some_ids, st.sampled_from(WORDS))
def test_a_passage_scores_by_its_own_length_and_its_pages_title(history, deleted, hidden, word):
    indexed = Indexed(history, deleted, hidden)
    texts = {id: document["text"].split() for id, document in indexed.documents.items()}
    mean, expected = max(fmean([*map(len, texts.values())] or [0]), 1), {}
    for id, text in texts.items():
        frequency = text.count(word) / (0.5 + 0.5 * len(text) / mean)
        if frequency := frequency + (word in indexed.documents[id]["title"]):
            expected[id] = frequency / (frequency + 0.8)
    match = indexed.match(word)
    rows = match.scores.rows()
    found = indexed.by_id(rows, np.asarray(Reading(match, rows).best_scores))
    assert found == pytest.approx(expected, rel=1e-4)


@settings(max_examples=100)
@given(histories, some_ids, some_ids, st.lists(st.sampled_from([*WORDS[:2], "of"]), min_size=1))
def test_a_phrase_is_found_across_punctuation_within_one_field(history, deleted, hidden, phrase):
    indexed, wanted = Indexed(history, deleted, hidden), " ".join(phrase[:4])
    expected = {
        id
        for id, document in indexed.documents.items()
        for field in ("title", "text")
        if wanted in " ".join(document[field].replace(",", "").split())
    }
    assert indexed.relevance(f'"{wanted}"').keys() == expected


def test_lists_long_enough_to_let_other_threads_run_are_scored_alike():
    written = [{"id": str(n), "title": "", "text": "fig " * (1 + n % 3)} for n in range(5500)]
    indexed = Indexed([written], set(), {"7"})
    assert indexed.relevance("fig") == pytest.approx(bm25f(indexed.documents, ["fig"]), rel=1e-4)


def zipf_text(draw, most):
    return " ".join(f"w{int(60 ** draw.random())}x" for _ in range(draw.randint(1, most)))


@pytest.fixture(scope="module")
def crowd():
    draw = random.Random(0)
    written = [
        {"id": f"{n:04}", "title": zipf_text(draw, 3), "text": zipf_text(draw, 30)}
        | {"aliases": [zipf_text(draw, 2)] * (n % 40 == 0)}
        for n in range(3000)
    ]
    return Indexed([written[:2900], written[2800:]], {"0007"}, {"0008", "2950"})


def test_passing_over_blocks_gives_the_results_that_scoring_every_match_does(crowd):
    draw, ranks = random.Random(1), crowd.view.catalogue.id_ranks
    for _ in range(150):
        by_row = np.array(draw.choices([0, 0.2, 1, 5], [1, 9, 80, 2], k=len(ranks)), np.float32)
        factors = draw.choice([None, Factors.of(by_row)])
        q, count = zipf_text(draw, 7), draw.choice([1, 16, 100])
        scores = crowd.match(q, 1, factors, needs_all=draw.random() < 0.2).scores
        rows = scores.rows()
        every = scores.signals(rows).sum(axis=0) * (by_row[rows] if factors else 1)
        order = np.lexsort((ranks[rows], -every))[:count]
        found, found_scores = scores.best(count)
        assert (found.tolist(), found_scores.tolist()) == (
            rows[order].tolist(),
            every[order].tolist(),
        ), q


def test_a_word_that_was_sought_before_is_answered_as_at_first(crowd):
    draw, view = random.Random(2), crowd.view
    queries = [(zipf_text(draw, 5), draw.random() < 0.3) for _ in range(60)]
    queries += [(q, False) for q in ('"w1x w2x"', "w1x_w2x", "W1X", "w1x-w2x", "w1xw2x")]

    def ask(q, prefix):
        return orjson.dumps(answer(view, q, prefix=prefix))

    at_first = []
    for query in queries:
        view.search.__dict__.pop("holders", None)
        at_first.append(ask(*query))
    assert [ask(*query) for query in queries * 2] == at_first * 2
    assert view.search.holders.size > 0


words = st.text("abcdéж", min_size=1, max_size=7)


@settings(max_examples=200)
@given(st.sets(words, max_size=30), words, st.sampled_from([1, 2]))
def test_near_words_and_completions_are_all_found(known, typed, edits):
    vocabulary = Vocabulary(pack_vocabulary([((w, 0, (), False, False), 1) for w in known]))
    near = {word for _, word, _ in vocabulary.near(typed, edits)}
    assert near == {word for word in known if 0 < OSA.distance(typed, word) <= edits}
    choices = vocabulary.find([], 0, typed[:2], 1)
    completions = [] if choices is None else [vocabulary.words[n >> 16] for n in choices]
    assert sorted(completions) == sorted(word for word in known if word.startswith(typed[:2]))


def test_threads_that_share_a_view_get_the_answers_that_one_would():
    draw = random.Random(0)
    crowd = [{"id": f"c{n}", "title": "", "text": "kiln glaze " * (1 + n % 3)} for n in range(5500)]
    view = written_to(base_of(crowd), odd_documents(draw, 20))
    queries = [f"kiln {odd_text(draw, 4)}" for _ in range(60)] + PLAIN_QUERIES

    def ask(q):
        return orjson.dumps(answer(view, q))

    with ThreadPoolExecutor(6) as pool:
        together = [*pool.map(ask, queries * 3)]
    assert together == [*map(ask, queries)] * 3
