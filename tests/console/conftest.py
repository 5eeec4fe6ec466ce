"""One real server with its worker, one browser, and a fresh tab for each test."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from linkwise.settings import Settings
from tests.console import handbook
from tests.console.driver import API_KEY, COLLECTION, READ_KEY, Console
from tests.support.api import store
from tests.support.processes import serving, wait_for

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"The console's tests need one of {', '.join(BROWSERS)} on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    settings = Settings(
        data_dir=tmp_path_factory.mktemp("console"),
        api_key=API_KEY,
        read_key=READ_KEY,
        auto_train=False,
        quiet_seconds=3600,  # no job but those that a test asks for
    )
    with serving(settings) as server:
        client, where = server.client, {"collection": COLLECTION}
        store(client, *handbook.documents(), collection=COLLECTION)
        job = client.post("/train", params=where, json=handbook.TRAINING).json()
        assert server.await_job(job["id"])["state"] == "succeeded"
        wait_for(lambda: client.get("/map", params=where).is_success, "the map")
        yield server


@contextmanager
def _tab(browser, server, **device):
    """Any script error, policy violation or request to another host fails the test."""
    context = browser.new_context(reduced_motion="reduce", **device)
    console = Console(context.new_page(), server)
    yield console
    console.page.unroute_all(behavior="ignoreErrors")
    context.close()
    for source, target in console.verdicts():
        console.judge((source, target), "clear")
    assert console.faults == []


@pytest.fixture
def console(browser, server):
    with _tab(browser, server, viewport={"width": 1280, "height": 800}) as console:
        yield console


@pytest.fixture
def phone(browser, server):
    with _tab(browser, server, viewport={"width": 360, "height": 740}, has_touch=True) as console:
        yield console
