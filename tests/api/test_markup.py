"""Documents and drafts that come as Markdown or HTML."""

import pytest

from linkwise.readers.sites.folder import open_folder
from linkwise.services.documents.markup import directory
from tests.support.api import assert_problem, exported, fetch, store
from tests.support.files import write_files

KILN = """---
team: pottery
aliases: [Furnace]
---
# The kiln

Fire [the pots](../clay.md#wedging) with [[Glaze Recipes#Dipping|glaze]]. `[no](link.md)`

## Cooling 🔥

See [the web](https://example.com/) and [cones](cones.md).
"""


def markdown(id, text, **more):
    return {"id": id, "text": text, "format": "markdown", **more}


def test_markdown_is_read_and_a_wikilink_waits_for_its_target(client):
    kiln = markdown("shop/kiln.md", KILN, links=["extra"], metadata={"year": 2020})
    store(client, {"id": "clay.md"}, kiln)
    found = fetch(client, "Furnace")
    assert (found["id"], found["title"]) == ("shop/kiln.md", "The kiln")
    assert (
        found["text"]
        == "Fire the pots with glaze. [no](link.md)\n\nCooling 🔥\n\nSee the web and cones."
    )
    assert found["links"] == ["clay.md", "[[glaze recipes]]", "shop/cones.md", "extra"]
    assert found["metadata"] == {"team": "pottery", "aliases": ["Furnace"], "year": 2020}
    [section] = found["sections"]
    assert found["text"][section["start"] :].startswith(section["title"])

    store(client, {"id": "17", "title": "Glaze  recipes"})
    found = fetch(client, "shop/kiln.md")
    assert fetch(client, "17")["backlinks"] == ["shop/kiln.md"]
    assert found["anchors"] == {"clay.md": "the pots", "17": "glaze", "shop/cones.md": "cones"}
    assert found["fragments"] == {"clay.md": ["wedging"], "17": ["dipping"]}
    assert store(client, kiln)["unchanged"] == 1
    assert store(client, *exported(client))["unchanged"] == 3


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("step", [1, -1])
def test_the_order_of_writes_does_not_matter(sqlite_client, together, step):
    storage = '<p>See <ac:link><ri:page ri:content-title="Big kiln"/></ac:link></p>'
    documents = [
        markdown("a.md", "[[b]], [[big kiln]], [[Oven]] and [c](sub/c.md)"),
        markdown("sub/b.md", "Untitled"),
        markdown("sub/c.md", "---\naliases: [Oven]\n---\n# Big kiln\n[a](/a) [[b]]"),
        {"id": "d", "title": "D", "text": storage, "format": "html"},
    ][::step]
    for batch in [documents] if together else [[each] for each in documents]:
        store(sqlite_client, *batch)
    assert fetch(sqlite_client, "sub/b.md")["title"] == "b"
    assert {
        id: fetch(sqlite_client, id)["backlinks"] for id in ("a.md", "sub/b.md", "sub/c.md")
    } == {
        "a.md": ["sub/c.md"],
        "sub/b.md": ["a.md", "sub/c.md"],
        "sub/c.md": ["a.md", "d"],
    }


@pytest.mark.parametrize(
    ("id", "link", "stored", "links"),
    [
        ("g/a.md", "../b.md#Top", [], ["b.md"]),
        ("g/a.md", "../b/", ["g/b.md"], ["g/b.md"]),
        ("g/a", "b", ["g/b"], ["g/b"]),
        ("g/a.md", "../../b.md", [], []),
        ("g/a.md", "chart.png", [], []),
        ("https://cms.example/g/a", "b", [], ["https://cms.example/g/b"]),
        ("https://cms.example/g/a", "https://other.example/b", [], []),
    ],
)
def test_links_resolve_against_the_id(sqlite_client, id, link, stored, links):
    for source, format in ((f"[x]({link})", "markdown"), (f'<a href="{link}">x</a>', "html")):
        page = {"id": id, "text": source, "format": format}
        store(sqlite_client, page, *({"id": each} for each in stored))
        assert fetch(sqlite_client, id)["links"] == links


