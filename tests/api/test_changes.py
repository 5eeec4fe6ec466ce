import random
from contextlib import closing

from linkwise.services.documents.backup import back_up, restore_from
from linkwise.services.queries import changes
from linkwise.settings import Settings
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.database import Database
from linkwise_worker.loop.pruning import prune
from tests.support.api import assert_problem, exported, open_client, store
from tests.support.jobs import run_jobs
from tests.support.wiki import get, ids, post


class Reader:
    def __init__(self, client):
        self.client, self.copy, self.after = client, {}, {}

    def read(self, limit):
        page = get(self.client, "/changes", limit=limit, **self.after)
        assert len(page["results"]) <= limit
        for entry in page["results"]:
            if entry["deleted"]:
                self.copy.pop(entry["id"], None)
            else:
                self.copy[entry["id"]] = entry["document"]
        self.after = {"after": page["next"]}
        return page

    def holds_the_collection(self):
        while self.read(3)["more"]:
            pass
        return [self.copy[id] for id in sorted(self.copy)] == exported(self.client)


def test_readers_that_page_between_writes_end_with_the_collection(client):
    draw, readers = random.Random(0), []
    names = ["a", "B", "é", "a/b", "a.b", "😀", "\uffee", *map(str, range(8))]
    for step in range(45):
        some = draw.sample(names, draw.randint(1, 7))
        if draw.random() < 0.4:
            post(client, "/delete-documents", {"ids": some})
        else:
            store(client, *({"id": id, "text": f"{step}", "links": some[:2]} for id in some))
        if step % 15 == 3:
            readers.append(Reader(client))
        for reader in readers:
            reader.read(draw.randint(1, 4))
    assert all(reader.holds_the_collection() for reader in readers)
    quiet = readers[0].read(1)
    assert (quiet["results"], quiet["more"], quiet["next"]) == (
        [],
        False,
        readers[0].after["after"],
    )
    assert not any(entry["deleted"] for entry in get(client, "/changes")["results"])


def test_a_page_of_long_texts_ends_early(sqlite_client, monkeypatch):
    monkeypatch.setattr(changes, "_PAGE_BYTES", 100)
    store(sqlite_client, *({"id": id, "text": "x" * 60} for id in "abcde"))
    reader = Reader(sqlite_client)
    assert ids(reader.read(5)) == ["a", "b"] and reader.holds_the_collection()
    assert ids(post(sqlite_client, "/lookup", {"ids": [*"ezdc"]})) == ["e", "z", "d"]


def test_the_graph_resolves_names_and_gathers_anchors(client):
    store(
        client,
        {"id": "hub", "aliases": ["old", "taken"], "links": ["old", "a", "nowhere"]},
        {"id": "a", "links": ["old"], "anchors": {"old": "the old hub"}},
        {"id": "b", "accepted": ["hub"], "anchors": {"hub": "accepted words"}},
        {"id": "c", "links": ["taken"], "anchors": {"taken": "not the hub"}},
        {"id": "taken", "links": ["hub", "old"]},
    )
    hub, old = post(client, "/lookup", {"ids": ["hub", "old"]}, include="graph")["results"]
    assert hub["graph"] == {
        "links": ["a"],
        "backlinks": ["a", "b", "taken"],
        "anchors": ["the old hub", "accepted words"],
    }
    assert old == {"id": "old", "deleted": True}
    listed = {e["id"]: e["graph"] for e in get(client, "/changes", include="graph")["results"]}
    assert listed["hub"] == hub["graph"] and listed["taken"]["links"] == ["hub"]


def test_a_cursor_expires_only_when_it_would_miss_something(sqlite_client, sqlite_settings):
    def delete_and_prune(id):
        client.delete(f"/documents/{id}")
        run_jobs(sqlite_settings, fold=True, skip=["digest"])
        settings = sqlite_settings.model_copy(update={"lease_seconds": -1, "keep_deletions": 2})
        with closing(Database(settings)) as database:
            prune(settings, database, ArtefactStore(settings))

    client = sqlite_client
    store(client, *({"id": id} for id in "abcdef"))
    behind, within = Reader(client), Reader(client)
    assert behind.holds_the_collection()
    delete_and_prune("a")
    assert within.holds_the_collection()
    for id in "bc":
        delete_and_prune(id)
    assert_problem(client.get("/changes", params=behind.after), 410, "cursor_expired", "DELETIONS")
    starting = Reader(client)
    starting.read(1)  # its place is older than what is pruned, but it needs none of that
    assert within.holds_the_collection() and starting.holds_the_collection()


def test_a_cursor_is_for_one_history(sqlite_client, sqlite_settings, tmp_path):
    store(sqlite_client, {"id": "a"})
    store(sqlite_client, {"id": "a"}, collection="other")
    back_up(sqlite_settings, tmp_path / "backup")
    after = {"after": get(sqlite_client, "/changes")["next"]}
    restored = Settings(data_dir=tmp_path / "restored")
    restore_from(restored, tmp_path / "backup")
    with open_client(restored) as client:
        assert_problem(client.get("/changes", params=after), 410, "cursor_expired", "restored")
    response = sqlite_client.get("/changes", params=after | {"collection": "other"})
    assert_problem(response, 410, "cursor_expired")
    sqlite_client.delete("/collections/default")
    store(sqlite_client, {"id": "b"})
    assert_problem(sqlite_client.get("/changes", params=after), 410, "cursor_expired")
    for cursor in ("", "1", after["after"] + "AA", after["after"] + "é", after["after"] + "A"):
        assert_problem(
            sqlite_client.get("/changes", params={"after": cursor}), 422, "invalid_input"
        )
    assert_problem(sqlite_client.get("/changes?vectors=auto"), 409, "model_not_ready")
