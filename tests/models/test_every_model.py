from functools import cache
from pkgutil import resolve_name

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from linkwise.arrays import unit_rows
from linkwise.models.registry import MODELS
from linkwise.models.unbatching import unbatched
from linkwise_worker.fitting.interface import FitContext
from linkwise_worker.fitting.trainers import fit_model
from tests.models.networks import NAMES, batch_of, fit, network_of, planted, purity, unseen

pytestmark = pytest.mark.parametrize("name", NAMES)

NETWORK, LABELS = planted()


def small(name, size=8):
    return {"dimensions" if name == "geld" else "topics": size}


@cache
def trained(name):
    return fit(name, NETWORK, **small(name))


def test_recovers_planted_communities_that_words_alone_do_not(name):
    alone = fit(name, network_of(NETWORK.counts.toarray()), **small(name))
    found = purity(trained(name).model.fitted.vectors, LABELS)
    assert found > (0.6 if name == "adjenc" else 0.95)
    assert found > purity(alone.model.fitted.vectors, LABELS) + 0.15


def test_places_unseen_text_in_its_community(name):
    model = trained(name).model
    counts = np.arange(200) % 4 == np.arange(4)[:, None]
    vectors = model.embed(unseen(counts, np.zeros((4, 240)))).vectors
    nearest = np.argsort(-unit_rows(vectors) @ unit_rows(model.fitted.vectors).T)[:, :10]
    assert np.mean(LABELS[nearest] == np.arange(4)[:, None]) > 0.9


def test_an_unchanged_document_is_embedded_where_it_was_fitted(name):
    model = trained(name).model
    again = model.embed(batch_of(NETWORK)).vectors
    cosines = (unit_rows(again) * unit_rows(model.fitted.vectors)).sum(axis=1)
    assert cosines.mean() > (0.95 if name == "geld" else 0.99999)


def test_a_row_does_not_depend_on_its_batch(name):
    model = trained(name).model
    together = model.embed(batch_of(NETWORK))
    for row in (0, 63, 64, 239):
        for part, value in vars(model.embed(batch_of(NETWORK, [row]))).items():
            if value is not None:
                assert_array_equal(value[0], getattr(together, part)[row])
    assert model.embed(batch_of(NETWORK, slice(0))).vectors.shape == (0, 8)


def test_one_document_gets_the_vector_that_a_batch_gives_it(name):
    model = trained(name).model
    linkless = unseen(np.vstack([np.arange(200) % 3, np.zeros(200)]), np.zeros((2, 240)))
    for batch in (batch_of(NETWORK, [0, 239]), linkless):
        alone = [model.vector(row) for row in unbatched(batch)]
        assert_allclose(alone, model.embed(batch).vectors, atol=1e-6)


def test_restores_from_json_and_read_only_arrays(name):
    model = trained(name).model
    facts, stored = model.export()
    stored = {key: array.copy() for key, array in stored.items()}
    for array in stored.values():
        array.flags.writeable = False
        assert array.dtype == np.float32
    restored = resolve_name(MODELS[name].inference).restore(
        orjson.loads(orjson.dumps(facts)), stored
    )
    batch = batch_of(NETWORK)
    assert_array_equal(restored.embed(batch).vectors, model.embed(batch).vectors)
    assert np.shares_memory(restored.fitted.vectors, stored["vectors"])


def test_automatic_choices_are_filled_in_and_a_seed_repeats(name):
    chosen = trained(name).settings
    assert "auto" not in chosen.model_dump(exclude={"word_epochs"}).values()
    progress = []
    first, again, other = (
        fit_model(name, NETWORK, chosen, FitContext(seed, "cpu", None, report))
        for seed, report in ((1, progress.append), (1, id), (2, id))
    )
    assert first.settings == chosen
    assert_array_equal(first.model.fitted.vectors, again.model.fitted.vectors)
    assert not np.array_equal(first.model.fitted.vectors, other.model.fitted.vectors)
    assert progress == sorted(progress) and progress[0] >= 0 and progress[-1] == 1


def test_a_hub_is_placed_among_its_neighbours(name):
    network, labels = planted(documents=1200, groups=2, on_subject=0.6)
    links = network.links.toarray()
    links[2::2, 0] = 1
    network = network_of(network.counts.toarray(), links)
    model = fit(name, network, epochs=3, **small(name)).model
    hub = model.embed(batch_of(network, [0])).vectors[0]
    assert unit_rows(hub) @ unit_rows(model.fitted.vectors[0]) > 0.9
    assert not labels[np.argsort(-unit_rows(model.fitted.vectors) @ hub)[:10]].any()


@st.composite
def odd_networks(draw):
    documents, words = draw(st.integers(1, 5)), draw(st.integers(0, 4))
    counts = draw(arrays(np.int64, (documents, words), elements=st.sampled_from([0, 1, 2, 500])))
    links = draw(arrays(bool, (documents, documents))) & ~np.eye(documents, dtype=bool)
    return network_of(counts, links)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(network=odd_networks(), size=st.sampled_from([1, 40, "auto"]), other=st.booleans())
@pytest.mark.filterwarnings("error")
def test_any_network_trains_and_only_empty_documents_lack_a_position(name, network, size, other):
    if name == "geld":
        variant = {"word_vectors": "pmi", "directed": True, "delta": 1, "eta": 1}
    else:
        variant = {"noise": 0.25, "contraction": 0.1, "k_sparse": True}
    model = fit(name, network, epochs=3, **small(name, size), **(variant if other else {})).model
    has_words = network.counts.sum(axis=1) > 0
    has_links = (network.links + network.links.T).sum(axis=1) > 0
    assert model.word_vectors.shape == (len(network.words), model.fitted.vectors.shape[1])
    assert size in ("auto", model.word_vectors.shape[1])
    for embedding in (model.fitted, model.embed(batch_of(network))):
        assert all(part is None or np.isfinite(part).all() for part in vars(embedding).values())
        assert embedding.vectors.dtype == np.float32
        assert embedding.vectors[has_words & ~has_links].any(axis=1).all()
        assert_allclose(embedding.vectors[~has_words & ~has_links], 0)
