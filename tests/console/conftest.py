"""One real server with its worker, and one browser. Tests share tabs, which load slowly."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from linkwise.settings import Settings
from tests.console import handbook
from tests.console.driver import API_KEY, COLLECTION, READ_KEY, Console
from tests.support.api import store
from tests.support.processes import serving, wait_for

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser(pytestconfig):
    name = pytestconfig.getoption("console_browser")
    path = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"The console's tests need one of {', '.join(PROGRAMS[name])} on PATH")
    # This channel drives a stock Firefox, where the default needs Playwright's own build.
    options = {"channel": "moz-firefox"} if name == "firefox" else {"args": CHROMIUM_FLAGS}
    with sync_playwright() as playwright:
        browser = getattr(playwright, name).launch(executable_path=path, **options)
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


def _tab(browser, server, device):
    with browser.new_context(reduced_motion="reduce", **device) as context:
        if browser.browser_type.name == "chromium":
            # It starts to intercept a little after a tab's first route is set, so a request can
            # slip past. This one matches nothing, and keeps interception on for the tests' routes.
            context.route(re.compile("^$"), lambda route: route.abort())
        yield Console(context.new_page(), server)


def _for_one_test(console):
    """Any script error, policy violation or request to another host fails the test."""
    console.page.bring_to_front()  # in Firefox, only the front tab has the focus
    yield console
    console.page.unroute_all(behavior="ignoreErrors")
    console.leave()
    for pair in console.verdicts():
        console.judge(pair, "clear")
    faults, console.faults = console.faults, []
    assert faults == []


@pytest.fixture(scope="package")
def desktop_tab(browser, server):
    yield from _tab(browser, server, DESKTOP)


@pytest.fixture(scope="package")
def phone_tab(browser, server):
    yield from _tab(browser, server, PHONE)


@pytest.fixture
def new_tab(browser, server):
    yield from _tab(browser, server, DESKTOP)


@pytest.fixture
def console(request):
    """A test that alters the tab itself, or needs its first load, also asks for `new_tab`."""
    name = "new_tab" if "new_tab" in request.fixturenames else "desktop_tab"
    yield from _for_one_test(request.getfixturevalue(name))


@pytest.fixture
def scratch(server):
    """Stores documents in a collection of the test's own, and gives its name."""

    def stored(*documents):
        store(server.client, *documents, collection="scratch")
        return "scratch"

    yield stored
    server.client.delete("/collections/scratch")


@pytest.fixture
def phone(phone_tab):
    yield from _for_one_test(phone_tab)
