"""The draft: suggestions as it is typed, and getting its links into the text and out again."""

import pytest
from playwright.sync_api import expect

from tests.console.handbook import FILLER, LIGHTHOUSE, MANUAL


def text_of(console):
    return console.page.get_by_label("Text", exact=True)


def row_of(console, document):
    id = console.page.locator(".id", has_text=document["id"])
    return console.page.locator(".suggestion").filter(has=id)


def test_links_are_written_at_their_phrases_and_lead_to_the_chosen_heading(console):
    page = console.open("draft")
    page.get_by_label("Path").fill("sea/trips/new.md")
    text = text_of(console)
    text.fill("🌊🌊 Learn lighthouse keeping & read the ")
    text.press_sequentially("sailing manual.")
    expect(page.locator(".backdrop mark")).to_have_text(["lighthouse keeping", "sailing manual"])
    expect(page.get_by_label(f"Heading of {LIGHTHOUSE['title']}")).to_be_hidden()
    page.get_by_label(f"Heading of {MANUAL['title']}").select_option(label="Anchoring")
    for document in (LIGHTHOUSE, MANUAL):
        console.double_click(
            console.button(f"Link to {document['title']} at “{document['title'].lower()}”")
        )
        expect(row_of(console, document)).to_have_count(0)

    page.reload()
    sentence = "🌊🌊 Learn {} & read the {}."
    markdown = sentence.format(
        "[lighthouse keeping](../lighthouse)", "[sailing manual](../manual#anchori)"
    )
    expect(text).to_have_value(markdown)
    assert console.copied(console.button("Copy")) == markdown

    console.button("Clear").click()
    expect(text).to_have_value("")
    page.reload()
    console.button("Undo clear").click()
    expect(text).to_have_value(markdown)


def test_existing_links_count_and_more_come_on_request(console):
    page = console.open("draft")
    text = text_of(console)
    for format, linked in [
        ("markdown", "[x](sea/manual)"),
        ("markdown", "[[Sailing manual]]"),
        ("html", '<a href="sea/manual">x</a>'),
    ]:
        text.fill("")
        page.get_by_label("Format").select_option(format)
        expect(page.locator(".suggestion")).to_have_count(0)
        text.fill(f"{linked} The sailing manual covers lighthouse keeping, harbour and tide.")
        expect(row_of(console, LIGHTHOUSE)).to_be_visible()
        expect(row_of(console, MANUAL)).to_have_count(0)
    console.button("Show more").click()
    expect(page.locator(".suggestion")).to_have_count(16)

    before = text.input_value()
    row_of(console, LIGHTHOUSE).get_by_role("button", name="Link to").click()
    link = '<a href="sea/lighthouse">lighthouse keeping</a>'
    expect(text).to_have_value(before.replace("lighthouse keeping", link))
    page.keyboard.press("ControlOrMeta+z")
    expect(text).to_have_value(before)


@pytest.mark.parametrize("device", ["console", "phone"])
def test_in_a_long_text_the_suggestions_stay_near_and_lead_to_their_phrase(request, device):
    console = request.getfixturevalue(device)
    page = console.open("draft")
    text = text_of(console)
    text.fill(f"{FILLER}Next comes lighthouse keeping.\n{FILLER}")
    text.press("ControlOrMeta+End")
    expect(page.get_by_role("heading", name="Suggested links")).to_be_in_viewport()
    row_of(console, LIGHTHOUSE).get_by_title("Show in the text").click()
    expect(page.locator(".backdrop .current")).to_be_in_viewport()
    selected = text.evaluate("(area) => area.value.slice(area.selectionStart, area.selectionEnd)")
    assert selected == "lighthouse keeping"


def test_a_draft_keeps_its_format_and_its_added_links_follow_its_path(console, scratch):
    pages = [{"id": "tools/kiln.md", "title": "Kiln"}, {"id": "index.md", "title": "Home"}]
    page = console.open("draft", collection=scratch(*pages))
    draft = (
        "<kbd>Ctrl</kbd> starts the {}. 🌊 _Soft_ [home](index.md), [a guide][g].\n\n"
        "[g]: https://example.org/a*b*c_(oven)\n"
    )
    text, path = text_of(console), page.get_by_label("Path")
    text.fill(draft.format("kiln"))
    console.button("Link to Kiln at “kiln”").click()
    expect(text).to_have_value(draft.format("[kiln](tools/kiln.md)"))
    for typed, address in [
        ("guides/new.md", "../tools/kiln.md"),
        ("a/b/c.md", "../../tools/kiln.md"),
    ]:
        path.fill(typed)
        expect(text).to_have_value(draft.format(f"[kiln]({address})"))
        expect(path).to_be_focused()
        page.reload()
    assert console.copied(console.button("Copy")) == draft.format(f"[kiln]({address})")


def test_a_link_lands_on_its_words_though_the_writer_types_on(console):
    page = console.open("draft")
    text = text_of(console)
    text.fill("Learn lighthouse keeping. Love lighthouse keeping.")
    held = console.hold("**/write-links?*")
    row_of(console, LIGHTHOUSE).get_by_role("button", name="Link to").click()
    console.until(lambda: held)
    expect(console.button("Copy")).to_be_disabled()
    text.press("ControlOrMeta+Home")
    page.keyboard.insert_text("🌊 Now: ")
    held[0].continue_()
    expect(text).to_have_value(
        "🌊 Now: Learn [lighthouse keeping](sea/lighthouse). Love lighthouse keeping."
    )
