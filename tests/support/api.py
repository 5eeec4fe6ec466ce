"""The real app, called in process."""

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
