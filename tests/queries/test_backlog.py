import pytest

from tests.support.api import assert_problem, open_client
from tests.support.jobs import run_jobs
from tests.support.wiki import SUBJECTS, get, ids, ok, post, subjects

LOAD = [{"id": f"bulk/{number}", "text": SUBJECTS["sky"]} for number in range(8)]


@pytest.fixture(params=[{"backlog_documents": 3}, {"backlog_bytes": 3 * len(SUBJECTS["sky"])}])
def behind(request, wiki_settings):
    with open_client(wiki_settings, **request.param) as client:
        post(client, "/documents", LOAD)
        yield client


def loaded(client):
    reply = get(client, "/similar/sky/01", limit=100)
    return sorted(id for id in ids(reply) if id.startswith("bulk/")), reply["pending"]


def test_the_newest_wait_for_a_fold_and_are_counted(behind, wiki_settings):
    assert loaded(behind) == (["bulk/0", "bulk/1", "bulk/2"], 5)
    run_jobs(wiki_settings, fold=True, skip=["digest"])
    assert loaded(behind) == ([document["id"] for document in LOAD], 0)


def test_deletions_and_metadata_are_never_late(behind):
    assert loaded(behind)[1] == 5
    post(
        behind,
        "/documents",
        {"id": "sky/02", "text": "rewritten", "metadata": {"subject": "secret"}},
    )
    post(behind, "/delete-documents", {"ids": ["sky/03", "bulk/7"]})
    reply = get(behind, "/similar/sky/01", limit=100, filter={"subject": "sky"})
    assert reply["pending"] == 5
    assert len(ids(reply)) == 17 and not {"sky/02", "sky/03"} & {*ids(reply)}


def test_a_waiting_document_can_be_asked_about(behind):
    assert subjects(get(behind, "/similar/bulk/7", filter={"number": {"$exists": True}})) == {"sky"}
    assert get(behind, "/variance/bulk/7")["total"] == pytest.approx(
        get(behind, "/variance/bulk/0")["total"]
    )
    assert_problem(behind.post("/similar", json={"positive": ["bulk/7"]}), 409, "document_pending")
    ok(behind.delete("/documents/bulk/7"))
    assert_problem(behind.get("/similar/bulk/7"), 404, "document_not_found")
