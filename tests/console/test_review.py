"""The review queue: its keys and lists, and what it does when saving or loading fails."""

import json
import re

from playwright.sync_api import expect

from tests.console.handbook import LIGHTHOUSE, LOGBOOK, MANUAL

LISTING = "**/suggest-links?*"
WRITING = "**/feedback?collection=handbook"
SELECT_LAST_KILN = """({ lastChild: rest, parentNode }) => {
    const start = rest.data.indexOf("kiln");
    getSelection().setBaseAndExtent(rest, start, rest, start + 4);
    parentNode.dispatchEvent(new PointerEvent("pointerup", { bubbles: true }));
}"""


def best_pairs(console, **options):
    results = console.ask("/suggest-links", include_backlinks=True, **options)["results"]
    return [(link["source"], link["target"]) for link in results]


def among(*ids):
    return json.dumps({"$id": {"$in": ids}})


def expect_on_desk(console, pair):
    expect(console.card("Suggested link").locator(".side .id")).to_have_text(list(pair))


def tries_after(console, first):
    """The next write goes to `first`. Gives a list that will hold its second try."""
    held = console.hold(WRITING)
    console.page.route(WRITING, first, times=1)  # the later route is asked first
    return held


def name_of(console, pair):
    return " → ".join(console.stored(id)["title"] for id in pair)


def test_accept_reject_skip_and_undo_by_keyboard_and_back_keeps_the_place(console):
    page = console.open("review")
    first, second, third, fourth = best_pairs(console, limit=4)
    expect_on_desk(console, first)
    expect(console.card("Suggested link")).to_contain_text("Signals")
    console.double_click(console.button("Accept"))
    expect_on_desk(console, second)
    page.keyboard.press("j")
    expect_on_desk(console, third)
    page.keyboard.press("r")
    expect_on_desk(console, fourth)
    expect(page.locator(".saving")).to_have_text("Saved")
    assert console.verdicts() == {first: "accept", third: "reject"}
    expect(page.locator(".outcome")).to_have_text(f"Rejected {name_of(console, third)}")

    console.card("Suggested link").get_by_role("link").first.click()
    expect(console.card("Text")).to_be_visible()
    page.go_back()
    expect_on_desk(console, fourth)
    expect(console.card("Queue")).to_contain_text("1 accepted · 1 rejected")
    page.keyboard.press("u")
    expect_on_desk(console, third)
    page.keyboard.press("u")
    expect_on_desk(console, first)
    console.until(lambda: console.verdicts() == {})
    expect(console.button("Undo")).to_be_disabled()


def test_the_anchor_can_be_changed_and_accepted_links_wait_to_be_written(console):
    pair = LOGBOOK["id"], LIGHTHOUSE["id"]
    page = console.open("review", filter=among(*pair))
    page.locator(".queue button").filter(has_text=re.compile("^Logbook")).click()
    expect_on_desk(console, pair)
    sentence, section = page.locator(".sentence"), page.locator(".passage").last
    expect(sentence).to_have_text("Read up on lighthouse keeping before the harbour.")
    expect(section).to_have_text(LIGHTHOUSE["text"])
    page.keyboard.press("e")
    page.keyboard.type("light")
    page.keyboard.press("Enter")
    expect(console.card("Suggested link")).to_contain_text("The page does not have these words")
    page.keyboard.type("high tide")
    expect(sentence).to_have_text("🌊🌊🌊 Past the reef at high tide.")
    page.keyboard.press("Enter")

    verdicts = console.card("Verdicts")
    expect(verdicts.get_by_role("listitem")).to_have_text([f"{' → '.join(pair)}“high tide”"])
    assert console.verdict()["start"] == LOGBOOK["text"].index("high tide")
    command = f"linkwise apply ./docs --url {console.server.url} --collection handbook"
    assert console.copied(console.button("Copy the command")) == command
    console.button("Rejected").click()
    expect(verdicts).to_contain_text("No link has been rejected")
    console.button("Accepted").click()
    page.reload()
    verdicts.get_by_role("button", name="Undo").click()
    expect(verdicts).to_contain_text("No link has been accepted")
    expect_on_desk(console, pair)
    expect(page.get_by_label("Link text")).to_have_value("lighthouse keeping")


