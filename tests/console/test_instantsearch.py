"""The InstantSearch recipe, as docs/recipes.md gives it, on a page of another origin."""

import json
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.api import store
from tests.support.postgres import find_program
from tests.support.processes import serving
from tests.support.wiki import get, ok, post

ROOT = Path(__file__).parents[2]
PAGE = """<!doctype html><meta charset="utf-8">
<div id="box"></div><div id="teams"></div><div id="hits"></div><div id="pages"></div>
<script src="instantsearch.js"></script><script src="recipe.js"></script>"""
NOTES = [
    {"id": f"{n:02}", "title": f"Note {n:02}", "text": "Fire the kiln slowly."}
    | {"metadata": {"team": "clay" if n < 24 else 7, "open": True, "cost": n}}
    for n in range(30)
]
ODD = {"id": "odd", "title": "🔥 <b>Kilns</b> & more", "text": "😀 A kiln <img src=x> is hot."}
ODD["metadata"] = {"team": "a:b", "open": True}
SECRET = {"id": "secret", "title": "Kiln", "metadata": {"team": "secret"}}


@pytest.fixture
def site(tmp_path):
    (folder := tmp_path / "site").mkdir()
    modules = find_program("tsc", ROOT / "tests/typescript/node_modules/.bin").parents[1]
    library = modules / "instantsearch.js/dist/instantsearch.production.min.js"
    shutil.copy(library, folder / "instantsearch.js")
    (folder / "index.html").write_text(PAGE)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_typing_highlights_a_facet_and_paging(browser, site, sqlite_settings):
    folder, origin = site
    settings = type(sqlite_settings)(
        **dict(sqlite_settings) | {"api_key": "owner", "cors_origins": [origin]}
    )
    with serving(settings, "--no-worker") as server, browser.new_context() as context:
        owner = server.client
        store(owner, *NOTES, ODD, SECRET, collection="wiki")
        ok(owner.patch("/search-settings?collection=wiki", json={"log_days": 1}))
        limits = {"collections": ["wiki"], "filter": {"open": True}, "fields": ["team"]}
        key = post(owner, "/keys", {"name": "site", "role": "read", **limits})["key"]
        blocks = re.findall(r"```js\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.S)
        names = f"const [SERVICE, KEY] = {json.dumps([server.url, key])};"
        (folder / "recipe.js").write_text("\n".join([names, *blocks]))

        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(origin)
        hits, teams = page.locator(".ais-Hits-item"), page.locator(".ais-RefinementList-item")
        expect(teams).to_have_text(["clay24", "76", "a:b1"])

        page.locator("#box input").press_sequentially("kiln ho", delay=60)
        expect(hits).to_have_count(1)
        expect(hits.locator("h3")).to_have_text(ODD["title"])
        expect(hits.locator("p")).to_have_text(ODD["text"])
        expect(hits.locator("mark")).to_have_text(["Kilns", "kiln", "hot"])
        assert hits.locator("b, img").count() == 0
        logged = get(owner, "/queries", collection="wiki")["results"]
        assert [(each["q"], each["searches"]) for each in logged] == [("kiln ho", 1)]

        page.locator("#box input").fill("slowly")
        expect(hits).to_have_count(20)
        page.locator("#pages").get_by_label("Page 2", exact=True).click()
        expect(hits.locator("h3")).to_have_text([f"Note {n}" for n in range(20, 30)])

        teams.filter(has_text="76").locator("input").click()
        expect(hits.locator("h3")).to_have_text([f"Note {n}" for n in range(24, 30)])
        expect(teams).to_have_text(["76", "clay24"])
        assert faults == []
