"""What the search view makes of a reply: marks, sections, corrections, facets and orders."""

import json

from playwright.sync_api import expect

from tests.console.handbook import LOGBOOK


def test_a_misspelt_word_is_corrected_and_marked_and_can_be_insisted_on(console):
    page = console.open("search", q="logbok high", alpha=0)
    expect(page.locator(".correction bdi")).to_have_text("logbook high")
    expect(page.locator(".total")).to_have_text("1 match")
    expect(page.locator(".result b")).to_have_text(["Logbook", "high"])
    page.get_by_role("link", name="Search as typed").click()
    expect(page.locator(".result b")).to_have_text(["high"])
    expect(page.locator(".correction")).to_have_count(0)


def test_a_half_typed_word_finds_a_section_which_opens_at_its_heading(console):
    page = console.open("search", q="read befo", alpha=0)
    page.get_by_role("link", name="Read up").click()
    expect(console.card("Text").locator("mark").first).to_have_text("Read up")
    assert console.address["id"] == LOGBOOK["id"]


def test_facets_narrow_and_widen_and_the_order_is_kept(console):
    page = console.open("search")
    expect(page.locator(".total")).to_have_text("126 documents")
    page.get_by_label("Order").select_option("year:desc")
    expect(page.locator(".result .id").first).to_have_text("bread/29")
    sky = page.get_by_role("group", name="subject").get_by_role("link", name="sky 31")
    sky.click()
    expect(page.locator(".result .id").first).to_have_text("sky/29")
    assert json.loads(console.address["filter"]) == {"subject": "sky"}
    sky.click()
    expect(page.locator(".total")).to_have_text("126 documents")
    page.get_by_label("Without these words").fill("bread29x")
    expect(page.locator(".result .id").first).to_have_text("garden/29")