def test_the_links_heading_is_shown_and_changed_and_an_empty_queue_says_why(console):
    pair = {"source": LOGBOOK["id"], "target": MANUAL["id"], "fragment": "anchori"}
    console.alter(LISTING, lambda reply: reply | {"results": [pair]}, times=1)
    page = console.open("review")
    expect(page.locator(".passage").last).to_contain_text("AnchoringDrop the kedge.")
    expect(page.get_by_label("Heading")).to_have_value("anchori")
    page.keyboard.press("h")
    page.keyboard.press("ArrowUp")
    expect(page.locator(".passage").last).to_contain_text("Setting out🌊 Leave from")
    page.keyboard.press("Enter")
    assert console.verdict()["fragment"] == "setting"
    expect(console.card("Verdicts")).to_contain_text("to #setting")
    console.add_filter("Folder", "sky/")
    expect_on_desk(console, best_pairs(console, filter='{"$id": {"$prefix": "sky/"}}')[0])
    console.add_filter("subject", "sea")
    expect(page.locator(".desk")).to_contain_text("No document passes the filter")
    console.open("review", filter=among("sky/1"))
    expect(page.locator(".desk")).to_contain_text("It admits 1 document, and a pair")


def test_no_pair_is_skipped_though_the_list_is_replaced(console):
    some = among(*(f"sky/{number}" for number in range(14)))
    everything = best_pairs(console, filter=some, limit=1000)
    assert len(everything) > 20
    # The list that was served at first lacked the eight pairs that now lead it.
    console.alter(LISTING, lambda reply: reply | {"results": reply["results"][8:]}, times=1)
    page = console.open("review", filter=some)
    for pair in everything[8:] + everything[:8]:
        expect_on_desk(console, pair)
        page.keyboard.press("r")
    expect(page.locator(".desk")).to_contain_text("Nothing to review within this filter")
    expect(page.locator(".saving")).to_have_text("Saved")
    assert console.verdicts().keys() == set(everything)


def test_a_frozen_service_is_shown_waited_for_and_warned_of(new_tab, console):
    console.page.clock.install()
    page = console.open("review")
    pairs = best_pairs(console, limit=3)
    expect_on_desk(console, pairs[0])
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 10)
    held = console.hold(WRITING)
    for _ in range(3):
        page.keyboard.down("a")  # held down, it decides once
    page.keyboard.up("a")
    for key in "uar":
        page.keyboard.press(key)
    expect(page.locator(".saving")).to_have_text("Saving 4 verdicts…")
    console.until(lambda: held)
    assert console.verdicts() == {}  # none overtakes the first

    with page.expect_event("dialog") as leaving:
        page.close(run_before_unload=True)
    assert leaving.value.type == "beforeunload"
    leaving.value.dismiss()

    page.clock.fast_forward(8000)
    expect(page.get_by_role("alert")).to_contain_text(
        f"Not saved yet: {name_of(console, pairs[0])}The server did not answer within 8 seconds"
    )
    page.clock.resume()
    expect(page.locator(".saving")).to_have_text("Saved")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert console.verdicts() == {pairs[0]: "accept", pairs[1]: "reject"}


def test_the_desk_stays_when_a_save_fails_late_or_its_reply_is_lost(console):
    page = console.open("review")
    first, second, third = best_pairs(console, limit=3)
    expect_on_desk(console, first)
    held = console.hold(WRITING)
    page.keyboard.press("a")
    page.keyboard.press("r")
    console.until(lambda: held)
    console.lose_next_reply()
    problem = json.dumps({"status": 500, "code": "internal_error", "detail": "It broke"})
    held[0].fulfill(status=500, content_type="application/problem+json", body=problem)
    expect(page.get_by_role("alert")).to_have_text(
        re.compile(f"^Not saved: {name_of(console, first)}")
    )
    expect(page.locator(".saving")).to_be_empty()
    expect_on_desk(console, third)
    expect(console.card("Queue")).to_contain_text("0 accepted · 1 rejected")
    assert console.verdicts() == {second: "reject"}
    page.keyboard.press("k")
    expect_on_desk(console, first)
    page.keyboard.press("a")
    expect(page.locator(".saving")).to_have_text("Saved")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_retry_does_not_repeat_a_verdict_that_another_editor_has_undone(console):
    page = console.open("review")
    first, second = best_pairs(console, limit=2)
    expect_on_desk(console, first)
    console.lose_next_reply()
    retries = tries_after(console, lambda route: route.continue_())
    page.keyboard.press("a")
    [retry] = console.until(lambda: retries)
    assert console.verdicts() == {first: "accept"}
    console.judge(first, "clear")
    retry.continue_()
    expect(page.get_by_role("alert")).to_contain_text("Someone else has undone it")
    assert console.verdicts() == {}
    expect_on_desk(console, second)
    page.keyboard.press("k")
    expect_on_desk(console, first)


