"""The console's files, as the API serves them. These need no browser."""

from pathlib import Path

import pytest

import linkwise
from tests.support.api import assert_problem, open_client

FOLDER = Path(linkwise.__file__).parent / "console"
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@pytest.fixture
def anonymous(sqlite_settings):
    with open_client(sqlite_settings, api_key="a-key-that-is-not-sent") as client:
        yield client


def test_the_page_needs_no_key_and_allows_only_its_own_files(anonymous):
    reply = anonymous.get("/")
    assert (reply.status_code, reply.headers["content-type"]) == (200, "text/html; charset=utf-8")
    policy = dict(
        part.split(" ", 1) for part in reply.headers["content-security-policy"].split("; ")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}


def test_every_file_is_served_with_its_media_type(anonymous):
    files = [file for file in FOLDER.rglob("*.*") if file.name != "index.html"]
    assert {file.suffix for file in files} == set(MEDIA_TYPES)
    for file in files:
        reply = anonymous.get(f"/console/{file.relative_to(FOLDER).as_posix()}")
        assert reply.content == file.read_bytes()
        assert reply.headers["content-type"].partition(";")[0] == MEDIA_TYPES[file.suffix]


@pytest.mark.parametrize("path", ["/", "/console/main.js"])
def test_browsers_revalidate(anonymous, path):
    first = anonymous.get(path)
    assert first.headers["cache-control"] == "no-cache"
    # A proxy that compresses marks the tag as weak.
    again = anonymous.get(path, headers={"If-None-Match": f"W/{first.headers['etag']}"})
    assert (again.status_code, again.content) == (304, b"")
    other = anonymous.get("/console/logo.svg").headers["etag"]
    assert anonymous.get(path, headers={"If-None-Match": other}).content == first.content
    assert anonymous.head(path).headers["etag"] == first.headers["etag"]


def test_nothing_else_is_served(anonymous):
    for name in ["", "core", "absent.js", "..%2Fsettings.py", "%2e%2e/settings.py", "main.js%00"]:
        assert_problem(anonymous.get(f"/console/{name}"), 404, "route_not_found")
