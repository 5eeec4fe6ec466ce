"""What the prior alone gives: backlinks, sections, sentences, aliases and anchors."""

import subprocess
import sys

import pytest

from linkwise.ranking.suggest.standalone import anchored_links
from tests.support.jobs import run_jobs
from tests.support.wiki import get, ids, ok, pages, post

KILN = (
    "Loading\nStack the shelves evenly.\nCooling\nLeave the damper shut until the bricks are cold."
)
STUDIO = [
    {
        "id": "kiln",
        "title": "Wood kiln",
        "text": KILN,
        "links": ["diary"],
        "sections": [
            {"id": "loading", "title": "Loading", "level": 2, "start": 0},
            {"id": "cooling", "title": "Cooling", "level": 2, "start": KILN.index("Cooling")},
        ],
    },
    {
        "id": "diary",
        "title": "Diary",
        "text": "It rained all day. We kept the damper shut while the bricks cooled. Then we ate.",
        "links": ["glaze"],
    },
    {"id": "glaze", "title": "Salt glaze", "text": "Vapour coats the clay."},
    {"id": "speed", "title": "Performance testing", "text": "Time each run."},
]


def explained(client, source, target):
    reply = get(client, "/suggest-links", id=source, explain=True, include_backlinks=True)
    return next(hit for hit in reply["results"] if hit["id"] == target)


def anchors(*documents, **options):
    found = anchored_links([*STUDIO, *pages(10), *documents], **options)
    return {(link.source, link.target): link.anchor for link in found if link.source == "new"}


@pytest.mark.parametrize(("direction", "offered"), [("out", "kiln"), ("in", "glaze")])
def test_backlinks_are_offered_on_request_and_change_no_score(untrained, direction, offered):
    post(untrained, "/documents", STUDIO)
    asked = {"id": "diary", "direction": direction}
    plain = get(untrained, "/suggest-links", **asked)
    wider = get(untrained, "/suggest-links", **asked, include_backlinks=True)
    assert ids(plain) == ["speed"] and plain["calibrated"]
    assert set(ids(wider)) == {offered, "speed"}
    assert plain["results"][0] in wider["results"]


def test_an_unnamed_link_gets_the_targets_section_and_the_sources_sentence(untrained):
    post(untrained, "/documents", STUDIO)
    hit = explained(untrained, "diary", "kiln")
    assert hit["section"] == {"id": "cooling", "title": "Cooling"}
    assert hit["anchor"] is None
    sentence = hit["sentence"]
    assert sentence["text"] == "We kept the damper shut while the bricks cooled."
    assert STUDIO[1]["text"][sentence["start"] : sentence["end"]] == sentence["text"]
    unrelated = explained(untrained, "diary", "speed")
    assert (unrelated["section"], unrelated["sentence"]) == (None, None)


def test_a_markup_drafts_sentence_points_into_the_markup(untrained):
    post(untrained, "/documents", STUDIO)
    text = "# Log\n\nIt *rained*. Keep the **damper** shut for now. Done."
    reply = post(untrained, "/suggest-links", {"text": text, "format": "markdown"}, explain=True)
    sentence = next(hit["sentence"] for hit in reply["results"] if hit["id"] == "kiln")
    assert text[sentence["start"] : sentence["end"]] == "Keep the **damper** shut for now."


def test_the_collections_list_explains_itself_as_each_page_does(untrained, sqlite_settings):
    post(untrained, "/documents", STUDIO)
    run_jobs(sqlite_settings, fold=True, quiet=True)
    plain = get(untrained, "/suggest-links", limit=100)["results"]
    assert ("diary", "kiln") not in [(link["source"], link["target"]) for link in plain]
    listed = get(untrained, "/suggest-links", explain=True, include_backlinks=True, limit=100)
    link = next(k for k in listed["results"] if (k["source"], k["target"]) == ("diary", "kiln"))
    hit = explained(untrained, "diary", "kiln")
    assert all(link[field] == hit[field] for field in ("section", "sentence", "evidence", "score"))


@pytest.mark.parametrize("stated", [["Furnace"], "Oven, Furnace"])
def test_an_alias_in_metadata_names_its_page_for_as_long_as_it_is_there(untrained, stated):
    notes = {"id": "notes", "title": "Notes", "text": "We lit the furnace well before dawn."}
    post(untrained, "/documents", [*STUDIO, notes])
    assert explained(untrained, "notes", "kiln")["anchor"] is None
    post(untrained, "/documents", [STUDIO[0] | {"metadata": {"aliases": stated}}])
    assert explained(untrained, "notes", "kiln")["anchor"]["text"] == "furnace"
    assert ids(get(untrained, "/suggest-links", id="notes"))[0] == "kiln"
    ok(untrained.patch("/documents/kiln", json={"metadata": {"aliases": None}}))
    assert explained(untrained, "notes", "kiln")["anchor"] is None


@pytest.mark.parametrize(
    "first",
    [
        "Salt glaze",
        "The files are kept at https://example.com/salt-glaze for all to read.",
        "Run the firing script with --salt-glaze as its only option.",
        "fire(salt, glaze); x = [salt glaze];",
    ],
)
def test_an_anchor_falls_on_prose(first):
    text = f"{first}\nFew potters still use a salt glaze on their jugs."
    found = anchors({"id": "new", "text": text}, min_score=0)
    assert found["new", "glaze"].start == text.rindex("salt glaze")


def test_a_heading_is_no_anchor_though_nothing_else_is(untrained):
    text = "Why we gave up on salt glaze for the summer\nIt was too hot."
    heading = {"id": "why", "title": text.partition("\n")[0], "level": 2, "start": 0}
    post(untrained, "/documents", [*STUDIO, {"id": "new", "text": text, "sections": [heading]}])
    assert explained(untrained, "new", "glaze")["anchor"] is None


def test_the_same_stems_in_another_sense_are_no_sure_mention():
    def found(words):
        return anchors({"id": "new", "text": f"Every week we {words} on the new clay."})

    assert found("do performance testing").keys() == {("new", "speed")}
    assert not found("perform tests")


def test_a_name_that_runs_over_two_lines_is_no_sure_mention():
    text = "Every week we buy a large bag of salt{}glaze is what the jugs get after that."
    assert anchors({"id": "new", "text": text.format(" ")}, min_score=0)
    assert not anchors({"id": "new", "text": text.format("\n")}, min_score=0)


def test_a_lone_word_that_a_link_was_written_on_is_no_sure_name():
    def found(words):
        text = f"The way that we used to do it is {words} now, they say."
        old = {"id": "old", "text": text, "links": ["glaze"], "anchors": {"glaze": words}}
        return ("new", "glaze") in anchors(old, {"id": "new", "text": f"So: {text}"}, min_score=0)

    assert found("vapour firing")
    assert not found("deprecated")


def test_links_in_memory_heed_rejections_and_the_markup():
    page = {"id": "new", "text": "We put a salt glaze on it, and a salt glaze on the lid too."}
    assert not anchors(page | {"rejected": ["glaze"]})
    assert not anchors(page, sources=["diary"])
    later = anchors(page, place=lambda _, anchor: anchor if anchor.start > 20 else None)
    assert later["new", "glaze"].start == page["text"].rindex("salt glaze")


def test_links_in_memory_need_neither_vectors_nor_a_store():
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['faiss', 'sqlalchemy', 'linkwise_worker']));"
        "from linkwise.ranking.suggest.standalone import anchored_links;"
        "print(next(anchored_links([{'id': 'a', 'title': 'Salt glaze'},"
        " {'id': 'b', 'text': 'We put a salt glaze on all of the jugs.'}], 0)).target)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "a"