PAGES = ["b.md", "g/b.md", "g/c.html", "far/c.md", "far/deep/d.md", "z/d.md", "g/sub/index.md"]


@pytest.mark.parametrize(
    ("written", "target"),
    [
        ("[x](b)", "g/b.md"),
        ("[x](../b.html)", "b.md"),
        ("[x](/g/sub/)", "g/sub/index.md"),
        ("[x](later.md)", "g/later.md"),
        ("[[B]]", "b.md"),
        ("[[./b]]", "g/b.md"),
        ("[[c]]", "g/c.html"),
        ("[[d]]", "z/d.md"),
        ("[[deep/d]]", "far/deep/d.md"),
        ('[x]({{< ref "deep/d.md" >}})', "far/deep/d.md"),
        ("[x]({% link far/c.md %})", "far/c.md"),
    ],
)
def test_a_link_leads_where_it_would_in_a_folder(sqlite_client, tmp_path, written, target):
    folder = open_folder(
        write_files(tmp_path / "f", dict.fromkeys(PAGES, "") | {"g/a.md": written})
    )
    store(sqlite_client, *({"id": id} for id in PAGES))
    store(sqlite_client, markdown("g/a.md", written))
    assert fetch(sqlite_client, "g/a.md")["links"] == [target]
    assert folder.read(folder.files["g/a.md"])["links"] == [target]


def test_a_link_waits_for_its_own_target_where_a_folder_would_guess(sqlite_client):
    stored = ["far/cones.md", "g/Clay.md", "wood-ash.md", "g/bare", "/g/rooted.md"]
    store(sqlite_client, *({"id": id} for id in stored))
    text = "[a](cones.md) [b](clay.md) [[wood ash]] [c](bare.md) [d](rooted.md)"
    store(sqlite_client, markdown("g/a.md", text + ' [e]({{< ref "later" >}})'))
    store(sqlite_client, {"id": "far/later.md"})
    assert fetch(sqlite_client, "g/a.md")["links"] == [
        *("g/cones.md", "g/clay.md", "[[wood ash]]"),
        *("g/bare", "/g/rooted.md", "far/later.md"),
    ]


def test_listings_of_names_give_way_by_size_and_are_read_again(sqlite_client, monkeypatch):
    monkeypatch.setattr(directory, "_KEPT_BYTES", 200_000)
    for name in ("one", "two"):
        pages = ({"id": f"{name * 100}/{n}", "title": f"Page {n}"} for n in range(200))
        store(sqlite_client, *pages, collection=name)
    for number, name in enumerate(("one", "two", "one")):
        store(sqlite_client, markdown("a", f"[[page {number}]]"), collection=name)
        assert fetch(sqlite_client, "a", name)["links"] == [f"{name * 100}/{number}"]
        assert len(directory._directories) == 1


def test_html_with_addresses_as_ids(sqlite_client):
    site = "https://cms.example.com"
    html = (
        "<h1>Kiln</h1><!-- secret --><p>Use <a href='/clay#top'>clay</a> and "
        "<a href='https://other.example.com/x'>this</a>.</p><h2 id='c'>Cool</h2>"
    )
    store(sqlite_client, {"id": f"{site}/kiln", "text": html, "format": "html"})
    store(sqlite_client, {"id": f"{site}/clay"})
    kiln = fetch(sqlite_client, f"{site}/kiln")
    assert (kiln["title"], kiln["text"]) == ("Kiln", "Use clay and this.\n\nCool")
    assert (kiln["links"], kiln["sections"][0]["id"]) == ([f"{site}/clay"], "c")


def test_a_patch_reads_markup_and_keeps_the_rest(sqlite_client):
    client = sqlite_client
    store(
        client,
        {"id": "b.md"},
        {"id": "c.md"},
        markdown("a.md", "# A\n[b](b.md)", metadata={"n": 1}),
    )
    client.post("/feedback", json={"source": "a.md", "target": "b.md", "verdict": "accept"})
    found = client.patch(
        "/documents/a.md", json={"text": "*To* [[c]]", "format": "markdown"}
    ).json()
    assert (found["title"], found["text"], found["metadata"]) == ("A", "To c", {"n": 1})
    assert (found["links"], found["accepted"]) == (["c.md", "b.md"], ["b.md"])
    reply = client.patch("/documents/a.md", json={"format": "html"})
    assert_problem(reply, 422, "invalid_input", "must have one")


