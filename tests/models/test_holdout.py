import numpy as np
import pytest

from linkwise.models.holdout import hold_out
from linkwise_worker.fitting.matrices import either_way
from tests.models.networks import planted, random_network


def test_a_tenth_of_the_pairs_is_hidden_both_ways():
    links = planted()[0].links
    holdout = hold_out(links, seed=0)
    hidden = either_way(links) - either_way(holdout.links)
    assert hidden.nnz // 2 == len(holdout.sources) == either_way(links).nnz // 20
    assert hidden[holdout.rows[holdout.sources], holdout.rows[holdout.targets]].all()
    assert (holdout.links > links).nnz == 0


def test_the_score_is_the_discounted_rank_among_unlinked_documents():
    links = planted()[0].links
    holdout, linked = hold_out(links, seed=0), either_way(links).toarray() + np.eye(240)
    vectors = np.random.default_rng(0).standard_normal((240, 3))
    cosines = np.inner(*[vectors / np.linalg.norm(vectors, axis=1, keepdims=True)] * 2)
    ranks = [
        1 + np.sum(cosines[source, linked[source] == 0] >= cosines[source, target])
        for source, target in zip(holdout.sources, holdout.targets, strict=True)
    ]
    assert holdout.score(vectors) == pytest.approx(np.mean(1 / np.log2(1 + np.array(ranks))), 1e-3)


def test_too_few_links_are_left_alone():
    assert hold_out(random_network().links, seed=0) is None
