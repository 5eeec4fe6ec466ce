"""The real app, called in process."""

import json
from urllib.parse import quote

from fastapi.testclient import TestClient

from linkwise.api.app import create_app


def open_client(settings, **changes):
    """A context manager. `changes` override settings."""
    app = create_app(type(settings)(**dict(settings) | changes))
    return TestClient(app, base_url="http://localhost")


def assert_problem(response, status, code, *mentions):
    """The reply is a problem document whose `detail` holds each of `mentions`."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert (problem["status"], problem["code"]) == (status, code), problem
    for mention in mentions:
        assert mention in problem["detail"]


def store(client, *documents, collection="default"):
    """Upsert, and return the reply. A document without a title or a text gets a title."""
    rows = [row if {"title", "text"} & set(row) else {"title": "Page", **row} for row in documents]
    response = client.post("/documents", params={"collection": collection}, json=rows)
    assert response.status_code == 200, response.text
    return response.json()


def document_path(id):
    return f"/documents/{quote(id, safe='')}"


def fetch(client, id, collection="default"):
    response = client.get(document_path(id), params={"collection": collection})
    assert response.status_code == 200, response.text
    return response.json()


def exported(client, collection="default"):
    response = client.get("/export", params={"collection": collection})
    assert response.status_code == 200, response.text
    return [json.loads(line) for line in response.content.splitlines()]
