"""Every view passes axe-core's checks, in both themes."""

from axe_playwright_python.sync_playwright import Axe

from tests.console.handbook import MANUAL

VIEWS = [
    ("search", {"q": "logbok", "filter": '{"subject": "sea"}'}),
    ("document", {"id": MANUAL["id"], "mark": "berth"}),
    ("review", {}),
    ("audit", {"kind": "dangling"}),
    ("draft", {}),
    ("map", {"id": "sea/1"}),
    ("topics", {}),
    ("topic", {"n": 0}),
    ("models", {}),
    ("searches", {}),
    ("settings", {}),
    ("search", {"collection": "default"}),
]
FINDINGS = """async (options) => (await axe.run(options)).violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html }) => `${id}: ${html.slice(0, 150)}`))"""
# A theme changes nothing but colours.
THEMES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}


def findings(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = []
    for theme, options in THEMES.items():
        page.evaluate("(theme) => { document.documentElement.dataset.theme = theme }", theme)
        options = options | {"preload": False, "resultTypes": ["violations"]}
        found += [f"{theme}: {each}" for each in page.evaluate(FINDINGS, options)]
    return found


def test_axe_finds_nothing(new_tab, console):
    console.judge(("sea/1", "sky/1"), "accept")
    page = console.open("draft")
    page.get_by_label("Text", exact=True).fill("Some lighthouse keeping")
    found = {}
    for view, values in VIEWS:
        console.open(view, **values)
        console.settle()
        found[page.url] = findings(page)
    page.get_by_title("Key").click()
    console.button("Use this key").click()
    assert console.complaint("Another key") == "Fill this in."
    found["dialog"] = findings(page)
    assert {where: each for where, each in found.items() if each} == {}
