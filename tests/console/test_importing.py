"""Importing files: the result, the question before it, and both after the dialog was closed."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.console.test_accessibility import findings
from tests.support.api import exported, store
from tests.support.exports import zipped
from tests.support.files import write_files

DROP = """(area, [name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    area.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
SITE = {
    "site/hugo.toml": "",
    "site/content/a/index.md": '---\ntitle: A\n---\nSee [b]({{< ref "b" >}}).',
    "site/content/b/index.md": "---\ntitle: B\n---\nHot",
    "site/content/draft.md": "---\ndraft: true\n---\nNot yet",
    "site/content/<b>bad.md": "---\na: [\n---",
    "site/static/logo.png": "picture",
}
PAGES = {"content/a/index.md": "See b.", "content/b/index.md": "Hot"}


@pytest.fixture
def collection(console):
    name = uuid.uuid4().hex[:8]
    yield name
    console.server.client.delete(f"/collections/{name}")


@pytest.fixture
def texts(console, collection):
    return lambda: {
        each["id"]: each["text"] for each in exported(console.server.client, collection)
    }


def choose(console, collection, files):
    console.open("settings", collection=collection).locator("[type=file]").set_input_files(
        [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    )
    return console.page.get_by_role("dialog")


def test_a_dropped_zip_is_read_as_its_site(new_tab, console, collection, texts):
    page = console.open("search", collection=collection)
    page.locator(".notice").evaluate(DROP, ["site.zip", list(zipped(SITE))])
    for line in (
        "Imported 2 documents, and skipped 1.",
        "Read as Hugo. 2 created, 0 updated, 0 unchanged. 1 link resolved, 0 dangling.",
        "content/<b>bad.md: ",
        "Left out 1 file that the site does not publish, such as site.zip/content/draft.md.",
    ):
        expect(page.get_by_role("dialog")).to_contain_text(line)
    assert findings(console.page) == []
    assert texts() == PAGES
    console.button("Close").click()
    expect(page.locator(".total")).to_have_text("2 documents")


def test_a_dropped_folder_keeps_its_paths(console, collection, texts, tmp_path):
    if console.is_firefox:
        pytest.skip("only Chromium lets a test drop a folder")
    heavy = {"site/static/film.mp4": bytes(70 << 20), "site/.venv/lib/big.so": bytes(70 << 20)}
    page = console.open("search", collection=collection)
    box = page.locator(".drop-zone").bounding_box()
    data = {"items": [], "files": [str(write_files(tmp_path, SITE | heavy) / "site")]}
    drag = {"x": box["x"] + 9, "y": box["y"] + 9, "data": data | {"dragOperationsMask": 1}}
    browser = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", drag | {"type": kind})
    expect(page.get_by_role("dialog")).to_contain_text("Left out 3 files of other kinds")
    assert texts() == PAGES


def test_it_asks_before_it_replaces(new_tab, console, collection, texts):
    store(console.server.client, {"id": "a.md", "text": "Old"}, collection=collection)
    files = {"a.md": b"New", "rows.csv": "id;text\n1;Déjà vu".encode()}
    dialog = choose(console, collection, files)
    expect(dialog).to_contain_text("This would replace 1 stored page:a.md")
    assert findings(console.page) == []
    console.button("Cancel").click()
    assert texts() == {"a.md": "Old"}

    choose(console, collection, files).get_by_label("prefix").fill("x" * 2000)
    console.button("Import").click()
    assert console.complaint("prefix").startswith("An id must be 1 to")
    dialog.get_by_label("prefix").fill("new/")
    console.button("Import").click()
    expect(dialog).to_contain_text("2 created")
    both = {"a.md": "Old", "new/1": "Déjà vu", "new/a.md": "New"}
    assert texts() == both
    console.button("Close").click()

    choose(console, collection, files)
    console.button("Replace").click()
    expect(dialog).to_contain_text("1 created, 1 updated")
    assert texts() == both | {"a.md": "New", "1": "Déjà vu"}


def test_it_asks_before_it_withdraws_or_renames(console, collection, texts):
    site = {f"site/content/{name}.md": f"Page {name}" for name in "abcd"} | {"site/hugo.toml": ""}
    dialog = choose(console, collection, {"site.zip": zipped(site)})
    expect(dialog).to_contain_text("4 created")
    console.button("Close").click()
    site["site/content/a.md"] = "---\ndraft: true\n---\n"
    site["site/content/moved.md"] = site.pop("site/content/b.md")
    choose(console, collection, {"site.zip": zipped(site)})
    expect(dialog).to_contain_text("This would withdraw 1 stored page:content/a.md")
    expect(dialog).to_contain_text("rename 1 stored page:content/b.md → content/moved.md")
    assert len(texts()) == 4
    console.button("Replace").click()
    expect(dialog).to_contain_text("Withdrew 1 page:content/a.md")
    assert list(texts()) == ["content/c.md", "content/d.md", "content/moved.md"]


def test_the_question_and_the_result_outlast_their_dialog(console, collection, texts):
    def close_while(held):
        console.until(lambda: held)
        console.button("Close").click()
        console.open("search", collection=collection)
        held[0].continue_()

    store(console.server.client, {"id": "a.md", "text": "Old"}, collection=collection)
    messages = console.card("Messages")
    held = console.hold("**/import?*")
    dialog = choose(console, collection, {"a.md": b"New"})
    close_while(held)
    expect(messages).to_contain_text("waits for your answer")
    assert texts() == {"a.md": "Old"}

    held = console.hold("**/import?*")
    console.button("Show").click()
    console.button("Replace").click()
    close_while(held)
    expect(messages).to_contain_text("Imported 1 document.")
    console.open("audit", collection=collection)
    console.button("Show").click()
    expect(dialog).to_contain_text("0 created, 1 updated")
    assert texts() == {"a.md": "New"}


def test_a_refusal_is_shown_with_its_cause(console, collection):
    dialog = choose(console, collection, {"cut.zip": zipped(SITE)[:300]})
    expect(dialog).to_contain_text("cut.zip: the zip data is damaged or cut short")
