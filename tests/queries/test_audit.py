import pytest

from tests.support.api import assert_problem
from tests.support.jobs import run_jobs
from tests.support.wiki import get, ids, ok, post

TEXT = " ".join(f"word{number}" for number in range(40))
KINDS = ["orphans", "dangling", "duplicates"]


def pairs(reply):
    return [(link["source"], link["target"]) for link in reply["results"]]


def names(reply):
    """Each finding as a dismissal names it."""
    return [
        {"kind": reply["kind"], **{k: found[k] for k in ("id", "source", "target") if k in found}}
        for found in reply["results"]
    ]


def copies(*ids):
    return [
        {"id": id, "text": TEXT + " more" * (number % 2), "links": ["gone", "absent"]}
        for number, id in enumerate(ids)
    ]


def test_the_audit_follows_writes(client):
    text = " ".join(f"word{number}" for number in range(40))
    post(client, "/documents", [
        {"id": "b", "text": text, "links": ["gone", "old-a", "absent"], "metadata": {"team": 1}},
        {"id": "a", "text": text + " more", "aliases": ["old-a"]},
        {"id": "c", "text": text[:150] + " and other things entirely", "links": ["gone"]},
    ])  # fmt: skip
    assert get(client, "/audit")["counts"] == {"orphans": 2, "dangling": 3, "duplicates": 1}
    assert ids(get(client, "/audit", kind="orphans")) == ["b", "c"]
    assert pairs(get(client, "/audit", kind="dangling", offset=1)) == [("b", "gone"), ("c", "gone")]
    (duplicate,) = get(client, "/audit", kind="duplicates")["results"]
    assert (duplicate["source"], duplicate["target"], duplicate["score"]) == ("a", "b", 40 / 41)
    assert get(client, "/audit", filter={"team": 1})["counts"] == {
        "orphans": 1,
        "dangling": 2,
        "duplicates": 0,
    }
    post(
        client,
        "/documents",
        [{"id": "gone", "text": "back", "links": ["c"]}, {"id": "a", "text": "rewritten"}],
    )
    assert get(client, "/audit")["counts"] == {"orphans": 1, "dangling": 1, "duplicates": 0}


def test_a_link_settles_two_duplicates(client):
    post(client, "/documents", copies("a", "b"))
    assert pairs(get(client, "/audit", kind="duplicates", include_linked=False)) == [("a", "b")]
    post(client, "/feedback", {"source": "b", "target": "a", "verdict": "accept"})
    reply = get(client, "/audit", kind="duplicates", include_linked=False)
    assert (reply["results"], reply["counts"]["duplicates"]) == ([], 0)


@pytest.mark.parametrize("kind", KINDS)
def test_the_cursor_skips_nothing_while_findings_are_dismissed(client, settings, kind):
    post(client, "/documents", copies("b", "d", "é"))
    run_jobs(settings, fold=True, skip=["digest"])
    post(client, "/documents", copies("e", "a", "c"))  # rows that are out of the order of ids
    everything, seen, after = names(get(client, "/audit", kind=kind, limit=100)), [], ""
    while after is not None:
        reply = get(client, "/audit", kind=kind, limit=2, after=after)
        seen, after = seen + names(reply), reply["next"]
        post(client, "/audit/dismissals", seen[-1])
    assert seen == everything and len(seen) > 5
    left, dismissed = (get(client, "/audit", kind=kind, limit=100, dismissed=d) for d in (0, 1))
    assert names(left) == everything[:-1:2]
    assert names(dismissed) == [name for name in everything if name not in names(left)]
    assert left["counts"][kind] + dismissed["counts"][kind] == len(everything)


@pytest.mark.parametrize("kind", KINDS)
def test_a_dismissal_outlasts_edits_and_a_rename_until_it_is_undone(client, kind):
    def count(**options):
        return get(client, "/audit", **options)["counts"][kind]

    post(client, "/documents", copies("a", "b"))
    post(client, "/documents", copies("a", "b"), collection="other")
    before, finding = count(), names(get(client, "/audit", kind=kind))[0]
    for _ in range(2):
        post(client, "/audit/dismissals", finding)
    ok(client.delete("/documents/a"))
    post(client, "/documents", [{**copies("z")[0], "title": "Edited", "aliases": ["a"]}])
    assert (count(), count(collection="other")) == (before - 1, before)
    (renamed,) = names(get(client, "/audit", kind=kind, dismissed=True))
    assert "z" in renamed.values()
    ok(client.delete("/audit/dismissals", params=renamed))
    assert (count(), count(dismissed=True)) == (before, 0)


def test_a_dismissal_names_stored_documents_as_its_kind_does(client):
    post(client, "/documents", copies("a", "b"))
    for body, status, code, mention in [
        ({"kind": "orphans", "source": "a", "target": "b"}, 422, "invalid_input", "`id`"),
        ({"kind": "duplicates", "source": "a"}, 422, "invalid_input", "`target`"),
        ({"kind": "stale", "id": "a"}, 422, "invalid_input", "kind"),
        ({"kind": "duplicates", "source": "a", "target": "x"}, 404, "document_not_found", "x"),
    ]:
        assert_problem(client.post("/audit/dismissals", json=body), status, code, mention)
