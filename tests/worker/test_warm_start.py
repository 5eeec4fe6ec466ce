"""A training after a small change starts from the active version."""

import pytest

from linkwise_worker.jobs import warm_start
from tests.support.jobs import train
from tests.support.wiki import BOTH_MODELS, SUBJECTS, get, ids, ok, pages, post, subjects

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def page(id, subject, more=""):
    return {"id": id, "text": f"{SUBJECTS[subject]} {more}", "metadata": {"subject": subject}}


PAGES = [*pages(40), *(page(id, "sea") for id in ("moved", "gone", "untouched"))]


@pytest.fixture(autouse=True)
def _trained(client, settings, monkeypatch):
    monkeypatch.setattr(warm_start, "FEWEST_DOCUMENTS", 100)
    post(client, "/documents", PAGES)
    assert not is_warm(train(client, settings, BOTH_MODELS))


def vector(client, id):
    return get(client, f"/documents/{id}", include="embedding", model="geld")["embedding"]["vector"]


def is_warm(job):
    return any(note.startswith("Started from the last version") for note in job["notes"])


def test_it_takes_in_new_words_and_documents_edits_and_deletions(client, settings):
    moved, gone, untouched = "moved", "gone", "untouched"
    before = vector(client, untouched)
    post(client, "/documents", [page("new", "oven", "croissant"), page(moved, "sky")])
    ok(client.delete(f"/documents/{gone}"))
    assert is_warm(train(client, settings, BOTH_MODELS))

    new, old = get(client, "/models")["results"]
    assert (new["documents"], new["quality"]) == (len(PAGES), old["quality"])
    assert vector(client, untouched) == before
    for model in BOTH_MODELS["models"]:
        assert subjects(get(client, "/similar/new", model=model, limit=5)) == {"oven"}
        assert subjects(get(client, f"/similar/{moved}", model=model, limit=5)) == {"sky"}
        by_new_word = post(client, "/similar", {"text": "croissant"}, model=model, limit=5)
        assert subjects(by_new_word) == {"oven"}
        assert gone not in ids(get(client, f"/similar/{untouched}", model=model, limit=200))


def test_changes_add_up_until_the_models_are_fitted_anew(client, settings):
    warm = []
    for round in range(3):
        post(client, "/documents", [page(f"{round}/{number}", "sea") for number in range(4)])
        warm.append(is_warm(train(client, settings, BOTH_MODELS)))
    assert warm == [True, False, True]


@pytest.mark.parametrize("body", [{"warm_start": False}, {"seed": 1}, "links"], ids=str)
def test_it_starts_from_nothing_when_asked_or_when_more_has_changed(client, settings, body):
    if body == "links":
        body, hub = {}, page("hub", "sea") | {"links": [page["id"] for page in PAGES]}
        post(client, "/documents", hub)
    assert not is_warm(train(client, settings, BOTH_MODELS | body))
