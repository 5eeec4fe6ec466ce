import json

from tests.support.api import assert_problem, exported, fetch, store

FIELDS = ("source", "target", "verdict", "anchor", "written")


def judge(client, source, target, verdict="accept", **more):
    body = {"source": source, "target": target, "verdict": verdict, **more}
    assert client.post("/feedback", json=body).json() == body


def verdicts(client, **params):
    """Every page, with each verdict as a tuple."""
    found = []
    while True:
        page = client.get("/feedback", params=params).raise_for_status().json()
        assert len(page["results"]) <= params.get("limit", 100)
        found += [tuple(map(each.get, FIELDS)) for each in page["results"]]
        if page["next"] is None:
            return found
        params["after"] = page["next"]


def test_an_anchor_outlasts_upserts_exports_and_renames_until_it_is_written(sqlite_client):
    client = sqlite_client
    store(client, {"id": "a"}, {"id": "b"})
    judge(client, "a", "b", anchor="the bee")
    judge(client, "a", "b")
    store(client, {"id": "a", "text": "New", "links": ["x"], "anchors": {"x": "ex"}})
    store(client, *exported(client), collection="copy")
    for collection in ("default", "copy"):
        assert verdicts(client, collection=collection) == [("a", "b", "accept", "the bee", False)]

    store(client, {"id": "a2", "aliases": ["a"]}, {"id": "b2", "aliases": ["b"]})
    client.post("/delete-documents", json={"ids": ["a", "b"]})
    assert verdicts(client, source="a") == [("a2", "b2", "accept", "the bee", False)]
    judge(client, "a2", "b2", anchor="bees")
    store(client, {"id": "a2", "links": ["b2"], "anchors": {"b2": "as written"}})
    assert verdicts(client) == [("a2", "b2", "accept", "bees", True)]

    judge(client, "a2", "b2", "reject", anchor="unused")
    assert verdicts(client) == [("a2", "b2", "reject", None, True)]
    judge(client, "a2", "b2", anchor="not these")
    judge(client, "a2", "b2", "clear")
    assert (verdicts(client), fetch(client, "a2")["anchors"]) == ([], {"b2": "as written"})


def test_pages_hold_each_verdict_once_and_a_filter_covers_both_ends(client):
    ids = ["a", "a/é", "b", "secret"]
    store(client, *({"id": id, "links": ["b"], "metadata": {"open": id != "secret"}} for id in ids))
    store(client, {"id": "aa unjudged"}, {"id": "z", "rejected": ["gone"]})
    everything = [
        (source, target, "reject" if target == "a" else "accept", None, target == "b")
        for source in ids
        for target in ids
        if source != target
    ]
    for source, target, verdict, *_ in reversed(everything):
        judge(client, source, target, verdict)
    everything.append(("z", "gone", "reject", None, False))
    for limit in (1, 5, 13):
        assert verdicts(client, limit=limit) == everything
    to_write = [each for each in everything if each[2] == "accept" and not each[4]]
    assert verdicts(client, verdict="accept", written=False, limit=2) == to_write
    assert verdicts(client, source="b", limit=2) == [each for each in everything if each[0] == "b"]
    visible = [each for each in everything[:-1] if "secret" not in each]
    assert verdicts(client, filter=json.dumps({"open": {"$ne": False}}), limit=2) == visible
    for after in ("a", "é", "AAoA"):
        assert_problem(client.get("/feedback", params={"after": after}), 422, "invalid_input")


def test_a_verdict_is_refused_if_the_pair_does_not_have_the_expected_one(client):
    store(client, {"id": "a"}, {"id": "b", "aliases": ["bee"]})

    def refused(verdict, expected, code):
        body = {"source": "a", "target": "bee", "verdict": verdict, "expected": expected}
        assert_problem(client.post("/feedback", json=body), 409, code)

    refused("clear", "accept", "already_cleared")
    judge(client, "a", "b", anchor="first", expected="clear")
    refused("reject", "clear", "already_accepted")
    refused("accept", "clear", "already_accepted")
    assert verdicts(client) == [("a", "b", "accept", "first", False)]
    judge(client, "a", "bee", "reject", expected="accept")
    refused("clear", "accept", "already_rejected")
    judge(client, "a", "b", "clear", expected="reject")
    assert verdicts(client) == []