def test_anothers_verdict_of_the_same_kind_is_neither_taken_for_ones_own_nor_undone(console):
    page = console.open("review")
    first, second = best_pairs(console, limit=2)
    expect_on_desk(console, first)
    page.keyboard.press("r")
    expect(page.locator(".saving")).to_have_text("Saved")
    retries = tries_after(console, lambda route: route.abort())
    page.keyboard.press("a")
    [retry] = console.until(lambda: retries)
    console.judge(second, "accept", anchor="their words")
    retry.continue_()
    theirs = "Someone else has already accepted it, on the words “their words”"
    expect(page.get_by_role("alert")).to_contain_text(f"{name_of(console, second)}{theirs}")
    expect(page.locator(".saving")).to_be_empty()

    console.judge(first, "reject", id="theirs")
    page.keyboard.press("u")
    expect(page.get_by_role("alert").last).to_contain_text(f"Not undone: {name_of(console, first)}")
    expect(console.button("Undo")).to_be_disabled()
    assert console.verdicts() == {first: "reject", second: "accept"}


def test_the_selected_occurrence_is_stored_and_no_words_mean_see_also(console, scratch):
    text = "🌊 Kiln notes\nThe kiln is hot, so let the kiln cool."
    heading = {"id": "notes", "title": "Kiln notes", "level": 2, "start": 2}
    pages = {"id": "firing", "text": text, "sections": [heading]}, {"id": "kiln", "title": "Kiln"}
    where = {"collection": scratch(*pages)}
    anchor = {"text": "kiln", "start": text.index("kiln"), "context": text}
    pair = {"source": "firing", "target": "kiln", "anchor": anchor}
    console.alter(LISTING, lambda reply: reply | {"results": [pair]})
    page = console.open("review", **where)
    page.locator(".sentence").evaluate(SELECT_LAST_KILN)
    page.keyboard.press("a")
    given = console.verdict(**where)
    assert (given["anchor"], given["start"]) == ("kiln", text.rindex("kiln"))

    page.keyboard.press("u")
    page.get_by_label("Link text").fill("kiln notes")
    expect(page.locator(".desk")).to_contain_text("stand only in a heading or another link")
    page.get_by_label("Link text").fill("")
    expect(page.locator(".desk")).to_contain_text("it is listed under “See also”")
    page.keyboard.press("Enter")
    expect(console.card("Verdicts")).to_contain_text("Under “See also”")
    given = console.verdict(**where)
    assert (given["anchor"], given["see_also"]) == (None, True)


def test_the_second_editor_is_told_that_the_pair_is_decided(console):
    page = console.open("review")
    first, second = best_pairs(console, limit=2)
    expect_on_desk(console, first)
    console.judge(first, "accept")
    page.keyboard.press("r")
    expect(page.get_by_role("alert")).to_contain_text(
        f"{name_of(console, first)}Someone else has already accepted it"
    )
    expect_on_desk(console, second)
    expect(console.button("Undo")).to_be_disabled()
    assert console.verdicts() == {first: "accept"}


def test_the_queue_recovers_from_a_failed_page_and_from_deleted_documents(console):
    gone = [{"source": source, "target": "deleted"} for source in ("sea/1", "sea/2")]
    page = console.page
    page.route(LISTING, lambda route: route.abort())
    console.alter(LISTING, lambda reply: reply | {"results": gone}, times=1)
    console.open("review")
    expect(console.card("Queue")).to_contain_text("The next pairs did not load")
    console.button("Remove from the queue").click()
    page.keyboard.press("r")
    expect(page.get_by_role("alert")).to_contain_text("One of the two pages has been deleted")
    expect(page.locator(".desk")).to_contain_text("Cannot reach Linkwise")
    page.unroute(LISTING)
    expect_on_desk(console, best_pairs(console, offset=20)[0])
    expect(console.card("Queue")).not_to_contain_text("did not load")
    expect(console.card("Queue")).not_to_contain_text("deleted")


def test_two_links_are_not_promised_the_same_words(console, scratch):
    text = "Fire the kiln. Clean the kiln."
    where = {"collection": scratch({"id": "firing", "text": text}, *({"id": id} for id in "abc"))}
    anchor = {"text": "kiln", "start": 9, "context": text}
    pairs = [{"source": "firing", "target": id, "anchor": anchor} for id in "abc"]
    console.alter(LISTING, lambda reply: reply | {"results": pairs})
    page = console.open("review", **where)
    for sentence in ("Fire the kiln.", "Clean the kiln."):
        expect(page.locator(".sentence")).to_have_text(sentence)
        page.keyboard.press("a")
    expect(page.locator(".desk")).to_contain_text("stand only in a heading or another link")
    expect(page.locator(".saving")).to_have_text("Saved")
    assert [each["start"] for each in console.ask("/feedback", **where)["results"]] == [9, 25]
