import json
import logging
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import anyio
import pytest
from prometheus_client.parser import text_string_to_metric_families

from linkwise.api import export
from linkwise.errors import TrainingError
from linkwise.logs import JsonFormatter
from linkwise.services.documents import stored as documents
from linkwise.store.editing import editing
from tests.support.api import assert_problem, exported, fetch, open_client, store
from tests.support.jobs import run_jobs
from tests.support.processes import serving, wait_for
from tests.support.stand_ins import STAND_INS


def metric(client, name, **labels):
    """The sum of the samples that have these labels; None if there is none."""
    values = [
        sample.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
        if sample.name == f"linkwise_{name}" and sample.labels.items() >= labels.items()
    ]
    return sum(values) if values else None


@pytest.fixture
def log_lines(caplog):
    caplog.set_level(logging.INFO, "linkwise")
    caplog.handler.setFormatter(JsonFormatter())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def test_a_request_is_logged_under_its_id(sqlite_client, log_lines):
    sqlite_client.get("/healthz")
    response = sqlite_client.get("/documents/a%0A%1B?private=1", headers={"x-request-id": "t-1"})
    assert response.headers["x-request-id"] == "t-1"
    [line] = log_lines()
    expected = {"request_id": "t-1", "method": "GET", "path": "/documents/a\n\x1b", "status": 404}
    assert line.items() >= expected.items()
    assert "private" not in json.dumps(line)

    replaced = sqlite_client.get("/collections", headers={"x-request-id": "<no good>"})
    assert re.fullmatch("[0-9a-f]{16}", replaced.headers["x-request-id"])
    assert log_lines()[-1]["request_id"] == replaced.headers["x-request-id"]


def test_a_fault_of_ours_is_a_problem_document(sqlite_client, log_lines, monkeypatch):
    monkeypatch.setattr(documents, "get_document", lambda *_: 1 / 0)
    response = sqlite_client.get("/documents/a")
    id = response.headers["x-request-id"]
    assert_problem(response, 500, "internal_error", id)
    assert log_lines()[0]["request_id"] == id
    assert "ZeroDivisionError" in log_lines()[0]["exception"]


def test_an_unmigrated_server_is_alive_but_not_ready(sqlite_settings, tmp_path):
    with open_client(sqlite_settings, data_dir=tmp_path) as client:
        assert client.get("/healthz").json() == {"status": "ok"}
        for path in ("/readyz", "/documents"):
            assert_problem(client.get(path), 503, "not_migrated", "linkwise migrate")
        assert metric(client, "database_up") == 0
        client.app.state.backend.database.migrate()
        assert client.get("/readyz").json() == {"status": "ok"}
        assert metric(client, "database_up") == 1


def test_a_locked_database_refuses_writes_and_serves_reads(settings, database):
    with open_client(settings, database_timeout_seconds=0.1) as client:
        with editing(database, "default"):
            response = client.post("/documents", json={"title": "T"})
            assert_problem(response, 503, "database_unavailable", "lock")
            assert int(response.headers["retry-after"]) > 0
            assert exported(client) == []
        assert store(client, {})["created"] == 1


def test_waiting_writers_keep_no_reader_waiting(client, database):
    async def shrink_the_shared_pool():
        anyio.to_thread.current_default_thread_limiter().total_tokens = 1

    client.portal.call(shrink_the_shared_pool)
    with ThreadPoolExecutor(8) as writers:
        with editing(database, "default"):
            writes = [writers.submit(store, client, {}) for _ in range(8)]
            for _ in range(20):
                assert client.get("/documents").json()["results"] == []
        assert [write.result()["created"] for write in writes] == [1] * 8


def diverge(task):
    raise TrainingError("It diverged")


def test_metrics_follow_documents_and_trainings(client, settings):
    store(client, *({"id": n, "text": f"page word{n % 3}", "links": [n + 1]} for n in range(12)))
    assert metric(client, "pending_documents", collection="default") == 12
    assert metric(client, "model_age_seconds") is None

    client.post("/train")
    run_jobs(settings, tasks=STAND_INS)
    store(client, {"id": "new"})
    for name, value in {
        "documents": 13,
        "links": 12,
        "pending_documents": 1,
        "untrained_documents": 1,
        "model_version": 1,
        "last_training_failed": 0,
    }.items():
        assert metric(client, name, collection="default") == value, name
    assert 0 <= metric(client, "model_age_seconds") < 600

    client.post("/train")
    assert metric(client, "jobs", kind="train", state="queued") == 1
    run_jobs(settings, tasks=STAND_INS | {"train": diverge}, check=False)
    assert metric(client, "jobs", kind="train", state="failed") == 1
    assert metric(client, "last_training_failed") == 1


def test_latency_labels_stay_few(sqlite_client):
    for id in "abc":
        sqlite_client.get(f"/documents/{id}")
        sqlite_client.request(f"VERB{id.upper()}", f"/{id}")
    count = "request_duration_seconds_count"
    assert metric(sqlite_client, count, method="GET", route="/documents/{id}", status="404") == 3
    assert metric(sqlite_client, count, method="other", route="unmatched") == 3


def test_every_process_reports_all_requests(sqlite_settings):
    with serving(sqlite_settings, "--no-worker", "--workers", "2") as server:
        server.client.headers["connection"] = "close"
        with ThreadPoolExecutor(4) as callers:
            replies = list(callers.map(server.client.get, ["/collections"] * 60))
        wait_for(lambda: server.log().count('"/collections"') == 60)
        for _ in range(6):
            count = metric(server.client, "request_duration_seconds_count", route="/collections")
            assert count == 60
        assert all(reply.headers["x-request-id"] in server.log() for reply in replies)


def test_exports_are_capped_and_end_when_their_reader_leaves(sqlite_settings):
    with serving(sqlite_settings, "--no-worker") as server:
        store(server.client, *({"id": f"%2F{n}", "text": "x" * 2_000_000} for n in range(8)))
        assert fetch(server.client, "%2F0")["id"] == "%2F0"  # TestClient would decode it twice
        with ExitStack() as stalled:
            for _ in range(export.MAX_EXPORTS):
                stalled.enter_context(server.client.stream("GET", "/export"))
            assert_problem(server.client.get("/export"), 503, "unavailable", "exports")
            assert server.client.get("/collections").status_code == 200
        wait_for(lambda: server.log().count('"/export"') == export.MAX_EXPORTS + 1)
        assert len(exported(server.client)) == 8
        assert "Traceback" not in server.log()
