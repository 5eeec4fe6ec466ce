"""Keys, collections, themes, the keyboard, and the states around every view."""

import pytest
from playwright.sync_api import expect

from tests.console.driver import API_KEY, COLLECTION, READ_KEY
from tests.console.handbook import MARKUP
from tests.console.prefix_proxy import prefix_proxy
from tests.support.api import store

VIEWS = ["Search", "Review", "Audit", "Draft", "Map", "Topics", "Models", "Searches", "Settings"]
# What takes the press may be a field's label, or all of a name. Links within a text are exempt.
SMALL_TARGETS = """[...document.querySelectorAll("a, button, input, select, summary")]
    .filter((each) => each.checkVisibility() && !each.closest(".prose, p, .reasons, .skip"))
    .map((each) => each.closest("label, .name:has(> .document-link)") ?? each)
    .filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map((each) => each.outerHTML.slice(0, 100))"""


def enter_key(console, key):
    console.page.get_by_role("dialog").get_by_label("Key", exact=True).fill(key)
    console.button("Use this key").click()


def assert_fits_a_phone(phone):
    page = phone.page
    phone.settle()
    width = page.evaluate("document.documentElement.scrollWidth")
    if phone.is_firefox:  # its scroll bar takes room, and its pointer cannot be made a finger
        assert width == page.evaluate("document.documentElement.clientWidth"), page.url
    else:
        assert width == 360, page.url
        assert page.evaluate(SMALL_TARGETS) == [], page.url


def test_a_shared_address_asks_for_the_key_and_then_opens(new_tab, console):
    page = console.open("document", key=None, id="sea/logbook")
    enter_key(console, "wrong")
    expect(page.get_by_role("dialog")).to_contain_text("not one of this server's")
    enter_key(console, "ключ")
    expect(page.get_by_role("dialog")).to_contain_text("only ASCII")
    enter_key(console, f" {READ_KEY} ")
    expect(page.locator("h1")).to_have_text("Logbook")
    assert console.address == {"collection": COLLECTION, "id": "sea/logbook"}
    assert page.evaluate("localStorage.length") == 0

    page.reload()
    expect(page.locator("h1")).to_have_text("Logbook")
    expect(page.get_by_title("Key")).to_have_text("Read keyRead")

    console.open("draft")
    page.get_by_label("Text", exact=True).fill("A secret plan")
    page.get_by_title("Key").click()
    console.button("Forget my key").click()
    expect(page.locator("main")).to_contain_text("This server needs a key")
    assert page.evaluate("sessionStorage.length") == 0
    for secret in (COLLECTION, "127 documents", "secret plan", "Read key"):
        assert secret not in page.content() + page.url


def test_the_read_key_is_told_that_it_cannot_review(console):
    page = console.open("review", key=READ_KEY)
    expect(page.locator(".banner")).to_contain_text("Your key cannot give verdicts")
    expect(console.button("Skip")).to_be_enabled()
    expect(console.button("Accept")).to_be_disabled()
    page.keyboard.press("r")
    expect(console.card("Queue")).to_contain_text("0 rejected")

    console.button("Enter a key").click()
    enter_key(console, API_KEY)
    expect(page.locator("main")).to_be_focused()
    console.button("Accept").click()
    assert list(console.until(console.verdicts).values()) == ["accept"]


def test_collections_from_unknown_to_empty_to_untrained(console):
    page = console.open("search", collection="absent")
    expect(page.locator("main")).to_contain_text("no collection named “absent”")
    page.get_by_label("Collection").select_option("default")
    expect(page.locator("main pre")).to_have_text(
        f"linkwise import ./docs --url {console.server.url} --collection default"
    )

    client = console.server.client
    store(client, {"id": "first", "title": "The first page"}, collection="named")
    page.get_by_role("link", name="The first page").click()
    expect(page.locator("main")).to_contain_text("No model yet")
    store(client, {"id": "second", "links": ["first"]}, collection="named")
    for view in ("Review", "Map", "Topics"):
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        expect(page).to_have_title(f"{view} · Linkwise")
        expect(page.locator("main")).to_contain_text("No model has been trained")
        expect(console.button("Train")).to_be_visible()
    store(client, {"id": "third"}, collection="named")
    expect(page.locator(".size")).to_have_text("3 documents · 1 link")

    client.delete("/collections/named")
    page.goto(console.server.url)
    expect(page.get_by_label("Collection")).to_have_value(COLLECTION)


def test_an_outage_is_explained_and_passes(console):
    console.page.route(
        "**/topics?*", lambda route: route.fulfill(status=502, body="<h1>Proxy</h1>")
    )
    page = console.open("topics")
    expect(page.locator("main")).to_contain_text("Cannot reach Linkwise")
    page.unroute("**/topics?*")
    console.button("Try again").click()
    expect(page.locator("h1")).to_have_text("Topics")
    console.open("document", id="absent")
    expect(page.get_by_role("alert")).to_contain_text("Document not found")
    console.open("constructor")
    expect(page.locator("main")).to_contain_text("There is no such page")


def test_the_theme_follows_the_system_until_one_is_chosen(new_tab, console):
    if console.is_firefox:
        pytest.skip("Playwright cannot set the system's theme in a stock Firefox")
    page = console.open("topics")
    expect(page.locator("html")).to_have_css("color-scheme", "light")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    console.button("Light or dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_every_view_is_a_key_away_and_fits_a_phone_and_a_finger(phone):
    page = phone.open("document", id=MARKUP["id"])
    for key, title in [(None, MARKUP["title"]), *enumerate(VIEWS, 1)]:
        if key:
            page.keyboard.press("Escape")  # Search and Draft open with the keyboard in a field
            page.keyboard.press(str(key))
        expect(page.locator("h1")).to_have_text(title)
        assert_fits_a_phone(phone)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Accept the link")
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.get_by_role("searchbox", name="Search").press_sequentially("tide")
    page.keyboard.press("Escape")
    expect(page.locator("main")).to_be_focused()
    expect(page.get_by_role("searchbox", name="Search")).to_have_value("tide")


def test_it_works_under_a_proxys_path_prefix(new_tab, console):
    page = console.page
    with prefix_proxy(console.server.url, strays=console.faults) as prefixed:
        console.url = prefixed
        page.goto(f"{prefixed}/#/review")
        enter_key(console, API_KEY)
        console.button("Accept").click()
        expect(console.card("Verdicts")).to_contain_text(f"--url {prefixed} --collection")
        console.card("Verdicts").get_by_role("link").first.click()
        expect(console.card("Links")).to_contain_text("Accepted")
        reference = page.get_by_role("link", name="API reference")
        assert reference.evaluate("(link) => link.href") == f"{prefixed}/docs"
        page.goto("about:blank")
