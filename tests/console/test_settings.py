"""Synonyms and keys."""

import re

from playwright.sync_api import expect

from tests.console.handbook import MANUAL
from tests.console.test_shell import enter_key


def test_synonyms_are_added_changed_and_removed_without_losing_anothers(console):
    page = console.open("settings")
    console.button("Add a group").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("grapnel")
    console.button("Save").click()
    assert console.complaint("Words or phrases") == "A group needs at least two terms."
    page.get_by_role("dialog").get_by_role("textbox").fill(f"grapnel, {'x' * 101}")
    console.button("Save").click()
    assert console.complaint("Words or phrases") == "It has more than 100 characters."
    others = {"groups": [["pto", "time off"]]}
    console.server.client.put("/synonyms", params={"collection": "handbook"}, json=others)
    page.get_by_role("dialog").get_by_role("textbox").fill("grapnel, hook")
    console.button("Save").click()
    console.button("Change grapnel, hook").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("grapnel\nkedge\n")
    console.button("Save").click()
    console.button("Remove pto, time off").click()
    expect(console.card("Synonyms").locator(".chip")).to_have_text(["grapnel", "kedge"])
    assert console.ask("/search", q="grapnel")["results"][0]["id"] == MANUAL["id"]
    console.button("Remove grapnel, kedge").click()
    console.until(lambda: console.ask("/synonyms") == {"groups": []})


def test_a_reviewers_key_is_made_used_and_revoked(console):
    page = console.open("settings")
    for name in ("spare", "sky desk"):
        console.button("Make a key").click()
        page.get_by_label("Name").fill(name)
        page.get_by_label("this filter").fill('{"subject": "sky"}')
        console.button("Make the key").click()
        expect(page.locator(".new-key").first).to_contain_text(name)
    expect(page.locator(".new-key bdi")).to_have_text(["sky desk", "spare"])
    console.button("Revoke spare").click()
    console.button("Revoke").click()
    expect(console.card("Keys").locator("li strong")).to_have_text(["sky desk"])
    expect(console.open("topics").locator("h1")).to_have_text("Topics")
    page.go_back()
    expect(page.locator(".new-key bdi")).to_have_text(["sky desk"])
    key = console.copied(console.button("Copy the key"))
    console.button("Dismiss the key of sky desk").click()
    expect(page.locator(".new-key")).to_have_count(0)

    [made] = console.ask("/keys")["results"]
    console.server.client.patch(f"/keys/{made['id']}", json={"suspended": True})
    page.reload()
    expect(console.card("Keys")).to_contain_text("Suspended")
    console.button("Enable sky desk").click()
    console.button("Enable").click()
    expect(console.card("Keys").locator("li")).not_to_contain_text("Suspended")

    console.open("review")
    page.get_by_title("Key").click()
    page.get_by_label("Another key").fill(key)
    console.button("Use this key").click()
    expect(page.get_by_title("Key")).to_have_text("sky deskRead and give verdicts")
    expect(page.get_by_role("link", name="Models")).to_have_count(0)
    console.button("Accept").click()
    expect(console.card("Verdicts")).to_contain_text("by sky desk")
    for view, values in [("document", {"id": "sky/1"}), ("map", {}), ("audit", {})]:
        console.open(view, **values)
        expect(page.locator("h1")).to_have_text("Sky note 1" if values else view.title())
        console.settle()
        expect(page.get_by_role("alert")).to_have_count(0)

    console.server.client.delete(f"/keys/{made['id']}")
    console.open("search")
    expect(page.locator("main")).to_contain_text("This server needs a key")
    enter_key(console, key)
    expect(page.get_by_role("dialog").get_by_role("alert")).not_to_be_empty()


def test_a_keys_form_complains_beside_each_field_and_limits_its_metadata(console):
    page = console.open("settings")
    console.button("Make a key").click()
    form = page.get_by_role("dialog")
    rule = "A name has up to 64 of the letters A to Z, digits, “_” and “-”."
    for label, wrong, complaint, right in [
        ("Name", " ", "Fill this in.", "site"),
        ("Name", "x" * 101, "It should have at most 100 characters.", "site"),
        ("Collections", "my.docs", f"“my.docs” cannot name a collection. {rule}", "handbook"),
        ("this filter", "sky", 'A filter is a JSON object, such as {"team": "infra"}.', ""),
        ("this filter", "{}", "It is empty; leave it out for a key that sees everything.", ""),
        ("Last day", "2020-02-02", "That day has passed. Choose today or a later one.", ""),
    ]:
        form.get_by_label(label).fill(wrong)
        console.button("Make the key").click()
        assert console.complaint(label) == complaint
        form.get_by_label(label).fill(right)
    form.get_by_label("Metadata that").select_option(label="Only some fields")
    form.get_by_label("Fields, between").fill("subject, url")
    form.get_by_label("May").select_option("write")
    console.button("Make the key").click()
    assert "may write cannot be limited" in console.complaint("Metadata that")
    form.get_by_label("May").select_option("read")
    console.button("Make the key").click()
    expect(console.card("Keys").locator("li")).to_contain_text("Metadata: subject, url")
    [made] = console.ask("/keys")["results"]
    assert made["fields"] == ["subject", "url"]

    key = console.copied(console.button("Copy the key"))
    console.leave()
    console.open("settings", key=key)
    expect(console.card("Synonyms")).to_be_visible()
    expect(page.get_by_role("link", name=re.compile("Search settings|Searches"))).to_have_count(0)
    console.open("search", sort="year:asc")
    expect(page.get_by_role("alert")).to_contain_text("Your key does not open this field")
    page.get_by_role("link", name="Start without it").click()
    expect(page.locator(".total")).to_have_text("127 documents")
    console.server.client.delete(f"/keys/{made['id']}")
