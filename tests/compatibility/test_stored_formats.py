import gzip
import json
import tarfile
from contextlib import closing

import pytest

from linkwise.settings import Settings
from linkwise.store.database import Database
from tests.compatibility.make_fixture import FIXTURES, ask
from tests.support.api import assert_problem, fetch, open_client, store
from tests.support.jobs import run_jobs, train
from tests.support.wiki import SUBJECTS, get, ids


def assert_holds(found, expected):
    """A later release may add fields, and round differently."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(found[name], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(expected, abs=1e-4) if type(expected) is float else expected)


@pytest.fixture(params=["format-1"])
def released(request, tmp_path):
    """Settings on the migrated folder, and what the release answered."""
    name = request.param
    with tarfile.open(FIXTURES / name / "data.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    answers = json.loads(gzip.decompress((FIXTURES / name / "answers.json.gz").read_bytes()))
    settings = Settings(data_dir=tmp_path / "data", auto_train=False)
    with closing(Database(settings)) as database:
        database.migrate()
    return settings, answers


def test_a_released_data_folder_opens_whole_and_trains_on(released, caplog):
    settings, answers = released
    with open_client(settings) as client:
        for _ in ("as stored", "with its indexes rebuilt"):
            for method, path, expected in answers:
                assert_holds(ask(client, method, path), expected)
            nearest = get(client, "/words", word="mast", limit=3)
            assert nearest == get(client, "/words", word="mast", limit=3, model=nearest["model"])
            assert {hit["word"] for hit in nearest["results"]} < {*SUBJECTS["sea"].split()}
            suggestions = get(client, "/suggest-links", id="sea/mast-sail", limit=1000)
            assert suggestions["calibrated"]
            assert "海/Ünïcode" in ids(suggestions)
            assert not {"sky/comet-orbit", "oven/loaf-crust"} & {*ids(suggestions)}
            links = get(client, "/audit", kind="odd-links", min_score=0)["results"]
            assert links and all(0 < link["score"] < 1 and link["reason"] for link in links)
            run_jobs(settings, fold=True, skip=["digest"])
        assert train(client, settings)["version"] == 3
        assert [tuple(each.values()) for each in get(client, "/feedback")["results"]] == [
            ("sea/mast-sail", "oven/loaf-crust", "reject", None, False),
            ("sea/mast-sail", "sky/comet-orbit", "accept", None, False),
        ]
        text = "Intro\n## Rigging\n[[comet orbit#Tail]]"
        store(client, {"id": "sea/mast-sail", "text": text, "format": "markdown"})
        rewritten = fetch(client, "sea/mast-sail")
        assert rewritten["fragments"] == {"sky/comet-orbit": ["tail"]}
        assert (rewritten["sections"][0]["id"], len(rewritten["rejected"])) == ("rigging", 1)
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


def test_a_collection_too_large_to_serve_without_its_base_waits_for_the_worker(released):
    settings, _ = released
    with open_client(settings, backlog_documents=3) as client:
        for path in ("/readyz", "/search?q=mast"):
            assert_problem(client.get(path), 503, "indexes_outdated", "worker")
        assert client.get("/documents/sea/mast-sail").status_code == 200
        assert "fold" in run_jobs(settings, skip=["digest"])
        assert client.get("/readyz").status_code == 200
        reply = get(client, "/search", q="mast", limit=1000)
        assert reply["pending"] == 0 and "sea/mast-sail" in ids(reply)
