import pytest

from tests.support.api import assert_problem, open_client
from tests.support.jobs import train
from tests.support.wiki import get, ids, post

EVERY_MODEL = {"models": {"geld": {}, "adjenc": {}, "adjenc-x": {}}}
COLLECTIONS = {
    "one-document": [{"id": "a", "text": "backups run nightly"}],
    "three-titles": [
        {"id": "a", "title": "Backups", "links": ["b"]},
        {"id": "b", "title": "Restoring backups"},
        {"id": "c", "title": "Lunch menu"},
    ],
    "stop-words": [{"id": "a", "text": "to be or not to be"}, {"id": "b", "text": "?!"}],
    "links-to-nowhere": [
        {"id": n, "text": "the same page", "links": ["x"]} for n in "abcdefghijkl"
    ],
}
NEED_A_MODEL = [
    "/similar/a?model=geld",
    "/words?id=a",
    "/variance/a",
    "/variance",
    "/topics",
    "/topics/0",
]


def test_an_empty_collection_answers_with_nothing(client):
    for path in ("/similar", "/suggest-links"):
        reply = post(client, path, {"text": "backups"})
        assert (reply["results"], reply["version"], reply["pending"]) == ([], None, 0)
    assert get(client, "/suggest-links")["results"] == get(client, "/audit")["results"] == []
    for q in ("backups", '"nightly backups"', "backups -nightly"):
        for path in ("/search", "/passages"):
            assert get(client, path, q=q)["results"] == []


def test_before_training_words_and_links_answer(client):
    post(client, "/documents", COLLECTIONS["three-titles"])
    assert ids(get(client, "/similar/a", limit=50)) == ["b", "c"]
    assert ids(get(client, "/suggest-links", id="a")) == ["c"]
    draft = post(client, "/suggest-links", {"text": "See the lunch menu."})
    assert (ids(draft)[0], draft["calibrated"], draft["version"]) == ("c", True, None)
    for path in NEED_A_MODEL:
        assert_problem(client.get(path), 409, "model_not_ready")
    assert_problem(client.post("/embed", json={"text": "backups"}), 409, "model_not_ready")


@pytest.mark.parametrize("name", COLLECTIONS)
def test_every_model_trains_and_every_route_answers(sqlite_settings, name):
    documents = COLLECTIONS[name]
    others = [document["id"] for document in documents[1:]]
    with open_client(sqlite_settings) as client:
        post(client, "/documents", documents)
        train(client, sqlite_settings, EVERY_MODEL, skip=())
        for path in [*NEED_A_MODEL, "/map", "/suggest-links"]:
            assert get(client, path)["version"] == 1
        assert sorted(ids(get(client, "/similar/a", limit=50))) == others
        suggested = get(
            client, "/suggest-links", id="a", limit=50, include_linked=True, explain=True
        )
        assert sorted(ids(suggested)) == others
        for model in EVERY_MODEL["models"]:
            placed = [] if name == "stop-words" else others
            assert sorted(ids(get(client, "/similar/a", model=model, limit=50))) == placed

        post(client, "/delete-documents", {"ids": ["a", *others]})
        assert (
            ids(post(client, "/similar", {"text": "backups"}))
            == ids(get(client, "/variance"))
            == []
        )