def test_markup_keeps_the_reviewers_given_beside_it(sqlite_client):
    verdicts = {"accepted": ["b"], "reviewers": {"b": "editor"}}
    store(sqlite_client, markdown("a", "Words", **verdicts))
    assert exported(sqlite_client)[0].items() >= verdicts.items()


def test_bad_markup_stores_nothing(sqlite_client):
    many = " ".join(f"[[n{number}]]" for number in range(10_001))
    half_a_character = '---\nx: "\\ud800"\n' + "# too long for libyaml\n" * 2000 + "---\n"
    section = {"id": "", "title": "x", "level": 1, "start": 0}
    for bad, code, mention in [
        (markdown("b", "---\ntitle: a: b\n---\n"), "invalid_input", "row 2: text: front matter"),
        (markdown("b", half_a_character + "Text"), "invalid_input", "front matter"),
        (markdown("b", "<!-- only this -->"), "invalid_input", "needs a title or a text"),
        (markdown("b", "x", sections=[section]), "invalid_input", "leave them out"),
        (markdown("b", "x", format="asciidoc"), "invalid_input", "format"),
        (markdown("b", many), "limit_exceeded", "LINKWISE_MAX_LINKS"),
    ]:
        reply = sqlite_client.post("/documents", json=[markdown("a", "Good"), bad])
        assert_problem(reply, 422, code, mention)
    assert exported(sqlite_client) == []


@pytest.mark.parametrize(
    ("cells", "text"), [(("markdown", ""), "Bold"), (("markdown", "paperback"), "**Bold**")]
)
def test_a_column_called_format_counts_only_if_it_names_formats(sqlite_client, cells, text):
    table = "id,text,format\na,**Bold**,{}\nb,B,{}".format(*cells)
    sqlite_client.post("/documents", content=table, headers={"Content-Type": "text/csv"})
    found = fetch(sqlite_client, "a")
    assert (found["text"], found["metadata"]) == (text, {"format": "markdown"})


DRAFTS = {
    "markdown": "---\nabout: salt glaze\n---\n# Notes 🔥\n## Salt glaze\n`salt glaze` [salt glaze]"
    "(https://example.com) [[Clay]] [c](../cones.md)\n\n```\nwood ash\n```\n"
    "Use *a* salt glaze here.",
    "html": "<h2>Salt glaze 🔥</h2><p><code>salt glaze</code> <a href='../clay.md'>salt glaze</a> "
    "<a href='/cones'>c</a></p><pre>wood ash</pre><p>Use <b>a</b> salt glaze here.</p>",
}


@pytest.mark.parametrize("format", DRAFTS)
def test_a_draft_s_anchors_point_into_its_markup(sqlite_client, format):
    client, source = sqlite_client, DRAFTS[format]
    titles = {"salt.md": "Salt glaze", "ash.md": "Wood ash", "clay.md": "Clay", "cones.md": "Cones"}
    titles |= {"notes/n.md": "Notes", "no.md": "Notes here"}
    store(client, *({"id": id, "title": t, "text": f"Use {t}."} for id, t in titles.items()))
    client.post("/feedback", json={"source": "notes/n.md", "target": "no.md", "verdict": "reject"})
    draft = {"text": source, "format": format, "path": "notes/n.md"}
    results = client.post("/suggest-links", json=draft | {"explain": True}).json()["results"]
    anchors = {each["id"]: each["anchor"] for each in results}
    assert anchors.keys() == {"salt.md", "ash.md"} and anchors["ash.md"] is None
    anchor = anchors["salt.md"]
    assert anchor["start"] == source.rindex("salt glaze")
    assert source[anchor["start"] : anchor["end"]] == anchor["text"] == "salt glaze"
    similar = client.post("/similar", json=draft | {"include_linked": False}).json()["results"]
    assert {each["id"] for each in similar} == {"salt.md", "ash.md", "no.md"}
