"""Search, the document page, the draft and topics."""

import json

from playwright.sync_api import expect

from tests.console.handbook import LIGHTHOUSE, LOGBOOK


def ids(reply):
    return [hit["id"] for hit in reply["results"]]


def test_search_leads_to_a_document_by_keyboard_and_back(console):
    page = console.open("search")
    expect(page.get_by_role("searchbox", name="Search")).to_be_focused()
    page.keyboard.type("polish lens")
    expect(page.locator(".result").first.locator("b")).to_have_text(["Polish", "lens"])
    assert console.address["q"] == "polish lens"
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_title("Lighthouse keeping · Linkwise")
    page.go_back()
    expect(page.get_by_role("searchbox", name="Search")).to_have_value("polish lens")


def test_search_pages_and_filters(console):
    page = console.open("search", q="harbour tide", alpha=1)
    console.button("Show more").click()
    expected = ids(console.ask("/search", q="harbour tide", alpha=1, limit=40))
    expect(page.locator(".result .id")).to_have_text(expected)

    field = page.get_by_label("Filter by metadata")
    field.fill('{"year": ')
    field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("filter")
    field.fill('{"year": 1995, "subject": "sea"}')
    field.press("Enter")
    expect(page.locator(".result .id")).to_have_text(["sea/5"])
    assert json.loads(console.address["filter"]) == {"year": 1995, "subject": "sea"}


def test_a_late_reply_does_not_replace_a_newer_one(console):
    page = console.open("search", alpha=0)
    expect(console.card("Documents")).to_be_visible()
    # A reply that has been received can no longer be aborted, so take the abort away.
    page.evaluate(
        "() => { const real = fetch; fetch = (url, o) => real(url, {...o, signal: null}) }"
    )
    held = console.hold("**/search?*")
    page.get_by_role("searchbox", name="Search").fill("marmalade")
    console.until(lambda: held)
    page.get_by_role("searchbox", name="Search").fill("polish")
    expect(page.locator(".result .id")).to_have_text([LIGHTHOUSE["id"]])
    with page.expect_request_finished(lambda request: "marmalade" in request.url):
        held[0].continue_()
    page.evaluate("fetch('healthz').then((reply) => reply.text())")
    assert page.locator(".result .id").all_text_contents() == [LIGHTHOUSE["id"]]


def test_the_document_page_shows_what_the_api_knows(console):
    id = "sea/1"
    page = console.open("document", id=id)
    stored = console.stored(id)
    expect(console.card("Text")).to_contain_text(stored["text"])
    expect(console.card("Links").locator(".id")).to_have_text(stored["links"])
    expect(console.card("Backlinks").locator(".id")).to_have_text(stored["backlinks"])
    similar = ids(console.ask(f"/similar/{id}", limit=5))
    expect(console.card("Similar documents").locator(".id")).to_have_text(similar)
    words = [hit["word"] for hit in console.ask("/words", id=id, limit=14)["results"]]
    expect(console.card("Nearest words").get_by_role("link")).to_have_text(words)
    percentile = console.ask(f"/variance/{id}")["percentile"]
    side, share = ("more", percentile) if percentile >= 50 else ("less", 100 - percentile)
    expect(console.card("Variance")).to_contain_text(
        f"{side} widely than those of {int(share + 0.5)}%"
    )

    topic = console.ask(f"/documents/{id}", include="topics")["topics"][0]["topic"]
    console.card("Topics").get_by_role("link").first.click()
    strongest = ids(console.ask(f"/topics/{topic}", limit=20))
    expect(console.card("Strongest documents").locator(".id")).to_have_text(strongest)
    page.get_by_role("link", name="All topics").click()
    expect(page.locator(".topic")).to_have_count(4)
    page.get_by_label("Find a word").fill("no such word")
    expect(page.locator("main")).to_contain_text("No topic has that word")


def test_a_suggestion_is_marked_in_the_text_then_accepted_and_undone(console):
    page = console.open("document", id=LOGBOOK["id"])
    row = page.locator(".suggestion").filter(has_text=LIGHTHOUSE["id"])
    expect(row.locator("mark")).to_have_text("lighthouse keeping")
    row.get_by_title("Show in the text").click()
    expect(console.card("Text").locator("mark")).to_have_text(["lighthouse keeping"])
    assert page.locator(".prose").text_content() == LOGBOOK["text"]
    expect(console.card("Links").get_by_role("listitem").last).to_have_text(
        "sea/unwrittenNot stored"
    )
    expect(page.get_by_role("link", name="serial")).to_contain_text(str(2**63 - 1))

    console.button("Accept Lighthouse keeping").click()
    expect(console.card("Links").get_by_role("listitem").first).to_contain_text("Accepted")
    expect(row).to_have_count(0)
    assert console.stored(LOGBOOK["id"])["accepted"] == [LIGHTHOUSE["id"]]
    console.button("Undo").click()
    expect(row).to_be_visible()

    console.open("document", id=LIGHTHOUSE["id"])
    expect(page.locator("h1")).to_have_text(LIGHTHOUSE["title"])
    console.button("To here").click()
    expect(
        page.locator(".suggestion").filter(has_text=LOGBOOK["id"]).locator("mark")
    ).to_be_visible()
    console.button("Reject Logbook").click()
    assert console.until(lambda: console.stored(LOGBOOK["id"])["rejected"]) == [LIGHTHOUSE["id"]]


def test_a_draft_gets_suggestions_as_it_is_typed(console):
    page = console.open("draft")
    text = page.get_by_label("Text", exact=True)
    text.fill("🌊🌊 We pass the reef.\nNext comes ")
    text.press_sequentially("lighthouse keeping.")
    row = page.locator(".suggestion").filter(has_text=LIGHTHOUSE["id"])
    expect(row.locator("mark")).to_have_text("lighthouse keeping")
    expect(page.locator(".backdrop mark").last).to_have_text("lighthouse keeping")
    row.get_by_title("Show in the text").click()
    selected = text.evaluate("(area) => area.value.slice(area.selectionStart, area.selectionEnd)")
    assert selected == "lighthouse keeping"

    console.button("Add a link to Lighthouse keeping").click()
    expect(row).to_have_count(0)
    page.reload()
    expect(text).to_have_value("🌊🌊 We pass the reef.\nNext comes lighthouse keeping.")
    console.button("Remove Lighthouse keeping").click()
    expect(row).to_be_visible()
    assert list(console.address) == ["collection"]
