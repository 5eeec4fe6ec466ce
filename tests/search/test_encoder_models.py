"""`model=encoder` and `model=geld-encoder`, with the real encoder and no training."""

import json

import numpy as np
import openai
import pytest
from numpy.testing import assert_allclose

from linkwise.arrays import unit_rows
from linkwise.arrays.ragged import Ragged
from linkwise.models import geld_encoder
from linkwise.models.encoder.onnx import open_local
from tests.models.networks import purity
from tests.support.api import assert_problem, open_client, store
from tests.support.encoder import MODEL, settle
from tests.support.jobs import train
from tests.support.wiki import BOTH_MODELS, get, ids, pages, post

MODELS = ["encoder", "geld-encoder"]
SUBJECTS = ["The oven bakes bread. ", "A comet crosses the sky. ", "The ferry leaves the harbour. "]
NOTES = [
    {"id": "car", "title": "Garage", "text": "The mechanic fixed the automobile's engine."},
    {"id": "tyre", "title": "Tyres", "text": "Check the wheels of your car.", "links": ["car"]},
    {"id": "stub", "title": "Ticket 4711", "text": "Done on Friday.", "links": ["car", "tyre"]},
    {"id": "pay", "title": "Salaries", "text": "Wages are transferred on the last Friday."},
    {"id": "one", "text": "\n\n".join(f"Loaf {n}. " + SUBJECTS[0] * 25 for n in range(3))},
    {"id": "many", "text": "\n\n".join(subject * 22 for subject in SUBJECTS)},
    {"id": "thai", "text": "สำรองข้อมูล", "links": ["pay"]},
]


@pytest.fixture
def notes(on):
    with open_client(on) as client:
        store(client, *NOTES)
        settle(on)
        yield client


def embedding(client, id, model):
    return get(client, f"/documents/{id}", include="embedding", model=model)["embedding"]


def exported(client, model):
    lines = client.get("/export", params={"vectors": model}).content.splitlines()
    return {row["id"]: row["vector"] for row in map(json.loads, lines)}


def test_links_move_a_page_and_the_plain_encoder_does_not(notes):
    assert ids(get(notes, "/similar/stub", model="encoder", include_linked=True))[0] == "pay"
    assert ids(get(notes, "/similar/stub", model="geld-encoder"))[0] in ("car", "tyre")
    query = {"text": "vehicle repair"}
    plain, moved = (post(notes, "/similar", query, model=model)["results"] for model in MODELS)
    scores = [next(h["score"] for h in hits if h["id"] == "stub") for hits in (plain, moved)]
    assert scores[1] > scores[0] + 0.05


@pytest.mark.parametrize("model", MODELS)
def test_every_ranked_route_takes_it(notes, model):
    cars = {"car", "tyre", "stub"}
    found = get(notes, "/search", q="vehicle repair", model=model)
    assert (found["model"], found["notes"]) == (model, []) and ids(found)[0] in cars
    assert ids(post(notes, "/suggest-links", {"text": "vehicle repair"}, model=model))[0] in cars
    assert ids(post(notes, "/similar", {"positive": ["car"]}, model=model))[0] == "tyre"
    for subject in ({"word": "vehicle"}, {"id": "car"}, {"text": "driving"}):
        words = [hit["word"] for hit in get(notes, "/words", model=model, **subject)["results"]]
        assert {"car", "Garage", "mechanic"} & set(words[:2]), words
    assert "car" not in str(get(notes, "/words", model=model, word="cars")["results"])


@pytest.mark.parametrize("model", MODELS)
def test_every_route_hands_out_the_same_vectors(notes, model):
    store(notes, {"id": "new", "title": "Holidays"}, NOTES[3] | {"text": "Cats purr"})
    encoder, vectors = open_local(MODEL, download=False), exported(notes, model)
    assert vectors.pop("thai") is None
    for id, vector in vectors.items():
        assert_allclose(embedding(notes, id, model)["vector"], vector, atol=1e-6)
    changes = get(notes, "/changes", vectors=model)
    assert (changes["model"], changes["dimensions"]) == (model, 384)
    assert {e["id"]: e["vector"] for e in changes["results"] if e["vector"]} == vectors

    # Neither these two nor a draft have been through the worker.
    assert_allclose(vectors["new"], encoder.encode("Holidays", ""), atol=1e-6)
    assert_allclose(vectors["pay"], encoder.encode("Salaries", "Cats purr"), atol=1e-6)
    assert ids(get(notes, "/similar/new", model=model))
    reply = post(notes, "/embed", [{"title": "Holidays"}, {"text": "สำรอง"}], model=model)
    assert (reply["model"], reply["version"]) == (model, None)
    assert [e["vector"] for e in reply["embeddings"]] == [vectors["new"], None]
    client = openai.OpenAI(base_url="http://localhost/v1", api_key="unused", http_client=notes)
    made = client.embeddings.create(model=model, input=["Holidays"], dimensions=384)
    assert made.model == model
    assert_allclose(made.data[0].embedding, vectors["new"], atol=1e-6)

    cosine = unit_rows(np.array(vectors["stub"])) @ encoder.encode("Ticket 4711", "Done on Friday.")
    assert (cosine > 0.999) == (model == "encoder")


