import pytest

from tests.support.api import assert_problem, exported, fetch, store

SECTIONS = [
    {"id": "fire", "title": "Fire 🔥", "level": 2, "start": 0},
    {"id": "cool", "title": "Cool", "level": 3, "start": 12},
]
KILN = {
    "id": "kiln",
    "title": "Kiln",
    "text": "Fire 🔥\nHot.\nCool",
    "links": ["glaze", "clay"],
    "sections": SECTIONS,
    "fragments": {"glaze": ["mixing", "dipping"]},
}


def outline(document):
    return document.get("sections"), document.get("fragments")


def test_they_come_back_and_export_only_where_there_are_any(client):
    store(client, KILN | {"fragments": KILN["fragments"] | {"unlinked": ["x"], "clay": []}})
    store(client, {"id": "plain", "sections": [], "fragments": {}})
    listed = client.get("/documents").json()["results"]
    for kiln, plain in (listed, exported(client), (fetch(client, "kiln"), fetch(client, "plain"))):
        assert outline(kiln) == outline(KILN)
        assert not {"sections", "fragments"} & plain.keys()
    assert store(client, *exported(client))["unchanged"] == 2
    # Fragments name other documents, which a filter may hide.
    filtered = client.get("/documents", params={"filter": '{"x": {"$exists": false}}'}).json()
    assert outline(filtered["results"][0]) == (SECTIONS, None)


def test_sections_last_as_long_as_their_text_and_fragments_as_their_link(sqlite_client):
    client, bare = sqlite_client, {name: KILN[name] for name in ("id", "title", "text")}
    store(client, KILN)
    assert store(client, bare)["unchanged"] == 1
    store(client, bare | {"text": "Another text, as long as that"})
    assert outline(fetch(client, "kiln")) == (None, KILN["fragments"])

    for patch, expected in [
        ({"title": "Oven", "text": KILN["text"]}, outline(KILN)),
        ({"text": "Short"}, (None, KILN["fragments"])),
        ({"text": "Fire", "sections": SECTIONS[:1]}, (SECTIONS[:1], KILN["fragments"])),
        ({"sections": None, "links": ["clay"]}, (None, None)),
        ({"fragments": {"glaze": None, "clay": ["wedging"]}}, (SECTIONS, {"clay": ["wedging"]})),
    ]:
        store(client, KILN)
        assert outline(client.patch("/documents/kiln", json=patch).json()) == expected, patch
        assert outline(fetch(client, "kiln")) == expected
    client.delete("/links?source=kiln&target=clay")
    assert outline(fetch(client, "kiln")) == (SECTIONS, None)


@pytest.mark.parametrize("method", ["POST", "PATCH"])
def test_bad_ones_are_refused(sqlite_client, method):
    first = SECTIONS[0]
    store(sqlite_client, KILN)
    for change, code, mention in [
        ({"sections": SECTIONS[::-1]}, "invalid_input", "sections[1].start"),
        ({"sections": [first | {"start": 17}]}, "invalid_input", "16 code points"),
        ({"sections": [first | {"start": -1}]}, "invalid_input", "sections[0].start"),
        ({"sections": [first | {"level": True}]}, "invalid_input", "sections[0].level"),
        ({"sections": [first | {"end": 3}]}, "invalid_input", "sections[0].end"),
        ({"sections": [{"id": "x"}]}, "invalid_input", "sections[0].title: is required"),
        ({"fragments": {"glaze": "mixing"}}, "invalid_input", "fragments.glaze"),
        ({"sections": [first] * 10_001}, "limit_exceeded", "LINKWISE_MAX_LINKS"),
        ({"fragments": {"glaze": ["x" * 2**21]}}, "limit_exceeded", "LINKWISE_MAX_TEXT_BYTES"),
    ]:
        path = "/documents" if method == "POST" else "/documents/kiln"
        assert_problem(sqlite_client.request(method, path, json=KILN | change), 422, code, mention)
    assert outline(fetch(sqlite_client, "kiln")) == outline(KILN)
