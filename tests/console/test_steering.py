"""The Searches view, and search settings that are tried before they are stored."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.driver import READ_KEY
from tests.console.handbook import TAG
from tests.console.test_accessibility import findings
from tests.console.test_markup import assert_stays_text
from tests.console.test_shell import assert_fits_a_phone

PAGES = [
    {"id": "old", "title": "Leave", "text": "Ask for leave. Leave is paid.", "metadata": {"v": 1}},
    {"id": "new", "title": "Rules", "text": "Book your leave online.", "metadata": {"v": 2}},
    {"id": "desk", "title": "Desks", "text": "Any desk will do.", "metadata": {"sku": "leave"}},
]


@pytest.fixture
def where(scratch):
    return {"collection": scratch(*PAGES)}


def steer(console, where, **patch):
    console.server.client.patch("/search-settings", params=where, json=patch).raise_for_status()


def retype(field, number):
    """In Firefox, `fill` adds to what a field for numbers holds."""
    field.press("ControlOrMeta+a")
    field.press_sequentially(number)


def found(console, where, q):
    return [hit["id"] for hit in console.ask("/search", q=q, log=False, **where)["results"]]


def test_the_log_is_turned_on_and_an_unanswered_query_gets_a_synonym_and_a_pin(console, where):
    page = console.open("searches", **where)
    asked, answers = console.card("What readers ask"), console.card("What it finds")
    expect(asked).to_contain_text("""linkwise search-settings '{"log_days": 30}'""")
    console.button("Turn the log on").click()
    retype(page.get_by_label("Days to keep"), "400")
    console.button("Save").click()
    assert console.complaint("Days to keep") == "Give at most 365."
    retype(page.get_by_label("Days to keep"), "7")
    console.button("Save").click()
    expect(console.button("Kept for 7 days")).to_be_focused()

    for q in ["holiday", "holiday", "desk"]:
        console.ask("/search", q=q, **where)
    console.open("search", q="leave", **where)  # the console's own is not counted
    expect(page.locator(".total")).to_have_text("2 matches")
    page.go_back()
    rows = ["holidaySearches 2Unanswered 2Clicks 0", "deskSearches 1Unanswered 0Clicks 0"]
    expect(asked.get_by_role("listitem")).to_have_text(rows)
    console.button("Unanswered").click()
    expect(asked.get_by_role("listitem")).to_have_text(rows[:1])

    console.button("holiday").click()
    expect(answers.get_by_role("status")).to_have_text("UnansweredNone holds these words")
    console.button("Add a synonym").click()
    page.keyboard.type("leave")
    console.button("Save").click()
    expect(answers.get_by_role("status")).to_have_text("Answered2 matches")
    expect(answers.locator(".id")).to_have_text(["old", "new"])
    console.button("Pin Rules").click()
    expect(answers.locator(".id")).to_have_text(["new", "old"])
    expect(console.button("Unpin Rules")).to_be_focused()
    expect(asked.get_by_role("listitem")).to_contain_text("holidayPinned")
    assert found(console, where, "holiday") == ["new", "old"]
    counted = console.ask("/queries", **where)["results"]
    assert {each["q"]: each["searches"] for each in counted} == {"holiday": 2, "desk": 1}


def test_a_pin_joins_that_of_the_same_query_and_keeps_anothers(console, where):
    steer(console, where, pins=[{"q": "Café, C++", "ids": ["old"]}, {"q": "cafe C#", "ids": ["x"]}])
    page = console.open("searches", q="c++ cafe", **where)
    console.button("Pin a page").click()
    stored = console.ask("/search-settings", **where)["pins"]
    steer(console, where, pins=[*stored, {"q": "meanwhile", "ids": ["new"]}])
    page.get_by_label("Find the page").fill("des")
    page.get_by_role("dialog").get_by_role("button", name="Desks").click()
    shown = console.card("What it finds").locator(".id")
    expect(shown).to_have_text(["old", "desk"])
    console.button("Unpin old from Café, C++").click()
    expect(shown).to_have_text(["desk"])
    console.button("Undo").click()
    expect(shown).to_have_text(["old", "desk"])
    pins = {pin["q"]: pin["ids"] for pin in console.ask("/search-settings", **where)["pins"]}
    assert pins == {"Café, C++": ["old", "desk"], "cafe C#": ["x"], "meanwhile": ["new"]}


def test_settings_are_compared_side_by_side_and_stored_only_on_saving(console, where):
    page = console.open("search-settings", q="leave", **where)
    before, after = console.card("Now"), console.card("With your changes")
    expect(console.button("Save")).to_be_disabled()
    console.button("Boost by a value").click()
    page.get_by_role("dialog").get_by_label("Field").select_option("v")
    page.get_by_label("Value").fill("2")
    retype(page.get_by_label("Factor"), "100")
    console.button("Try it").click()
    expect(console.button("Boost by a value")).to_be_focused()
    console.button("Add a field").click()
    page.get_by_label("Field of the metadata").fill("$id")
    console.button("Try it").click()
    assert console.complaint("Field of the metadata") == "It should name a field of the metadata."
    page.get_by_label("Field of the metadata").fill("sku")
    console.button("Try it").click()
    expect(after.locator(".line")).to_have_text(["RulesnewUp 1", "LeaveoldDown 1", "DesksdeskNew"])
    expect(after.locator(".signals").first).to_contain_text("Boosts× 100")
    expect(before.locator(".id")).to_have_text(["old", "new"])
    assert found(console, where, "leave") == ["old", "new"]

    after.get_by_role("link", name="Rules").click()
    expect(console.card("Text")).to_be_visible()
    page.go_back()
    expect(console.card("Settings")).to_contain_text("Not saved yet")
    steer(console, where, searchable=["v"], log_days=3)
    console.button("Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Someone else has changed the same setting")
    console.button("Save").click()
    expect(before.locator(".id")).to_have_text(["new", "old", "desk"])
    stored = console.ask("/search-settings", **where)
    assert (stored["boosts"], stored["log_days"]) == ([{"filter": {"v": 2}, "factor": 100}], 3)

    console.button("Remove sku").click()
    expect(before.locator(".badge")).to_have_text(["Drops out"])
    console.button("Discard").click()
    expect(console.button("Remove sku")).to_be_visible()
    expect(after.locator(".result")).to_have_count(0)


def test_a_read_key_sees_the_settings_and_no_queries(console, where):
    console.leave()
    page = console.open("search-settings", key=READ_KEY, q="leave", **where)
    expect(console.card("Now").locator(".id")).to_have_text(["old", "new"])
    expect(console.card("Settings").get_by_role("button")).to_have_count(0)
    console.open("searches", **where)
    expect(page.locator(".banner")).to_contain_text("Your key cannot see what readers ask")


def test_both_views_fit_a_phone_pass_axe_and_show_a_query_as_text(phone, where):
    q = f"leave {TAG}"
    pins, boosts = [{"q": q, "ids": ["new", TAG]}], [{"field": TAG, "half_life_days": 9}]
    steer(phone, where, log_days=1, pins=pins, boosts=boosts)
    phone.ask("/search", q=q, **where)
    for view in ("searches", "search-settings"):
        page = phone.open(view, q=q, **where)
        expect(page.locator("h1")).to_have_text(re.compile(view.replace("-", " "), re.IGNORECASE))
        if view == "search-settings":
            phone.button("Remove tags").click()
        phone.settle()
        page.get_by_text("Why").first.click()
        assert_stays_text(page, TAG)
        assert_fits_a_phone(phone)
        assert findings(page) == []
