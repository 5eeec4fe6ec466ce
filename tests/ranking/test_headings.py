"""Which heading a link leads to, and which words of a paragraph it goes on."""

import pytest

from linkwise.ranking.suggest.standalone import anchored_links
from tests.support.checking import Checked, prose
from tests.support.jobs import run_jobs
from tests.support.wiki import get, pages, post

KILN = """# Wood kiln

A chamber in which pots are fired.

## Stacking shelves

Put the tall pots at the back, and dust each shelf with alumina.

## 2.1 The thermal shock test (pot)

Plunge a hot pot into iced water, and listen for cracks.

## Salt glaze

See its own page.

## Examples

A firing takes two days.
"""
STUDIO = [
    {"id": "kiln.md", "format": "markdown", "text": KILN},
    {"id": "glaze.md", "title": "Salt glaze", "text": "Vapour coats the clay."},
    *({"id": f"{n}.md", "format": "markdown", "text": "Hm.\n\n## Examples\n\nNo."} for n in "abc"),
    *pages(10),
]
SHOCK = "21-the-thermal-shock-test-pot"
WAYS = [
    ("Every casserole has to pass the thermal shock test at the end.", "thermal shock test", SHOCK),
    ("Most of the winter we keep the wood kiln under a tarpaulin.", "wood kiln", None),
]  # fmt: skip


@pytest.fixture
def studio(untrained):
    post(untrained, "/documents", STUDIO)
    return untrained


def placed(reply, id="kiln.md"):
    hit = next(hit for hit in reply["results"] if hit.get("id", hit.get("target")) == id)
    return (hit.get("anchor") or {}).get("text"), hit["fragment"]


@pytest.mark.parametrize(("text", "words", "fragment"), WAYS)
def test_a_link_leads_to_what_its_words_name_by_every_way_of_asking(
    studio, sqlite_settings, text, words, fragment
):
    for draft in ({"text": text}, {"title": "Shop", "text": text}):
        reply = post(studio, "/suggest-links", draft, explain=True)
        assert reply["results"][0]["id"] == "kiln.md"
        assert placed(reply) == (words, fragment)
        assert placed(post(studio, "/suggest-links", draft)) == (None, fragment)
    post(studio, "/documents", [{"id": "shop", "title": "Shop", "text": text}])
    assert placed(get(studio, "/suggest-links", id="shop", explain=True)) == (words, fragment)
    assert placed(get(studio, "/suggest-links", id="shop")) == (None, fragment)
    inward = get(studio, "/suggest-links", id="kiln.md", direction="in", explain=True)
    assert placed(inward, "shop") == (words, fragment)
    run_jobs(sqlite_settings, fold=True, quiet=True)
    only = {"$id": {"$in": ["shop", "kiln.md"]}}
    assert placed(get(studio, "/suggest-links", explain=True, filter=only)) == (words, fragment)
    documents = [get(studio, f"/documents/{id}") for id in ("shop", "kiln.md", "glaze.md")]
    (link,) = (k for k in anchored_links([*documents, *pages(10)], 0) if k.source == "shop")
    assert (link.anchor.text, link.fragment) == (words, fragment)


@pytest.mark.parametrize("words", ["examples", "salt glaze"])
def test_a_heading_that_is_common_or_is_a_pages_title_names_nothing(studio, words):
    draft = {"title": "Shop", "text": f"Our customers keep asking about the {words} we showed."}
    assert placed(post(studio, "/suggest-links", draft, explain=True, limit=50)) == (None, None)


