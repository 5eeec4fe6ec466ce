"""Keys, collections, themes, the keyboard, and the states around every view."""

from playwright.sync_api import expect

from tests.console.driver import API_KEY, COLLECTION, READ_KEY
from tests.console.handbook import MARKUP
from tests.support.api import store

VIEWS = ["Search", "Review", "Draft", "Map", "Topics", "Models"]


def enter_key(console, key):
    console.page.get_by_role("dialog").get_by_label("Key", exact=True).fill(key)
    console.button("Use this key").click()


def test_a_shared_address_asks_for_the_key_and_then_opens(console):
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
    console.button("Key").click()
    console.button("Forget my key").click()
    expect(page.locator("main")).to_contain_text("This server needs a key")
    assert page.evaluate("sessionStorage.length") == 0


def test_the_read_key_is_told_why_it_cannot_write(console):
    best = console.ask("/suggest-links")["results"][0]
    page = console.open("review", key=READ_KEY)
    console.button("Accept").click()
    expect(page.get_by_role("alert")).to_contain_text("Your key can only read")
    expect(console.card("Queue")).to_contain_text("0 accepted")
    assert console.stored(best["source"])["accepted"] == []

    console.button("Enter a key").click()
    enter_key(console, API_KEY)
    expect(page.locator("main")).to_be_focused()
    console.button("Accept").click()
    assert console.until(lambda: console.stored(best["source"])["accepted"]) == [best["target"]]


def test_collections_from_unknown_to_empty_to_untrained(console):
    page = console.open("search", collection="absent")
    expect(page.locator("main")).to_contain_text("no collection named “absent”")
    page.get_by_label("Collection").select_option("default")
    expect(page.locator("main pre")).to_contain_text(
        f"linkwise import ./docs --url {console.server.url}"
    )

    store(console.server.client, {"id": "first", "title": "The first page"})
    page.get_by_role("link", name="The first page").click()
    expect(page.locator("main")).to_contain_text("No model yet")
    for view, advice in [
        ("Review", "Looking for missing links"),
        ("Map", "The map is not ready"),
        ("Topics", "This needs a trained model"),
        ("Models", "No model yet"),
    ]:
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        expect(page.locator("main")).to_contain_text(advice)

    console.server.client.delete("/collections/default")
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


def test_the_theme_follows_the_system_until_one_is_chosen(console):
    page = console.open("topics")
    expect(page.locator("html")).to_have_css("color-scheme", "light")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    console.button("Light or dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_every_view_is_a_key_away_and_fits_a_phone(console):
    console.page.set_viewport_size({"width": 360, "height": 740})
    page = console.open("document", id=MARKUP["id"])
    for key, title in [(None, MARKUP["title"]), *enumerate(VIEWS, 1)]:
        if key:
            page.locator("main").press(str(key))
        expect(page.locator("h1")).to_have_text(title)
        expect(page.locator(".skeleton")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, title
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Accept the link")
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox", name="Search")).to_be_focused()
