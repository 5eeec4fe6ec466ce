"""The review queue and the audit."""

import json

from playwright.sync_api import expect


def best_pairs(console, **options):
    results = console.ask("/suggest-links", **options)["results"]
    return [(link["source"], link["target"]) for link in results]


def verdicts(console):
    return {
        (document["id"], target): verdict
        for document in console.ask("/documents", limit=1000)["results"]
        for verdict in ("accepted", "rejected")
        for target in document[verdict]
    }


def expect_on_desk(console, pair):
    expect(console.card("Suggested link").locator(".side .id")).to_have_text(list(pair))


def test_accept_reject_skip_and_undo_by_keyboard(console):
    page = console.open("review")
    first, *later = best_pairs(console)
    second, third, fourth = [pair for pair in later if pair != first[::-1]][:3]
    expect_on_desk(console, first)
    expect(console.card("Suggested link")).to_contain_text("Shared words")
    page.keyboard.press("a")
    expect_on_desk(console, second)
    page.keyboard.press("j")
    expect_on_desk(console, third)
    page.keyboard.press("r")
    expect_on_desk(console, fourth)
    console.until(lambda: verdicts(console) == {first: "accepted", third: "rejected"})
    assert first[1] in console.stored(first[0])["links"]

    console.card("Suggested link").get_by_role("link").first.click()
    expect(console.card("Text")).to_be_visible()
    page.go_back()
    expect(console.card("Queue")).to_contain_text("1 accepted · 1 rejected")
    page.keyboard.press("u")
    expect_on_desk(console, third)
    page.keyboard.press("u")
    expect_on_desk(console, first)
    console.until(lambda: verdicts(console) == {})
    expect(console.button("Undo")).to_be_disabled()


def test_an_undo_waits_for_its_verdict_and_a_held_key_decides_once(console):
    page = console.open("review")
    first = best_pairs(console)[0]
    expect_on_desk(console, first)
    sent = []
    page.on("request", lambda request: request.post_data and sent.append(request.post_data_json))
    held = console.hold("**/feedback?*")
    for _ in range(3):
        page.keyboard.down("a")
    page.keyboard.up("a")
    page.keyboard.press("u")
    expect_on_desk(console, first)
    console.until(lambda: held)
    assert [body["verdict"] for body in sent] == ["accept"]
    with page.expect_response(lambda reply: "clear" in (reply.request.post_data or "")):
        held[0].continue_()
    assert [body["verdict"] for body in sent] == ["accept", "clear"]
    assert verdicts(console) == {}


def test_the_queue_goes_on_past_its_first_page_without_repeats_or_gaps(console):
    only_sky = json.dumps({"subject": "sky"})
    expected = best_pairs(console, filter=only_sky, limit=60)
    page = console.open("review", filter=only_sky)
    expect_on_desk(console, expected[0])
    for key in "r" * 3 + "j" * 42:
        page.keyboard.press(key)
    expect(page.locator(".queue li").nth(56)).to_be_attached()
    shown = page.locator(".queue .id").all_text_contents()
    assert list(zip(shown[::2], shown[1::2], strict=True))[:57] == expected[3:]


def test_the_audit_lists_each_kind(console):
    console.open("review")
    audit, counts = console.card("Audit"), console.ask("/audit")["counts"]
    expect(audit.get_by_role("listitem")).to_have_count(counts["orphans"])
    console.button("2 Dangling").click()
    expect(audit).to_contain_text("Links to sea/unwritten")
    console.button(f"{counts['duplicates']} Duplicates").click()
    expect(audit.get_by_role("listitem").first.locator(".id")).to_have_text(
        ["bread/copy", "bread/recipe"]
    )
    assert console.address["audit"] == "duplicates"
