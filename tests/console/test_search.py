"""Search: marks, sections, corrections, facets, filters, orders, and the place in the list."""

import json

import pytest
from playwright.sync_api import expect

from tests.console.handbook import LIGHTHOUSE, LOGBOOK, MANUAL


def test_a_misspelt_word_is_corrected_and_marked_and_can_be_insisted_on(console):
    page = console.open("search", q="logbok high", alpha=0)
    expect(page.locator(".correction bdi")).to_have_text("logbook high")
    expect(page.locator(".total")).to_have_text("2 matches")
    expect(page.locator(".result b")).to_have_text(["Logbook", "high", "logbook"])
    page.get_by_role("link", name="Search as typed").click()
    expect(page.locator(".result b")).to_have_text(["high"])
    expect(page.locator(".correction")).to_have_count(0)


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


def test_a_late_reply_does_not_replace_a_newer_one(new_tab, console):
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
    with page.expect_request_finished(lambda request: request == held[0].request):
        held[0].continue_()
    page.evaluate("fetch('healthz').then((reply) => reply.text())")
    assert page.locator(".result .id").all_text_contents() == [LIGHTHOUSE["id"]]


def test_a_result_opens_at_its_section_with_the_word_marked(console):
    page = console.open("search", q="kedg", alpha=0)
    expect(page.locator(".result .section")).to_have_text("Anchoring")
    page.get_by_role("link", name=MANUAL["title"]).click()
    expect(page.locator("mark.found")).to_have_text("kedge")
    expect(page.locator("mark.found")).to_be_in_viewport()
    expect(page.get_by_role("heading", name="Anchoring")).to_be_in_viewport()


def test_back_returns_to_the_place_in_the_list_and_to_what_was_typed(console):
    page = console.open("search", q="harbour tide", alpha=0)
    page.get_by_label("Without these words").fill("sea7x")
    asked = console.ask("/search", q="harbour tide", alpha=0, exclude="sea7x", limit=40)
    expected = [hit["id"] for hit in asked["results"]]
    assert 25 < asked["total"] < 40
    expect(page.locator(".result .id")).to_have_text(expected[:20])
    console.button("Show more").click()
    expect(page.locator(".result .id")).to_have_text(expected[: asked["total"]])
    link = page.locator(".result .document-link").nth(25)
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    link.click()
    expect(console.card("Text")).to_be_visible()
    page.go_back()
    expect(link).to_be_focused()
    assert link.bounding_box()["y"] == top
    expect(page.get_by_label("Without these words")).to_have_value("sea7x")


def test_facets_chips_and_filters_combine_and_keep_the_mode(console):
    page = console.open("search", alpha=0)
    total = page.locator(".total")
    expect(total).to_have_text("127 documents")
    page.get_by_label("Order").select_option("year:desc")
    expect(page.locator(".result .id").first).to_have_text("bread/29")
    page.get_by_role("checkbox", name="sky 31").check()
    expect(total).to_have_text("31 documents")
    page.get_by_role("checkbox", name="garden 30").check()
    expect(total).to_have_text("61 documents")
    page.get_by_role("checkbox", name="old 20").check()
    expect(total).to_have_text("20 documents")

    console.add_filter("year", "recent", "is at most")
    assert console.complaint("Value") == "“year” holds numbers, such as 2.5."
    page.get_by_label("Value").fill("1996")
    console.button("Apply").click()
    expect(total).to_have_text("6 documents")
    console.button("Remove year is at most 1996").click()
    expect(total).to_have_text("20 documents")
    page.get_by_role("link", name="year 2017").first.click()
    expect(page.locator(".result .id")).to_have_text(["garden/27", "sky/27"])
    wanted = {"subject": {"$in": ["sky", "garden"]}, "tags": "old", "year": 2017}
    assert json.loads(console.address["filter"]) == wanted
    expect(console.button("Words")).to_have_attribute("aria-pressed", "true")

    console.open("search", filter='{"year": ')
    expect(page.get_by_role("alert")).to_contain_text("A filter is a JSON object")


def test_matches_come_before_related_pages_and_tell_what_they_lack_and_score(console):
    query = {"q": "depths logbook", "alpha": 0.6}
    hits = console.ask("/search", **query, prefix=True, explain=True, limit=40)["results"]
    related = [hit["id"] for hit in hits if hit["matched"] == "meaning"]
    page = console.open("search", **query)
    expect(page.locator(".total")).to_have_text("2 matches")
    matches = console.card("Results")
    found = [hit["id"] for hit in hits if hit["id"] in (MANUAL["id"], LOGBOOK["id"])]
    expect(matches.locator(".id")).to_have_text(found)
    expect(console.button("Show more", matches)).to_be_hidden()
    expect(console.card("Related pages").locator(".id")).to_have_text(related[:18])
    console.button("Show more", console.card("Related pages")).click()
    expect(console.card("Related pages").locator(".id")).to_have_text(related)

    expect(matches.locator(".lacking")).to_have_text(["Lacks depths"])
    matches.get_by_text("Why").first.click()
    [best] = [hit for hit in hits if hit["id"] == found[0]]
    for label, value in [("Its meaning", best["signals"]["meaning"]), ("Score", best["score"])]:
        shown = matches.locator(f"dt:text-is('{label}') + dd").first
        expect(shown).to_have_text(f"{value:.3g}")


def test_a_ticked_facet_stays_where_it_is_in_a_phones_strip(phone):
    page = phone.open("search")
    last = page.get_by_role("checkbox", name="short 80")
    last.evaluate("(box) => box.scrollIntoView({ inline: 'center', block: 'nearest' })")
    place = last.bounding_box()["x"]
    assert phone.card("Narrow down").evaluate("(strip) => strip.scrollLeft") > 100
    last.check()
    expect(page.locator(".total")).to_have_text("80 documents")
    expect(last).to_be_in_viewport(ratio=1)
    assert last.bounding_box()["x"] == pytest.approx(place, abs=1)


def test_a_pasted_text_is_searched_and_a_refusal_names_its_cause(console):
    page = console.open("search")
    box = page.get_by_role("searchbox", name="Search")
    box.fill("polish " + "– " * 40_000)
    expect(console.card("Results")).to_contain_text("Only the first 10,000 characters")
    expect(page.locator(".result .id").first).to_have_text(LIGHTHOUSE["id"])
    page.route("**/search?*", lambda route: route.fulfill(status=413, body="<h1>Proxy</h1>"))
    box.press("x")
    expect(page.get_by_role("alert")).to_contain_text("A proxy in front of Linkwise")
