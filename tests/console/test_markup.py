"""A document full of markup stays text in every view."""

import json

import pytest
from playwright.sync_api import Error, expect

from tests.console.handbook import MARKUP, TAG
from tests.console.test_map import hover_over


def assert_stays_text(page, *texts):
    for text in texts:
        expect(page.locator("main")).to_contain_text(text)
    expect(page.locator("main").locator("img, script, style")).to_have_count(0)
    assert page.title() != "ran"


def test_markup_is_shown_as_written_everywhere(console):
    page = console.open("search", q="marmalade")
    assert_stays_text(page, MARKUP["id"], MARKUP["title"], "<b>marmalade</b>")

    page.get_by_role("link", name=MARKUP["title"]).first.click()
    expect(page).to_have_title(f"{MARKUP['title']} · Linkwise")
    assert console.address["id"] == MARKUP["id"]
    page.reload()
    expect(page.locator(".skeleton")).to_have_count(0)
    assert_stays_text(page, MARKUP["text"], f"value {TAG}", f"waiting {TAG}", "Prototype", "nested")
    expect(page.get_by_role("alert")).to_have_count(0)

    page.get_by_role("link", name=f"value {TAG}").click()
    expect(page.locator(".result .id")).to_have_text([MARKUP["id"]])
    assert json.loads(console.address["filter"]) == {f"field {TAG}": f"value {TAG}"}

    console.open("map", id=MARKUP["id"], colour=f"metadata.field {TAG}")
    expect(console.card("Selected")).to_contain_text(MARKUP["title"])
    hover_over(console, MARKUP["id"])
    expect(page.locator(".tooltip")).to_contain_text(MARKUP["title"])
    assert_stays_text(page, f"value {TAG}")

    console.open("audit", kind="dangling")
    assert_stays_text(page, MARKUP["title"], f"Links to waiting {TAG}")

    console.open("draft")
    page.get_by_label("Title").fill(MARKUP["title"])
    page.get_by_label("Text", exact=True).fill(f"</textarea>{MARKUP['text']}")
    expect(console.card("Suggested links")).to_contain_text(MARKUP["title"])
    assert_stays_text(page, "</textarea>")

    console.open("search", collection=TAG)
    assert_stays_text(page, f"no collection named “{TAG}”")


def test_the_policy_would_stop_markup_that_slipped_through(console):
    page = console.open("topics")
    refusal = "Sink type mismatch" if console.is_firefox else "TrustedHTML"
    with pytest.raises(Error, match=refusal):
        page.evaluate("(markup) => { document.body.innerHTML = markup }", TAG)
    console.until(lambda: "Violated require-trusted-types-for" in console.faults)
    console.until(lambda: len(console.faults) > 1)  # the browser's own message
    console.faults.clear()
