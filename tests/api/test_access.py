import logging

import pydantic
import pytest

from linkwise.settings import Settings
from tests.support.api import assert_problem, open_client

KEYS = {"api_key": "write-secret", "read_key": "read-secret"}
PAGE = {"id": "a", "title": "A"}
CLOSED_TO_READERS = {
    ("POST", "/documents"),
    ("PATCH", "/documents/{id}"),
    ("DELETE", "/documents/{id}"),
    ("POST", "/delete-documents"),
    ("POST", "/withdraw-documents"),
    ("POST", "/import"),
    ("POST", "/links"),
    ("DELETE", "/links"),
    ("POST", "/feedback"),
    ("POST", "/audit/dismissals"),
    ("DELETE", "/audit/dismissals"),
    ("DELETE", "/collections/{name}"),
    ("PUT", "/synonyms"),
    ("PATCH", "/search-settings"),
    ("GET", "/queries"),
    ("POST", "/train"),
    ("DELETE", "/jobs/{id}"),
    ("PATCH", "/models/{version}"),
    ("POST", "/models/{version}/activate"),
    ("POST", "/keys"),
    ("GET", "/keys"),
    ("PATCH", "/keys/{id}"),
    ("DELETE", "/keys/{id}"),
}


def bearer(key):
    return {"authorization": f"Bearer {key}"}


def test_each_route_needs_the_right_key(sqlite_settings, caplog):
    caplog.set_level(logging.DEBUG, "linkwise")
    with open_client(sqlite_settings, **KEYS) as client:
        paths = client.app.openapi()["paths"]
        routes = {(method.upper(), path) for path in paths for method in paths[path]}
        assert routes > CLOSED_TO_READERS
        for method, path in routes - {("GET", "/healthz"), ("GET", "/readyz")}:
            for headers in ({}, bearer("write-secre"), {"authorization": "Basic write-secret"}):
                response = client.request(method, path, headers=headers)
                assert_problem(response, 401, "unauthorized")
                assert response.headers["www-authenticate"] == "Bearer"
            reader = client.request(method, path, headers=bearer("read-secret"))
            assert (reader.status_code == 403) == ((method, path) in CLOSED_TO_READERS), path
            writer = client.request(method, path, headers=bearer("write-secret"))
            assert {401, 403}.isdisjoint([writer.status_code]) and reader.status_code != 401
    assert caplog.records
    assert "secre" not in repr([vars(record) for record in caplog.records])


def test_probes_and_pages_need_no_key(sqlite_settings):
    with open_client(sqlite_settings, **KEYS) as client:
        for path in (
            "/healthz",
            "/readyz",
            "/openapi.json",
            "/docs",
            "/docs/assets/swagger-ui.css",
        ):
            assert client.get(path).status_code == 200, path
        assert client.head("/healthz").status_code == client.head("/readyz").status_code == 200
        assert "://" not in client.get("/docs").text
        for path in ("/docsx", "/healthz/x", "/documents/healthz", "/nothing"):
            assert client.get(path).status_code == 401, path


def test_one_key_alone(sqlite_settings):
    with open_client(sqlite_settings, read_key="read-secret\n") as client:
        assert client.get("/documents", headers=bearer("read-secret")).status_code == 200
        response = client.post("/documents", json=PAGE, headers=bearer("read-secret"))
        assert_problem(response, 403, "read_only_key")
        for headers in ({}, bearer(""), {"authorization": b"Bearer \xff"}):
            assert_problem(client.post("/documents", headers=headers), 401, "unauthorized")


def test_without_a_key_only_local_programs_are_served(sqlite_client):
    for host in ("localhost:8000", "127.0.0.1", "[::1]:8000", "wiki.localhost"):
        headers = {"host": host, "origin": f"http://{host}"}
        assert sqlite_client.post("/documents", json=PAGE, headers=headers).status_code == 200
    for host in ("wiki.example", "localhost.example", "127.0.0.1.example:80", "mylocalhost"):
        response = sqlite_client.get("/documents", headers={"host": host})
        assert_problem(response, 403, "host_not_allowed", "--allow-anonymous")
    for origin in ("https://wiki.example", "null", "http://localhost:3000"):
        response = sqlite_client.delete("/documents/a", headers={"origin": origin})
        assert_problem(response, 403, "origin_not_allowed")
        assert "access-control-allow-origin" not in response.headers
    assert sqlite_client.get("/documents/a").status_code == 200


def test_other_hosts_are_served_with_a_key_or_when_allowed(sqlite_settings):
    host = {"host": "search.example"}
    with open_client(sqlite_settings, **KEYS) as client:
        assert client.get("/documents", headers=host | bearer("read-secret")).status_code == 200
    with open_client(sqlite_settings, allow_anonymous=True) as client:
        assert client.get("/documents", headers=host).status_code == 200
        response = client.get("/documents", headers=host | {"origin": "https://wiki.example"})
        assert_problem(response, 403, "origin_not_allowed")


@pytest.mark.parametrize("keys", [KEYS, {}], ids=["keys", "no keys"])
def test_cors_admits_the_listed_origins(sqlite_settings, monkeypatch, keys):
    monkeypatch.setenv("LINKWISE_CORS_ORIGINS", "https://a.example, https://B.example/")
    asks = {"access-control-request-method": "POST", "access-control-request-headers": "x-any"}
    with open_client(sqlite_settings, cors_origins=Settings().cors_origins, **keys) as client:
        for origin, allowed in (("https://b.example", True), ("https://c.example", False)):
            headers = {"origin": origin}
            preflight = client.options("/documents", headers=headers | asks)
            refusal = client.get("/documents/absent", headers=headers)
            assert (preflight.status_code == 200) is allowed
            for response in (preflight, refusal):
                assert ("access-control-allow-origin" in response.headers) is allowed


@pytest.mark.parametrize(
    "values",
    [
        {"api_key": "same-secret", "read_key": "same-secret"},
        {"api_key": "a secret"},
        {"api_key": " "},
        {"cors_origins": "*"},
        {"cors_origins": "wiki.example"},
    ],
)
def test_unsafe_settings_are_refused_without_showing_a_key(values):
    with pytest.raises(pydantic.ValidationError) as refusal:
        Settings(**values)
    assert "secret" not in str(refusal.value)
