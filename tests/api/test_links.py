from tests.support.api import assert_problem, exported, fetch, store


def judge(client, source, target, verdict):
    return client.post("/feedback", json={"source": source, "target": target, "verdict": verdict})


def lists(client, id):
    found = fetch(client, id)
    return found["links"], found["accepted"], found["rejected"]


def test_a_link_waits_for_its_target(client):
    store(client, {"id": "a", "links": ["b"]})
    store(client, {"id": "b", "links": ["a"]})
    assert fetch(client, "b")["backlinks"] == ["a"]
    client.delete("/documents/b")
    assert (fetch(client, "a")["links"], fetch(client, "a")["backlinks"]) == (["b"], [])
    store(client, {"id": "b"})
    assert (fetch(client, "b")["links"], fetch(client, "b")["backlinks"]) == ([], ["a"])


def test_adding_links(client):
    store(client, {"id": "a", "links": ["b"], "aliases": ["old"]}, {"id": "b"})
    links = [
        {"source": "a", "target": "b", "anchor": "see B"},
        {"source": "old", "target": 3},
        {"source": "a", "target": "3"},
        {"source": "a", "target": "a"},
    ]
    assert client.post("/links", json=links).json() == {"created": 1, "unchanged": 3}
    table = b"Source;Target\r\nb;a\r\n"
    response = client.post("/links", content=table, headers={"content-type": "text/csv"})
    assert response.json() == {"created": 1, "unchanged": 0}
    found = fetch(client, "a")
    assert (found["links"], found["backlinks"]) == (["b", "3"], ["b"])
    assert found["anchors"] == {"b": "see B"}


def test_an_unknown_source_stores_no_link(client):
    store(client, {"id": "a"})
    links = [{"source": "a", "target": "b"}, {"source": "b", "target": "a"}]
    assert_problem(client.post("/links", json=links), 422, "source_not_found", "row 2", "'b'")
    assert fetch(client, "a")["links"] == []


def test_removing_a_link_by_any_name(client):
    store(
        client,
        {"id": "a", "links": ["old", "b", "c"], "accepted": ["b"], "anchors": {"old": "x"}},
        {"id": "b", "aliases": ["old", "c"]},
        {"id": "c"},
    )
    for _ in range(2):
        assert client.delete("/links?source=a&target=b").status_code == 204
        assert lists(client, "a") == (["c"], [], [])
    assert fetch(client, "a")["anchors"] == {}
    assert_problem(client.delete("/links?source=z&target=b"), 404, "document_not_found")


def test_an_id_beats_an_alias_and_the_smallest_claim_wins(client):
    store(client, {"id": "s", "links": ["old"]}, *({"id": id, "aliases": ["old"]} for id in "aB"))
    assert fetch(client, "old")["id"] == "B"
    assert [fetch(client, id)["backlinks"] for id in "aB"] == [[], ["s"]]
    store(client, {"id": "old"})
    assert [fetch(client, id)["backlinks"] for id in ("B", "old")] == [[], ["s"]]
    client.post("/delete-documents", json={"ids": ["old", "B"]})
    assert fetch(client, "a")["backlinks"] == ["s"]


def test_a_rename_keeps_links_and_feedback(client):
    store(client, {"id": "old"}, {"id": "x", "links": ["old"]}, {"id": "y"}, {"id": "z"})
    judge(client, "old", "x", "accept")
    judge(client, "old", "y", "reject")
    judge(client, "old", "z", "reject")
    store(client, {"id": "new", "aliases": ["old"], "accepted": ["z"]})
    assert client.delete("/documents/old").status_code == 204
    assert client.delete("/documents/old").status_code == 404
    assert lists(client, "new") == (["z", "x"], ["z", "x"], ["y"])
    assert fetch(client, "new")["backlinks"] == ["x"]
    assert fetch(client, "x")["backlinks"] == ["new"]


def test_a_verdict_replaces_the_last(client):
    store(client, {"id": "a", "links": ["own"]}, {"id": "b", "aliases": ["b0"]}, {"id": "own"})
    assert judge(client, "a", "b0", "accept").json()["verdict"] == "accept"
    judge(client, "a", "b", "accept")
    assert lists(client, "a") == (["own", "b0"], ["b0"], [])
    assert fetch(client, "b")["backlinks"] == ["a"]
    judge(client, "a", "b", "reject")
    assert lists(client, "a") == (["own"], [], ["b"])
    judge(client, "a", "own", "accept")
    for target in ("b0", "own", "never stored"):
        assert judge(client, "a", target, "clear").status_code == 200
    assert lists(client, "a") == (["own"], [], [])


def test_feedback_needs_two_documents(client):
    store(client, {"id": "a", "aliases": ["a0"]})
    assert_problem(judge(client, "z", "a", "accept"), 404, "document_not_found", "'z'")
    assert_problem(judge(client, "a", "z", "reject"), 404, "document_not_found", "'z'")
    assert_problem(judge(client, "a", "a0", "accept"), 422, "invalid_input", "itself")
    assert_problem(judge(client, "a", "z", "maybe"), 422, "invalid_input", "verdict", "'accept'")


def test_feedback_survives_upserts_and_export(client):
    store(client, *({"id": id, "text": "one\u2028line\n"} for id in "abc"))
    judge(client, "a", "b", "accept")
    judge(client, "a", "c", "reject")
    store(client, {"id": "a", "links": []})
    assert lists(client, "a") == (["b"], ["b"], ["c"])

    export = client.get("/export")
    assert export.headers["content-type"] == "application/x-ndjson"
    for collection, outcome in (("copy", "created"), ("default", "unchanged")):
        response = client.post(
            f"/documents?collection={collection}",
            content=export.content,
            headers={"content-type": export.headers["content-type"]},
        )
        assert response.json()[outcome] == 3
    assert exported(client, "copy") == exported(client)
    client.post(
        "/feedback?collection=copy", json={"source": "a", "target": "b", "verdict": "clear"}
    )
    assert fetch(client, "a", "copy")["links"] == []
