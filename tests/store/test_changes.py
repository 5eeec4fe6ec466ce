from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from linkwise.records import Change, Record, hash_text
from linkwise.store import changes
from linkwise.store.collections import get_collection, read_collection
from linkwise.store.documents import scan_changed
from linkwise.store.tables import CONTENTS
from tests.support.api import store


def read(database, reader, *arguments):
    with database.reading() as connection:
        found = reader(connection, get_collection(connection, "default").id, *arguments)
        return found if isinstance(found, tuple) else list(found)


def test_changes_come_oldest_first(client, database):
    store(client, {"id": "z", "text": "é"}, {"id": "b"}, {"id": "gone"}, {"id": "back"})
    client.post("/delete-documents", json={"ids": ["gone", "back"]})
    store(client, {"id": "back"}, {"id": "B"}, {"id": "b"})
    weight = len("{}{}[]")  # no anchors, metadata or sections
    assert read(database, changes.changed_since, 0) == [
        Change("b", hash_text("Page", ""), 4, weight, 1),
        Change("z", hash_text("", "é"), 2, weight, 1),
        Change("B", hash_text("Page", ""), 4, weight, 3),
        Change("back", hash_text("Page", ""), 4, weight, 3),
    ]
    assert read(database, changes.deleted_since, 1) == ["gone"]
    assert read(database, changes.deleted_since, 2) == []
    assert read(database, changes.count_changes, 1) == (3, 2 * (4 + weight))
    assert read(database, changes.count_changes, 3) == (0, 0)


def test_a_write_that_changes_nothing_makes_no_revision(client, database):
    store(client, {"id": "a", "links": ["b"], "rejected": ["c"]}, {"id": "c"})
    before = read_collection(database, "default")
    for response in [
        client.post("/documents", json={"id": "a", "title": "Page"}),
        client.patch("/documents/a", json={"metadata": {"absent": None}}),
        client.post("/links", json={"source": "a", "target": "b"}),
        client.delete("/links?source=a&target=c"),
        client.post("/feedback", json={"source": "a", "target": "c", "verdict": "reject"}),
        client.post("/delete-documents", json={"ids": ["b"]}),
    ]:
        assert response.is_success
    assert read_collection(database, "default") == before


def test_records_and_texts(client, database):
    page = {"links": ["x"], "anchors": {"x": "X"}, "accepted": ["y", "x"], "rejected": ["r"]}
    store(client, {"id": "a", "title": "T", "aliases": ["o"], "metadata": {"k": 1}} | page)
    names = ("x", "y"), {"x": "X"}, ["o"], ["r"]
    assert read(database, changes.read_records, ["absent", "a"]) == [
        Record("a", "T", hash_text("T", ""), *names, {"k": 1}, accepted=["y", "x"])
    ]
    assert read(database, changes.read_records, []) == []

    ids = [str(number) for number in range(2100, 0, -1)]
    store(client, *({"id": id, "title": f"T{id}", "text": f"X{id}"} for id in ids))
    assert sorted(d.id for d in read(database, scan_changed, 0)) == sorted([*ids, "a"])
    texts = read(database, changes.read_texts, ["absent", *ids])
    assert texts == [(id, f"T{id}", f"X{id}") for id in ids]


def test_pruning_forgets_old_deletions_and_never_goes_back(client, database):
    store(client, {"id": "a"}, {"id": "b"})
    client.delete("/documents/a")
    client.delete("/documents/b")
    for revision in (2, 1):
        with database.writing() as connection:
            changes.prune_deletions(connection, get_collection(connection, "default").id, revision)
        assert read(database, changes.deleted_since, 0) == ["b"]
        assert read_collection(database, "default").pruned_revision == 2


def test_a_deleted_collection_leaves_no_row(client, database):
    store(client, {"id": "a", "links": ["b"], "aliases": ["c"]}, {"id": "d", "rejected": ["a"]})
    client.post("/withdraw-documents", json={"ids": ["d"]})
    client.put("/synonyms", json={"groups": [["a", "b"]]})
    client.post("/audit/dismissals", json={"kind": "orphans", "id": "a"})
    store(client, {"id": "b"})
    verdict = {"source": "a", "target": "b", "verdict": "accept", "id": "a-random-name"}
    client.post("/feedback", json=verdict)
    client.patch("/search-settings", json={"log_days": 1})
    client.get("/search", params={"q": "kiln"})
    client.get("/queries")

    def counts():
        with database.reading() as connection:
            count = sa.select(sa.func.count()).select_from
            return {table.name: connection.scalar(count(table)) for table in CONTENTS}

    assert [name for name, count in counts().items() if not count] == []
    client.delete("/collections/default")
    assert set(counts().values()) == {0}


def test_a_follower_misses_no_concurrent_write(client, database):
    def write(number):
        overlapping = [{"id": id, "text": str(number)} for id in ("xyz", "zyx")[number % 2]]
        store(client, *overlapping, {"id": number})

    seen, revision, done = set(), 0, False
    with ThreadPoolExecutor(6) as writers:
        writes = [writers.submit(write, number) for number in range(40)]
        while not done:
            done = all(each.done() for each in writes)
            with database.reading() as connection:
                collection = get_collection(connection, "default")
                seen |= {c.id for c in changes.changed_since(connection, collection.id, revision)}
                revision = collection.revision
    assert [each.result() for each in writes] == [None] * 40
    assert seen == {*map(str, range(40)), *"xyz"}
    assert (revision, collection.document_count) == (40, 43)