@pytest.mark.parametrize(
    ("written", "fragment"),
    [
        (f"[thermal bucket ordeal](kiln.md#{SHOCK})", SHOCK),
        ("[thermal bucket ordeal](kiln.md#gone)", None),
        ("[thermal bucket ordeal](kiln.md), and [stack it](kiln.md#stacking-shelves)", None),
    ],
)
def test_a_link_leads_where_others_on_the_same_words_do(studio, written, fragment):
    text = f"Give it the {written} first."
    post(studio, "/documents", [{"id": "old.md", "format": "markdown", "text": text}])
    draft = {
        "title": "Shop",
        "text": "All that we sell has been through the thermal bucket ordeal.",
    }
    reply = post(studio, "/suggest-links", draft, explain=True)
    assert placed(reply) == ("thermal bucket ordeal", fragment)


def test_an_anchor_stands_only_where_a_link_can_be_written(studio):
    text = (
        "Read about a [wood kiln](https://example.com) first, or any other that you like.\n\n"
        "    a wood kiln is named in this block of code too\n\n"
        "We then built a wood kiln of our own in the yard."
    )
    post(studio, "/documents", [{"id": "shop.md", "format": "markdown", "text": text}])
    (hit,) = get(studio, "/suggest-links", id="shop.md", explain=True, limit=1)["results"]
    assert hit["anchor"]["start"] == get(studio, "/documents/shop.md")["text"].rindex("wood kiln")


def test_a_heading_that_opens_its_page_is_the_top(studio):
    text = "## Raku firing\n\nPull the pot out while it glows.\n\n## Safety\n\nWear gloves."
    post(
        studio,
        "/documents",
        [{"id": "x.md", "title": "Outdoors", "format": "markdown", "text": text}],
    )
    for title in ("", "Shop"):
        draft = {"title": title, "text": "On Sundays we teach raku firing in the yard."}
        assert placed(post(studio, "/suggest-links", draft, explain=True), "x.md") == (
            "raku firing",
            None,
        )


def test_a_paragraphs_anchor_need_not_be_a_whole_name(studio):
    text = "Before the shock test, make sure that everything is bone dry."
    reply = post(studio, "/suggest-links", {"text": text}, explain=True)
    assert placed(reply) == ("shock test", SHOCK)


def test_a_paragraphs_words_that_name_one_page_are_not_offered_for_another(studio):
    text = "Our salt glaze needs a long firing."
    reply = post(studio, "/suggest-links", {"text": text}, explain=True)
    assert placed(reply, "glaze.md") == ("salt glaze", None)
    assert placed(reply)[0] != "salt glaze"


def test_a_paragraph_keeps_its_scores_under_a_filter(studio):
    draft = {"text": WAYS[0][0]}
    scores = {
        h["id"]: h["score"] for h in post(studio, "/suggest-links", draft, limit=20)["results"]
    }
    hidden = {"$id": {"$nin": ["glaze.md", "sea/01"]}}
    for hit in post(studio, "/suggest-links", draft | {"filter": hidden}, limit=5)["results"]:
        assert hit["score"] == pytest.approx(scores[hit["id"]])


@pytest.mark.parametrize(
    "text", ["", " ", "?!", "the", "zzz qqq", "é\u0301\n\n|", "pot " * 400, "pot " * 401]
)
def test_any_paragraph_gets_a_reply(studio, text):
    reply = studio.post("/suggest-links", json={"text": text, "explain": True})
    assert reply.status_code == (200 if text.strip() else 422)
    for hit in reply.json().get("results", []):
        if anchor := hit["anchor"]:
            assert text[anchor["start"] : anchor["end"]] == anchor["text"]


def test_check_reports_the_heading_and_writes_it(tmp_path):
    others = {
        f"{topic}.md": f"# {topic}\n\n{prose(topic)}"
        for topic in ["tide", "mast", "comet", "yeast"]
    }
    site = Checked(tmp_path, others | {"kiln.md": KILN, "shop.md": f"# Shop\n\n{WAYS[0][0]}\n"})
    assert [(f["target"], f["fragment"]) for f in site.missing()] == [("kiln.md", SHOCK)]
    site.run("--add", "--yes")
    assert f"the [thermal shock test](kiln.md#{SHOCK}) at the end" in site.read("shop.md")