def test_variance_says_how_far_parts_and_neighbours_scatter(notes):
    one, many, stub, thai = (
        get(notes, f"/variance/{id}", model="geld-encoder")
        for id in ("one", "many", "stub", "thai")
    )
    assert many["text"] > 3 * one["text"] and one["links"] == 0 < stub["links"]
    assert stub["total"] == pytest.approx(sum(embedding(notes, "stub", "geld-encoder")["variance"]))
    assert thai["total"] is embedding(notes, "stub", "encoder")["variance"] is None
    ranked = get(notes, "/variance", model="geld-encoder")["results"]
    assert (ranked[0]["id"], ranked[0]["score"]) == ("many", pytest.approx(many["total"]))
    assert many["percentile"] > 90 and len(ranked) == 6


def test_what_they_lack_is_refused_with_the_cause(notes, api):
    assert_problem(notes.get("/export?vectors=encoder@1"), 422, "invalid_input", "no versions")
    assert notes.get("/variance?model=encoder").status_code == 422
    for path in ("/search?q=car&", "/similar/car?", "/words?word=car&", "/variance?"):
        reply = api.get(f"{path}model=geld-encoder")
        assert_problem(reply, 409, "model_not_ready", "LINKWISE_ENCODER")


def test_a_training_reports_on_them_and_leaves_them_as_they_are(on):
    with open_client(on) as client:
        store(client, *pages(40))
        settle(on)
        before = exported(client, "geld-encoder")
        train(client, on, BOTH_MODELS)
        assert exported(client, "geld-encoder") == before
        methods = get(client, "/models")["results"][0]["quality"]["unseen"]["methods"]
        assert min(methods[model]["recall_at_10"] for model in MODELS) > 0.1
        both = get(client, "/documents/sea/00", include="embedding,topics", model="encoder")
        assert both["topics"] and len(both["embedding"]["vector"]) == 384
        assert_problem(client.get("/topics?model=encoder"), 422, "invalid_input", "no topics")


def test_prefixes_go_before_queries_and_texts(notes, on):
    prefixes = {"encoder_query_prefix": "query: ", "encoder_text_prefix": "passage: "}
    prefixed, encoder = on.model_copy(update=prefixes), open_local(MODEL, download=False)
    assert "encode" in settle(prefixed)
    assert settle(prefixed.model_copy(update={"encoder_query_prefix": "ask: "})) == []
    with open_client(prefixed) as client:
        stored = embedding(client, "pay", "encoder")["vector"]
        assert_allclose(stored, encoder.encode("passage: Salaries", NOTES[3]["text"]), atol=1e-3)
        draft = post(client, "/embed", NOTES[3], model="encoder")["embeddings"][0]["vector"]
        assert_allclose(draft, stored, atol=1e-3)
        reply = post(client, "/v1/embeddings", {"model": "encoder", "input": "money"})
        query = encoder.encode("", "query: money")
        assert_allclose(reply["data"][0]["embedding"], query, atol=1e-6)
        hit = get(client, "/search", q="money", alpha=1)["results"][0]
        assert (hit["id"], hit["score"]) == ("pay", pytest.approx(query @ stored, abs=1e-3))
    assert "encode" in settle(on)


def test_links_move_pages_further_where_held_out_ones_bear_that_out(monkeypatch):
    groups = np.arange(600) // 6
    vectors = unit_rows(np.random.default_rng(0).normal(size=(600, 64)))
    links = (groups[:, None] == groups) & ~np.eye(600, dtype=bool)
    given = Ragged.from_pairs(*[np.arange(600)] * 2, 600), Ragged.from_pairs(*links.nonzero(), 600)
    chosen = geld_encoder.solve_pages(vectors, *given).vectors
    monkeypatch.setattr(geld_encoder, "hold_out", lambda links, seed: None)
    usual = geld_encoder.solve_pages(vectors, *given).vectors
    assert purity(vectors, groups) < 0.1 and purity(chosen, groups) > 0.99
    kept, usually_kept = (np.vecdot(unit_rows(own), vectors).mean() for own in (chosen, usual))
    assert kept < usually_kept - 0.1
