"""The document page, and topics."""

from playwright.sync_api import expect

from tests.console.handbook import LIGHTHOUSE, LOGBOOK, MANUAL


def ids(reply):
    return [hit["id"] for hit in reply["results"]]


def test_the_document_page_shows_what_the_api_knows(console):
    id = "sea/1"
    console.open("document", id=id)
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


def test_topics_keep_their_filter_and_name_an_absent_one(console):
    topics = console.ask("/topics")["results"]
    word = topics[1]["words"][0]
    page = console.open("topics")
    expect(page.locator(".topic")).to_have_count(len(topics))
    page.get_by_label("Find a word").fill(word)
    shown = page.locator(".topic").count()
    page.locator(".topic").first.click()
    expect(console.card("Strongest documents")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Find a word")).to_have_value(word)
    expect(page.locator(".topic")).to_have_count(shown)
    page.get_by_label("Find a word").fill("no such word")
    expect(page.locator("main")).to_contain_text("No topic has that word")
    for number, cause in [(len(topics), "they run from 0 to"), ("1x", "no topic's number")]:
        console.open("topic", n=number)
        expect(page.locator("main")).to_contain_text(cause)
        expect(page.get_by_role("heading")).to_have_text("There is no such topic")


def test_a_page_shows_its_outline_links_suggestions_neighbours_and_address(console):
    page = console.open("document", id=MANUAL["id"])
    text = page.locator(".prose")
    expect(text.locator(".dangling")).to_have_text("spare chart")
    expect(text.get_by_role("link")).to_have_text(["first berth"])
    assert text.text_content() == MANUAL["text"]
    real = page.get_by_role("link", name="Open the page")
    expect(real).to_have_attribute("href", MANUAL["metadata"]["url"])

    console.button("Show more", console.card("Suggested links")).click()
    page.get_by_role("navigation", name="Outline").get_by_text("Anchoring").click()
    expect(page.get_by_role("heading", name="Anchoring")).to_be_in_viewport()
    text.get_by_title("Could link to Logbook").click()
    expect(console.button("Accept Logbook")).to_be_focused()
    expect(console.button("Accept Logbook")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(text.get_by_role("link")).to_have_text(["first berth", "logbook"])

    text.get_by_role("link", name="first berth").click()
    expect(page.locator("h1")).to_have_text("Sea note 2")
    graph, stored = console.card("Neighbours"), console.stored("sea/2")
    for side in ("links", "backlinks"):
        names = graph.get_by_role("list", name=side.title(), exact=True).get_by_role("link")
        expect(names).to_have_text([console.stored(id)["title"] for id in stored[side]])
    expect(graph.locator("path")).to_have_count(len(stored["links"] + stored["backlinks"]))


def test_a_double_click_gives_one_verdict_which_can_be_undone(console):
    page = console.open("document", id=LOGBOOK["id"])
    row = page.locator(".suggestion").filter(has_text=LIGHTHOUSE["id"])
    expect(row.locator("mark")).to_have_text("lighthouse keeping")
    row.get_by_title("Show in the text").click()
    expect(console.card("Text").locator("mark.current")).to_have_text("lighthouse keeping")
    expect(console.card("Links").get_by_role("listitem").last).to_have_text(
        "sea/unwrittenNot stored"
    )
    expect(page.get_by_role("link", name="serial")).to_contain_text(str(2**63 - 1))

    listed = page.locator(".suggestion .id").all_text_contents()
    console.double_click(console.button("Accept Lighthouse keeping"))
    expect(console.card("Links").get_by_role("listitem").first).to_contain_text("Accepted")
    expect(row).to_contain_text("Accepted")
    expect(page.locator(".suggestion .id")).to_have_text(listed)
    assert console.verdicts() == {(LOGBOOK["id"], LIGHTHOUSE["id"]): "accept"}
    row.get_by_role("button", name="Undo").click()
    console.until(lambda: not console.verdicts())

    console.open("document", id=LIGHTHOUSE["id"])
    expect(page.locator("h1")).to_have_text(LIGHTHOUSE["title"])
    console.button("To here").click()
    console.button("Reject Logbook").click()
    assert console.until(console.verdicts) == {(LOGBOOK["id"], LIGHTHOUSE["id"]): "reject"}


def test_each_link_stands_where_it_was_written_or_accepted_and_leads_to_its_heading(
    console, scratch
):
    text = "🌊 Cooling aside, see [the kiln](kiln.md) and [cooling](kiln.md#cooling). Glaze, glaze."
    pages = [
        {"id": "firing.md", "text": text, "format": "markdown"},
        {"id": "kiln.md", "text": "# Kiln\n\n## Cooling\n\nWait.", "format": "markdown"},
        {"id": "glaze.md", "text": "# Glaze\n\n## Mixing\n\nStir.", "format": "markdown"},
    ]
    where = {"collection": scratch(*pages)}
    start = console.ask("/documents/firing.md", **where)["text"].rindex("glaze")
    accepted = {"source": "firing.md", "target": "glaze.md", "verdict": "accept"}
    accepted |= {"anchor": "glaze", "start": start, "fragment": "mixing"}
    console.server.client.post("/feedback", params=where, json=accepted).raise_for_status()
    links = console.open("document", id="firing.md", **where).locator(".prose a")
    expect(links).to_have_text(["the kiln", "cooling", "glaze"])
    assert [link.get_attribute("href").partition("&")[2] for link in links.all()] == [
        "id=kiln.md",
        "id=kiln.md&section=cooling",
        "id=glaze.md&section=mixing",
    ]
    console.button("Undo the verdict on Glaze").click()
    expect(links).to_have_text(["the kiln", "cooling"])
