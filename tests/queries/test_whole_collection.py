import numpy as np

from tests.support.api import assert_problem
from tests.support.jobs import run_jobs, train
from tests.support.wiki import get, ids, ok, pages, post


def pairs(reply):
    return [(link["source"], link["target"]) for link in reply["results"]]


def missing(client, **options):
    return pairs(get(client, "/suggest-links", limit=1000, **options))


def test_the_list_holds_each_documents_best_suggestions(wiki):
    reply = get(wiki, "/suggest-links", limit=1000)
    assert reply["ready"]
    assert reply["results"] == sorted(
        reply["results"], key=lambda r: (-r["score"], r["source"], r["target"])
    )
    own = [
        (link["target"], link["score"]) for link in reply["results"] if link["source"] == "sea/03"
    ]
    assert own == [
        (hit["id"], hit["score"])
        for hit in get(wiki, "/suggest-links", id="sea/03", limit=5)["results"]
    ]
    assert pairs(get(wiki, "/suggest-links", limit=4, offset=3)) == pairs(reply)[3:7]
    assert_problem(wiki.get("/suggest-links?direction=in"), 422, "invalid_input", "needs `id`")


def test_the_list_drops_what_was_linked_rejected_or_deleted_since(wiki):
    before = missing(wiki)
    source, target = before[0]
    for verdict, gone in [
        ("accept", {(source, target), (target, source)}),
        ("reject", {(source, target)}),
        ("clear", set()),
    ]:
        post(wiki, "/feedback", {"source": source, "target": target, "verdict": verdict})
        assert missing(wiki) == [pair for pair in before if pair not in gone]
    ok(wiki.delete(f"/documents/{target}"))
    assert missing(wiki) == [pair for pair in before if target not in pair]


def test_the_cursor_skips_no_pair_through_verdicts_and_a_new_list(wiki, wiki_settings):
    before, seen, after, restarts = missing(wiki), [], None, []
    for turn in range(100):
        reply = get(wiki, "/suggest-links", limit=25, after=after or "")
        seen += pairs(reply)
        restarts += [turn] * reply["restarted"]
        for source, target in pairs(reply)[-3:]:
            post(wiki, "/feedback", {"source": source, "target": target, "verdict": "reject"})
        if turn == 2:
            assert seen == before[:75]
            train(wiki, wiki_settings, skip=())
            seen = []
        if (after := reply["next"]) is None:
            break
    left = missing(wiki)
    assert restarts == [3] and len(left) > 50
    assert [pair for pair in seen if pair in left] == left


def test_the_last_page_has_no_cursor_and_a_cursor_fits_one_list(wiki):
    count = len(missing(wiki))
    assert get(wiki, "/suggest-links", limit=count)["next"] is None
    after = get(wiki, "/suggest-links", limit=count - 1)["next"]
    assert missing(wiki, after=after) == missing(wiki)[-1:]
    for path in ("/audit", "/feedback"):
        assert_problem(wiki.get(path, params={"after": after}), 422, "invalid_input", "after")
    for params in ({"after": after, "id": "sea/01"}, {"after": after[:-2]}, {"after": "é"}):
        assert_problem(wiki.get("/suggest-links", params=params), 422, "invalid_input", "after")


def test_a_rejection_survives_an_upsert_a_rename_and_retraining(wiki, wiki_settings):
    source, target = missing(wiki)[0]
    post(wiki, "/feedback", {"source": source, "target": target, "verdict": "reject"})
    written = {page["id"]: page for page in pages()}
    ok(wiki.delete(f"/documents/{target}"))
    renamed = {**written[target], "id": "renamed", "aliases": [target]}
    post(wiki, "/documents", [{**written[source], "title": "Edited"}, renamed])
    for _ in range(2):
        assert "renamed" in ids(get(wiki, f"/similar/{source}", limit=100, include_linked=False))
        assert "renamed" not in ids(get(wiki, "/suggest-links", id=source, limit=100))
        assert source not in ids(
            get(wiki, "/suggest-links", id="renamed", direction="in", limit=100)
        )
        assert (source, "renamed") not in missing(wiki)
        train(wiki, wiki_settings, skip=())


def test_the_map_keeps_subjects_apart_and_follows_deletions(wiki):
    ok(wiki.delete("/documents/sea/01"))
    points = get(wiki, "/map", include="metadata")["results"]
    assert len(points) == 59
    assert points[0]["variance"] == get(wiki, f"/variance/{points[0]['id']}")["total"]
    assert (
        points[0]["topic"]
        == get(wiki, f"/documents/{points[0]['id']}", include="topics")["topics"][0]["topic"]
    )
    places = np.array([(point["x"], point["y"]) for point in points])
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
    labels = np.array([point["metadata"]["subject"] for point in points])
    assert (labels[nearest] == labels).all()


def test_before_the_digest_the_list_says_so_and_the_map_waits(client, settings):
    post(client, "/documents", pages(4))
    assert get(client, "/suggest-links")["ready"] is False
    run_jobs(settings, fold=True)
    reply = get(client, "/suggest-links")
    assert (reply["ready"], reply["calibrated"], reply["version"]) == (True, True, None)
    source, target = pairs(reply)[0]
    assert source.split("/")[0] == target.split("/")[0]
    assert_problem(client.get("/map"), 409, "map_not_ready")
