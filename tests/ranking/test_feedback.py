from tests.support.jobs import train
from tests.support.wiki import get, ids, pages, post


def scores(client, source):
    reply = get(client, "/suggest-links", id=source, limit=100, include_linked=True)
    return {hit["id"]: hit["score"] for hit in reply["results"]}


def newest(client):
    return get(client, "/models")["results"][0]


def test_verdicts_on_some_pages_move_the_suggestions_of_another(untrained, sqlite_settings):
    written = [page | {"links": []} for page in pages(8)]
    post(untrained, "/documents", written)
    train(untrained, sqlite_settings)
    before = scores(untrained, "sea/00")
    for source in ("sea/01", "sea/02", "sea/03", "sea/04", "sea/05"):
        for target, verdict in (("sea/06", "reject"), ("sea/07", "accept")):
            post(untrained, "/feedback", {"source": source, "target": target, "verdict": verdict})
    untaught = scores(untrained, "sea/00")
    train(untrained, sqlite_settings)
    after = scores(untrained, "sea/00")
    assert newest(untrained)["feedback"] == {"accepted": 5, "rejected": 5, "later": 0}
    assert newest(untrained)["links_since_previous"]["added"] == 0
    assert after["sea/06"] < 0.8 * min(before["sea/06"], untaught["sea/06"])
    assert after["sea/07"] > untaught["sea/07"]


def test_a_version_is_judged_by_the_links_written_since(untrained, sqlite_settings):
    post(untrained, "/documents", [page | {"links": []} for page in pages(8)])
    train(untrained, sqlite_settings)
    assert newest(untrained)["links_since_previous"] is None
    ranked = ids(get(untrained, "/suggest-links", id="sea/00", limit=100))
    post(untrained, "/documents", [{"id": "new", "text": "tide", "links": ["sea/00"]}])
    post(untrained, "/links", [{"source": "sea/00", "target": ranked[n]} for n in (0, 9, 10)])
    train(untrained, sqlite_settings)
    assert newest(untrained)["links_since_previous"] == {"added": 3, "checked": 3, "suggested": 2}
    train(untrained, sqlite_settings)
    assert newest(untrained)["links_since_previous"]["added"] == 0
    assert newest(untrained)["feedback"]["later"] == 3
