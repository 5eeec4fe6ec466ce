"""The audit's findings: paging through them, settling them and dismissing them."""

from playwright.sync_api import expect

from tests.support.api import store


def test_duplicates_are_settled_by_a_link_and_each_kind_is_listed(console):
    page = console.open("audit", kind="duplicates")
    before = console.ask("/audit")["counts"]["duplicates"]
    twins = page.get_by_role("listitem").filter(has_text="bread/copy")
    console.button("Link them", twins).click()
    expect(console.button(f"{before - 1} Duplicates")).to_be_visible()
    assert console.verdicts() == {("bread/copy", "bread/recipe"): "accept"}
    console.button("Undo", twins).click()
    expect(console.button(f"{before} Duplicates")).to_be_visible()

    for kind, count in console.ask("/audit")["counts"].items():
        console.button(f"{count} {kind.replace('-', ' ').capitalize()}").click()
        console.settle()
        expect(page.locator(".finding")).to_have_count(min(count, 20))


def test_dismissing_skips_no_row_and_back_keeps_the_list(console):
    ids = [f"page{number:02}" for number in range(30)]
    store(console.server.client, *({"id": id, "title": id} for id in ids), collection="loose")
    page = console.open("audit", collection="loose")
    rows = page.locator(".finding")
    for row in (0, 1):
        console.double_click(console.button("Dismiss", rows.nth(row)))
        expect(rows.nth(row)).to_contain_text("Dismissed")
    expect(console.button("28 Orphans")).to_be_visible()
    console.button("Show more").click()
    expect(rows.locator(".document-link")).to_have_text(ids)

    rows.last.get_by_role("link", name="Find links to it").click()
    expect(console.button("To here")).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(rows.locator(".document-link")).to_have_text(ids[2:])
    console.button("Dismissed").click()
    expect(rows.locator(".document-link")).to_have_text(ids[:2])
    console.button("Restore", rows.first).click()
    expect(console.button("1 Orphans")).to_be_visible()
    console.server.client.delete("/collections/loose")
