"""One real service for all of these tests, and a collection for each."""

import json
import uuid

import pytest
from typer.testing import CliRunner

from linkwise.cli.main import app
from linkwise.client import Client
from linkwise.errors import LinkwiseError
from linkwise.settings import Settings
from tests.support.processes import serving

KEY = "the-write-key-of-these-tests"


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    settings = Settings(
        data_dir=tmp_path_factory.mktemp("service"),
        auto_train=False,
        api_key=KEY,
        max_body_bytes=50_000,
        max_text_bytes=10_000,
    )
    with serving(settings) as server:
        yield server


@pytest.fixture
def remote(service, monkeypatch):
    monkeypatch.setenv("LINKWISE_URL", service.url)
    monkeypatch.setenv("LINKWISE_API_KEY", KEY)
    with Client(collection=uuid.uuid4().hex) as client:
        yield client


@pytest.fixture
def linkwise(remote):
    """Runs a command, checks its exit code, and returns what it printed; parsed, with --json."""

    def run(*arguments, code=0, stdin=None):
        words = [arguments[0], "--collection", remote.collection, *map(str, arguments[1:])]
        result = CliRunner().invoke(app, words, input=stdin)
        assert result.exit_code == code, (result.output, result.exception)
        if code == 1:
            assert isinstance(result.exception, LinkwiseError), result.exception
            return result.exception.detail
        return json.loads(result.stdout) if "--json" in words else result.stdout + result.stderr

    return run
