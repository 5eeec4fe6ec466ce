"""`/search-settings`: what is stored, and when an index follows it."""

import pytest

from linkwise.services.documents.backup import back_up, restore_from
from linkwise.settings import Settings
from tests.support.api import assert_problem, open_client, store
from tests.support.jobs import run_jobs, train
from tests.support.wiki import found, get, ids, ok, post

DEFAULTS = {
    "language": "auto",
    "searchable": ["keywords", "tags", "aliases", "description"],
    "boosts": [],
    "pins": [],
    "log_days": 0,
    "pending": 0,
}
CHOSEN = {
    "language": "french",
    "searchable": ["sku", "people.name"],
    "boosts": [{"filter": {"a": None}, "factor": 2}, {"field": "at", "half_life_days": 30}],
    "pins": [{"q": "poney", "ids": ["horses"]}],
    "log_days": 7,
}
METADATA = {"sku": 47110, "tags": ["stable"], "people": [{"name": "zentrix", "note": "velmor"}]}
PAGES = [{"id": "horses", "text": "chevaux", "metadata": METADATA}, {"id": "b", "text": "autre"}]


def steer(client, **settings):
    return ok(client.patch("/search-settings", json=settings))


def finds(client, **options):
    queries = ("cheval", "47110", "zentrix", "velmor", "stable")
    return [q for q in queries if ids(post(client, "/search", {"q": q, "typos": False, **options}))]


def test_a_patch_changes_what_it_names_and_null_gives_the_default(client):
    assert get(client, "/search-settings") == DEFAULTS
    assert steer(client, **CHOSEN) == get(client, "/search-settings") == DEFAULTS | CHOSEN
    assert steer(client, **DEFAULTS | CHOSEN) == steer(client) == DEFAULTS | CHOSEN
    assert steer(client, pins=None, log_days=1) == DEFAULTS | CHOSEN | {"pins": [], "log_days": 1}
    client.delete("/collections/default")
    assert get(client, "/search-settings") == DEFAULTS


@pytest.mark.parametrize(
    ("patch", "code", "cause"),
    [
        ({"language": "klingon"}, "invalid_input", "language: must be one of auto"),
        ({"searchable": "tags"}, "invalid_input", "searchable: should be an array"),
        ({"searchable": [""]}, "invalid_input", "searchable[0]"),
        ({"searchable": [*map(str, range(33))]}, "invalid_input", "32 items"),
        ({"log_days": -1}, "invalid_input", "log_days"),
        ({"log_days": True}, "invalid_input", "log_days"),
        ({"pin": None}, "invalid_input", "pin: is not a known field"),
        ({"pins": [{"q": "?", "ids": ["a"]}]}, "invalid_input", "pins[0].q: needs a letter"),
        ({"pins": [{"q": "a", "ids": []}]}, "invalid_input", "pins[0].ids"),
        ({"pins": [{"q": q, "ids": ["a"]} for q in ("a b", "B a")]}, "invalid_input", "one query"),
        ({"boosts": [{"filter": {"$no": 1}, "factor": 2}]}, "invalid_filter", "boosts[0].filter"),
        ({"boosts": [{"filter": {"a": "x" * 2**20}, "factor": 2}]}, "limit_exceeded", "bytes"),
    ],
)
def test_bad_settings_name_their_cause_and_change_nothing(api, patch, code, cause):
    for query in ("", "?collection=new"):
        response = api.patch(f"/search-settings{query}", json={"log_days": 3} | patch)
        assert_problem(response, 422, code, cause)
    assert get(api, "/search-settings") == DEFAULTS
    assert [each["name"] for each in get(api, "/collections")["results"]] == ["default"]


def test_a_small_collection_follows_at_once_on_every_replica(api, put, sqlite_settings):
    put(*PAGES)
    with open_client(sqlite_settings) as replica:
        assert finds(api) == finds(replica) == ["stable"]
        assert steer(api, **CHOSEN)["pending"] == 0
        assert finds(api) == finds(replica) == ["cheval", "47110", "zentrix"]
        api.patch("/documents/b", json={"metadata": {"sku": "velmor"}})
        assert found(replica, "velmor") == ["b"]


def test_a_large_one_is_pending_until_the_worker_has_indexed_it(sqlite_settings):
    with open_client(sqlite_settings, backlog_documents=1) as client:
        store(client, *PAGES)
        run_jobs(sqlite_settings, fold=True, skip=["digest"])
        assert steer(client, searchable=["keywords"])["pending"] == 0 and finds(client) == []
        assert steer(client, **CHOSEN)["pending"] == get(client, "/search", q="a")["pending"] == 2
        assert found(client, "chevaux") == ["horses"]
        assert run_jobs(sqlite_settings, skip=["digest"]) == ["fold"]
        assert get(client, "/search", q="a")["pending"] == 0
        assert finds(client) == ["cheval", "47110", "zentrix"]
        assert run_jobs(sqlite_settings, skip=["digest"]) == []


def test_training_and_search_share_one_language(api, sqlite_settings):
    store(api, *PAGES, {"id": "c", "text": "other", "links": ["b"]})
    steer(api, searchable=["sku"], language="french")
    train(api, sqlite_settings)
    assert get(api, "/models")["results"][0]["settings"]["language"] == "french"
    assert finds(api) == ["cheval", "47110"]
    steer(api, language=None)
    assert finds(api) == ["47110"]  # with no training
    post(api, "/models/1/activate", None)
    assert api.post("/train", json={"language": "french", "seed": -1}).status_code == 422
    assert get(api, "/search-settings")["language"] == "auto"
    post(api, "/train", {"language": "french"})
    assert get(api, "/search-settings")["language"] == "french" and finds(api) == [
        "cheval",
        "47110",
    ]


def test_synonyms_are_read_in_the_new_language(api):
    store(api, *PAGES)
    api.put("/synonyms", json={"groups": [["journaux", "chevaux"]]})
    assert found(api, "journal", typos=False) == []
    steer(api, language="french")
    assert found(api, "journal", typos=False) == ["horses"]


def test_a_long_value_is_searched_to_its_end(api):
    store(api, {"id": "a", "text": "x", "metadata": {"description": "filler " * 900 + "zentrix"}})
    assert found(api, "zentrix") == ["a"]


def test_settings_on_trial_change_that_search_alone(api, put):
    put(*PAGES)
    steer(api, log_days=1)
    api.put("/synonyms", json={"groups": [["journaux", "chevaux"]]})
    assert finds(api, settings=CHOSEN) == ["cheval", "47110", "zentrix"]
    assert ids(post(api, "/search", {"q": "journal", "settings": CHOSEN})) == ["horses"]
    pins = {"pins": CHOSEN["pins"]}
    assert ids(post(api, "/search", {"q": "poney", "settings": pins})) == ["horses"]
    assert get(api, "/queries")["results"] == []
    assert finds(api) == ["stable"] and found(api, "poney") == []
    assert get(api, "/search-settings") == DEFAULTS | {"log_days": 1}


def test_a_backup_keeps_the_settings_and_no_query(api, sqlite_settings, tmp_path):
    steer(api, **CHOSEN)
    found(api, "something personal")
    assert get(api, "/queries")["results"]
    assert back_up(sqlite_settings, tmp_path / "backup").collections == 1
    restored = Settings(data_dir=tmp_path / "restored")
    restore_from(restored, tmp_path / "backup")
    with open_client(restored) as client:
        assert get(client, "/search-settings") == DEFAULTS | CHOSEN
        assert get(client, "/queries")["results"] == []
