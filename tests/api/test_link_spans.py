"""Where a document's links stand in its text, and where none may."""

import pytest

from tests.support.api import assert_problem, exported, fetch, store

HERE = "# A\n\nStart here. For glaze see [here](glaze.md). For the wheel see [here](wheel.md)."
TWICE = "😀 [the kiln](kiln.md) and [cooling](kiln.md#cooling), `code`, [[Oven#Heat|an oven]]"


def marked(document):
    """Its text, with each link written out."""
    text = document["text"]
    for span in reversed(document.get("link_spans", [])):
        start, end, part = span["start"], span["end"], span["fragment"] or ""
        text = f"{text[:start]}<{text[start:end]}|{span['target']}#{part}>{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("format", "source", "shown"),
    [
        (
            "markdown",
            HERE,
            "Start here. For glaze see <here|glaze.md#>. For the wheel see <here|wheel.md#>.",
        ),
        (
            "html",
            "<ol><li>x<li>x <a href=k.md#a> x <b>y</b> </a></ol>"
            "<table><tr><td>x|y<td><a href=k.md>x</a></table>",
            "1. x\n2. x <x y|k.md#a>\n\n| x\\|y | <x|k.md#> |",
        ),
    ],
)
def test_each_link_keeps_its_own_words_and_fragment(sqlite_client, format, source, shown):
    store(sqlite_client, {"id": "a.md", "text": source, "format": format})
    assert marked(fetch(sqlite_client, "a.md")) == shown


def test_the_places_last_as_long_as_the_text_and_the_links(client):
    store(client, {"id": "a.md", "text": TWICE, "format": "markdown"})
    store(client, {"id": "o.md", "title": "Oven"})
    kilns = "😀 <the kiln|kiln.md#> and <cooling|kiln.md#cooling>, code, "
    [before, _] = exported(client)
    assert marked(before) == kilns + "<an oven|o.md#heat>"

    store(client, before, collection="copy")
    assert exported(client, "copy") == [before]
    assert store(client, {name: before[name] for name in ("id", "title", "text")})["unchanged"]
    client.patch("/documents/a.md", json={"title": "New"})
    client.delete("/links", params={"source": "a.md", "target": "o.md"})
    assert marked(fetch(client, "a.md")) == kilns + "an oven"

    client.patch("/documents/a.md", json={"text": "Other " + before["text"]})
    store(client, before | {"text": "Other " + before["text"]}, collection="copy")
    for collection in ("default", "copy"):
        assert not exported(client, collection)[0].keys() & {"link_spans", "unlinkable"}
    bad = client.post("/documents", json={"text": "Text", "unlinkable": [3, 1]})
    assert_problem(bad, 422, "invalid_input", "unlinkable")


def test_no_anchor_is_offered_where_no_link_may_go(sqlite_client):
    client = sqlite_client
    text = "Use `wood ash`, [wood ash](https://x.example), *wood* ash, or plain wood ash."
    store(
        client,
        {"id": "a.md", "text": text, "format": "markdown"},
        {"id": "ash.md", "title": "Wood ash", "text": "A flux."},
        {"id": "wood.md", "title": "Timber", "text": "A fuel."},
    )

    def anchor():
        hits = client.get("/suggest-links?id=a.md&explain=true").json()["results"]
        return next(hit["anchor"] for hit in hits if hit["id"] == "ash.md")

    start = fetch(client, "a.md")["text"].rindex("wood ash")
    assert anchor()["start"] == start
    verdict = {"source": "a.md", "target": "wood.md", "verdict": "accept"}
    client.post("/feedback", json=verdict | {"anchor": "wood ash", "start": start})
    assert anchor() is None or anchor()["start"] < start
