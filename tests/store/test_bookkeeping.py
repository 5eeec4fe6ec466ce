"""After any run of writes, all that the store derives from documents equals brute force."""

from hypothesis import given, settings
from hypothesis import strategies as st

from linkwise.store import changes
from linkwise.store.collections import get_collection
from tests.support.api import exported

NAMES = "abBé"
name = st.sampled_from(NAMES)
names = st.lists(name, max_size=3)
fields = {
    "text": st.sampled_from(["one", "two"]),
    "links": names,
    "aliases": names,
    "accepted": names,
    "rejected": names,
    "anchors": st.dictionaries(name, st.just("anchor"), max_size=2),
    "metadata": st.fixed_dictionaries({"n": st.integers(0, 1)}),
}
document = st.fixed_dictionaries({"id": name, "title": st.just("T")}, optional=fields)
pair = {"source": name, "target": name}
verdict = st.sampled_from(["accept", "reject", "clear"])


def call(method, path, **parts):
    return st.fixed_dictionaries({"method": st.just(method), "url": path, **parts})


upsert = call("POST", st.just("/documents"), json=st.lists(document, min_size=1, max_size=4))
write = st.one_of(
    upsert,
    call(
        "PATCH", name.map("/documents/{}".format), json=st.fixed_dictionaries({}, optional=fields)
    ),
    call("DELETE", name.map("/documents/{}".format)),
    call("POST", st.just("/delete-documents"), json=st.just({"filter": {"n": 1}})),
    call("POST", st.just("/links"), json=st.lists(st.fixed_dictionaries(pair), max_size=3)),
    call("DELETE", st.just("/links"), params=st.fixed_dictionaries(pair)),
    call("POST", st.just("/feedback"), json=st.fixed_dictionaries(pair | {"verdict": verdict})),
)


def targets(row):
    return {*row["links"], *row["accepted"]}


def check_lookups(client, rows):
    def resolve(name):
        claims = [id for id, row in rows.items() if name in row["aliases"]]
        return name if name in rows else min(claims, default=None)

    for name in NAMES:
        found = client.get(f"/documents/{name}").json()
        assert found.get("id") == resolve(name)
        if id := resolve(name):
            sources = {source for source, row in rows.items() if id in map(resolve, targets(row))}
            assert found["backlinks"] == sorted(sources - {id})
    for id, row in rows.items():
        assert id not in {*targets(row), *row["rejected"], *row["aliases"]}
        assert targets(row) >= set(row["anchors"])
        assert not {*row["accepted"]} & {*row["rejected"]}


@settings(max_examples=20)
@given(first=upsert, writes=st.lists(write, min_size=3, max_size=8))
def test_lookups_counts_and_the_feed_follow_the_documents(client, database, first, writes):
    client.delete("/collections/default")
    before, revision = {}, 0
    for request in [first, *writes]:
        response = client.request(**request)
        assert response.status_code in (200, 204, 404, 422), response.text
        rows = {row["id"]: row for row in exported(client)}
        assert response.is_success or rows == before
        with database.reading() as connection:
            collection = get_collection(connection, "default")
            changed = changes.changed_since(connection, collection.id, revision)
            deleted = changes.deleted_since(connection, collection.id, revision)
        assert [change.id for change in changed] == [i for i in rows if rows[i] != before.get(i)]
        assert deleted == [id for id in before if id not in rows]
        assert collection.revision == revision + (rows != before)
        assert collection.document_count == len(rows)
        assert collection.link_count == sum(len(targets(row)) for row in rows.values())
        before, revision = rows, collection.revision
    check_lookups(client, before)
