"""The service writes links into a draft."""

import pytest

from tests.support.api import assert_problem, store

KILN = {"target": "tools/kiln.md", "anchor": "kiln"}
PAGES = {
    "tools/kiln.md": "# The <Kiln>\n\n## Slow cooling\n\nWait.",
    "glaze.md": "# Glaze",
    "tools/wheel.rst": "# Wheel",
    "odd (oven) a*b*c.md": "# Odd",
    "https://example.com/clay/": "# Clay",
}


@pytest.fixture
def write(sqlite_client):
    store(sqlite_client, *({"id": id, "text": t, "format": "markdown"} for id, t in PAGES.items()))

    def write(text, *links, format="markdown", path="guides/new.md", **more):
        body = {"text": text, "format": format, "path": path, "links": links, **more}
        response = sqlite_client.post("/write-links", json=body)
        assert response.status_code == 200, response.text
        for edit in reversed(response.json()["edits"]):
            text = text[: edit["start"]] + edit["text"] + text[edit["end"] :]
        assert text == response.json()["text"]
        return response.json()

    return write


@pytest.mark.parametrize(
    ("format", "before", "after"),
    [
        ("markdown", "😀 `kiln` _soft_ kiln\r\n", "[kiln](../tools/kiln.md#slow-cooling)"),
        ("markdown", "<kbd>Ctrl</kbd> kiln", "[kiln](../tools/kiln.md#slow-cooling)"),
        ("markdown", "[[Glaze]] kiln", "[[kiln#Slow cooling|kiln]]"),
        ("markdown", "[a](/glaze) kiln", "[kiln](/tools/kiln#slow-cooling)"),
        (
            "markdown",
            "[a][k] kiln\n\n[k]: ../tools/kiln.md",
            "[kiln](../tools/kiln.md#slow-cooling)",
        ),
        ("html", "<p title=kiln>A kiln", '<a href="../tools/kiln.md#slow-cooling">kiln</a>'),
        ("rst", "``kiln`` :ref:`x` kiln", "`kiln <../tools/kiln.md#slow-cooling>`__"),
        ("text", "http://x.example/kiln A kiln", "kiln (../tools/kiln.md#slow-cooling)"),
    ],
)
def test_a_draft_comes_back_in_its_own_format_and_style(write, format, before, after):
    link = KILN | {"fragment": "slow-cooling"}
    reply = write(before, link, format=format)
    assert reply["text"] == before.replace(" kiln", f" {after}")
    assert reply["written"] == [link]
    again = write(reply["text"], link, format=format)
    assert (again["edits"], again["skipped"][0]["reason"]) == ([], "the draft links there already")


@pytest.mark.parametrize(
    ("format", "target", "after"),
    [
        ("markdown", "odd (oven) a*b*c.md", "[it](../odd%20%28oven%29%20a*b*c.md)"),
        ("markdown", "https://example.com/clay/", "[it](https://example.com/clay/)"),
        ("rst", "tools/wheel.rst", ":doc:`it <../tools/wheel>`"),
    ],
)
def test_any_id_gets_its_address(write, format, target, after):
    assert (
        write("See it.", {"target": target, "anchor": "it"}, format=format)["text"]
        == f"See {after}."
    )


def test_start_chooses_the_occurrence_in_the_markup(write):
    text = "# R&D\n\n**R&amp;D** and R&amp;D, `R&amp;D`"
    link = {"target": "glaze.md", "anchor": "R&amp;D"}
    reply = write(text, link | {"start": text.index("R&amp;D,")}, path=None)
    assert reply["text"] == text.replace("R&amp;D,", "[R&amp;D](glaze.md),")
    for start in (text.rindex("R"), 0, 10**6):
        assert "no link may go" in write(text, link | {"start": start})["skipped"][0]["reason"]


@pytest.mark.parametrize(
    ("format", "listed"),
    [
        ("markdown", "\n\n## See also\n\n- [Glaze](../glaze.md)\n- [Odd](../odd.md)\n"),
        ("text", "\n\nSee also:\n- Glaze (../glaze.md)\n- Odd (../odd.md)"),
    ],
)
def test_links_without_words_are_listed(write, sqlite_client, format, listed):
    store(sqlite_client, {"id": "odd.md", "title": "Odd"})
    text = "Glaze it."
    for target in ("glaze.md", "odd.md"):
        text = write(text, {"target": target, "see_also": True}, format=format)["text"]
    assert text == "Glaze it." + listed


@pytest.mark.parametrize(
    ("format", "text"),
    [
        (
            "markdown",
            "[a]({0}tools/kiln.md#x) [b][k] [c][k] [d](gone.md) `(glaze.md)`\n\n[k]: {0}glaze.md",
        ),
        ("html", '<a href="{0}glaze.md">glaze.md</a> <a href="#top">a</a>'),
        ("rst", ":doc:`a <{0}tools/wheel>` `b <{0}glaze.md>`__"),
        ("text", "Glaze ({0}glaze.md) (or not)"),
    ],
)
def test_links_lead_where_they_did_when_the_path_changes(write, format, text):
    assert write(text.format(""), format=format, moved_from="")["text"] == text.format("../")
    moved = write(text.format("../"), format=format, path=None, moved_from="guides/new.md")
    assert moved["text"] == text.format("")


def test_a_draft_keeps_its_line_ends(write):
    text = "# A\r\n\r\nA kiln, a\r\nkiln.\r\n\r\n## See also\r\n\r\n- x\r\n"
    link = KILN | {"anchor": "a\r\nkiln", "start": text.index("a\r")}
    reply = write(text, link, {"target": "glaze.md"}, path="a.md")
    linked = text.replace("a\r\nkiln", "[a\r\nkiln](tools/kiln.md)")
    assert reply["text"] == linked + "- [Glaze](glaze.md)\r\n"


def test_refusals(write, sqlite_client):
    def post(**body):
        return sqlite_client.post("/write-links", json={"text": "kiln", "format": "rst"} | body)

    assert_problem(post(links=[{"target": "gone"}]), 404, "document_not_found")
    assert_problem(post(links=[KILN], moved_from=""), 422, "invalid_input")
    many = {"text": "(x) (glaze.md) " * 501, "format": "text", "path": "a/b", "moved_from": ""}
    assert_problem(post(**many), 422, "limit_exceeded", "501")
    assert_problem(post(text="x" * 100_001), 422, "limit_exceeded", "100,000")
    assert_problem(post(text="x" * 300_000), 422, "invalid_input", "text")
    assert_problem(post(text="x" * 100_000, links=[KILN] * 3), 422, "limit_exceeded", "2 at a time")
