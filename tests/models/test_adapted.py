"""What the default form adds to the papers'."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linkwise.arrays import unit_rows
from linkwise.models.settings import AdjEncSettings, GeldSettings
from linkwise.models.unbatching import unbatched
from linkwise.models.version import export_models, restore_models
from linkwise.ranking.suggest.features import subject_cosines
from linkwise_worker.fitting.sizes import sized_adjenc, sized_geld
from tests.models.networks import NAMES, batch_of, fit, network_of, planted, unseen

PLAIN, _ = planted(documents=120, on_subject=0.7)
COUNTS, LINKS = PLAIN.counts.toarray(), PLAIN.links.toarray()
COUNTS[1] = COUNTS[0]
LINKS[:2] = LINKS[:, :2] = 0
LINKS[4::4, 0] = 1  # 0 and 1 are twins, but only 0 is linked to
NETWORK = network_of(COUNTS, LINKS)


@cache
def trained(name, **settings):
    return fit(name, NETWORK, epochs=3, **settings).model


@pytest.mark.parametrize(
    ("given", "documents", "sizes"),
    [
        ({}, 1, (1, 160)),
        ({}, 136, (12, 160)),
        ({}, 12_000, (64, 256)),
        ({}, 1_000_000, (64, 0)),
        ({"topics": 8}, 136, (8, 0)),
        ({"topics": 8, "details": 20}, 136, (8, 20)),
        ({"k_sparse": 20}, 136, (20, 160)),
        ({"form": "paper"}, 136, (64, 0)),
    ],
)
def test_topics_follow_the_collections_size(given, documents, sizes):
    chosen = sized_adjenc(AdjEncSettings(**given), documents)
    assert (chosen.topics, chosen.details) == sizes


def test_only_a_middling_collection_gets_wide_vectors():
    widths = [sized_geld(GeldSettings(), size).dimensions for size in (136, 12_000, 1_000_000)]
    assert widths == [160, 256, 160]
    assert sized_geld(GeldSettings(form="paper"), 12_000).dimensions == 160


@pytest.mark.parametrize("name", NAMES)
def test_a_restored_model_embeds_a_document_where_it_was_fitted(name):
    model = restore_models(*export_models({name: trained(name)}))[name]
    batch = batch_of(NETWORK)
    again = model.embed(batch).vectors
    cosines = np.vecdot(unit_rows(again), unit_rows(trained(name).fitted.vectors))
    assert cosines.min() > (0.99 if name == "geld" else 0.99999)
    assert_allclose([model.vector(row) for row in unbatched(batch)], again, atol=1e-5)
    assert not model.embed(unseen(np.zeros((1, 200)), np.zeros((1, 120)))).vectors.any()


@pytest.mark.parametrize("name", ["geld", "adjenc-x"])
def test_a_page_that_is_linked_to_is_nearer_to_strangers_than_its_twin(name):
    def lead(model):
        units = unit_rows(model.fitted.vectors)
        return float((units[np.arange(120) % 4 > 0][1:] @ (units[0] - units[1])).mean())

    assert lead(trained(name)) > 0.05 > lead(trained(name, prominence=0))
    units = unit_rows(trained(name).fitted.vectors)
    subjects = unit_rows(units[:, :-1])
    assert_allclose(subject_cosines(units[0], units, True), subjects @ subjects[0], atol=1e-5)


def test_a_small_space_keeps_the_rare_words_that_lsa_drops():
    common = planted(200, words=40, on_subject=0.7)[0].counts.toarray()
    network = network_of(np.hstack([common, np.repeat(np.eye(100), 2, axis=0)]))

    def rare_against_common(source):
        vectors = fit("geld", network, dimensions=4, word_vectors=source).model.word_vectors
        lengths = np.linalg.norm(vectors, axis=1)
        return lengths[40:].mean() / lengths[:40].mean()

    assert rare_against_common("linked") > 1 > rare_against_common("lsa")


def test_a_long_page_does_not_weigh_fully_on_every_topic():
    counts = np.vstack([COUNTS, 30 * COUNTS.sum(axis=0)])
    model = fit("adjenc", network_of(counts), epochs=3).model
    weights = -np.sort(-model.fitted.vectors[:, : model.topics], axis=1)
    assert weights.max() < 0.91 and weights[-1, 0] - weights[-1, 4] > 0.1
