"""The draft: suggestions as it is typed, and getting its links into the text and out again."""

import pytest
from playwright.sync_api import expect

from tests.console.handbook import FILLER, LIGHTHOUSE, MANUAL


def text_of(console):
    return console.page.get_by_label("Text", exact=True)


def row_of(console, document):
    id = console.page.locator(".id", has_text=document["id"])
    return console.page.locator(".suggestion").filter(has=id)


def test_links_are_inserted_at_their_phrases_and_copied_in_each_syntax(console):
    page = console.open("draft")
    page.get_by_label("Path").fill("sea/trips/new.md")
    text = text_of(console)
    text.fill("🌊🌊 Learn lighthouse keeping & read the ")
    text.press_sequentially("sailing manual.")
    expect(page.locator(".backdrop mark")).to_have_text(["lighthouse keeping", "sailing manual"])
    for document in (LIGHTHOUSE, MANUAL):
        console.double_click(
            console.button(f"Link to {document['title']} at “{document['title'].lower()}”")
        )
        expect(row_of(console, document)).to_have_count(0)

    page.reload()
    sentence = "🌊🌊 Learn {} & read the {}."
    markdown = sentence.format("[lighthouse keeping](../lighthouse)", "[sailing manual](../manual)")
    expect(text).to_have_value(markdown)
    assert console.copied(console.button("Markdown")) == markdown
    assert console.copied(console.button("Wikilinks")) == sentence.format(
        "[[sea/lighthouse|lighthouse keeping]]", "[[sea/manual|sailing manual]]"
    )
    assert console.copied(console.button("HTML")) == (
        '<p>🌊🌊 Learn <a href="../lighthouse">lighthouse keeping</a> &amp; read the '
        '<a href="https://example.org/manual/">sailing manual</a>.</p>'
    )

    console.button("Clear").click()
    expect(text).to_have_value("")
    page.reload()
    console.button("Undo clear").click()
    expect(text).to_have_value(markdown)


def test_existing_links_count_and_more_come_on_request(console):
    page = console.open("draft")
    text = text_of(console)
    for linked in ["[x](sea/manual)", "[[Sailing manual]]", '<p><a href="/sea/manual">x</a></p>']:
        text.fill("")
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


def test_copies_leave_code_and_outside_links_alone(console):
    console.open("draft")
    text_of(console).fill(
        "# A *plan*\nSee `[a](b)`, [**c**](d%20e.md#f) and [g](https://example.org/).\n\n"
        "- one\n- 1 < 2\n\n```\n[h](i)\n\n<j>\n```\n"
    )
    wikilinks = console.copied(console.button("Wikilinks"))
    assert wikilinks == text_of(console).input_value().replace(
        "[**c**](d%20e.md#f)", "[[d e#f|**c**]]"
    )
    assert console.copied(console.button("HTML")) == (
        "<h1>A <em>plan</em></h1>\n"
        '<p>See <code>[a](b)</code>, <a href="d%20e.md#f"><strong>c</strong></a> and '
        '<a href="https://example.org/">g</a>.</p>\n'
        "<ul><li>one</li><li>1 &lt; 2</li></ul>\n"
        "<pre><code>[h](i)\n\n&lt;j&gt;\n</code></pre>"
    )
