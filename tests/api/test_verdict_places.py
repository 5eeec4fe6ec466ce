"""A verdict's place and heading, and what keeps reviewers from undoing each other's work."""

import pytest

from tests.support.api import assert_problem, exported, fetch, store

HOME, KILN = "Our oven at home bakes bread.", "The kiln is an oven that fires clay."
PAIR = {"source": "a", "target": "b"}


def post(client, verdict="accept", **more):
    return client.post("/feedback", json=PAIR | {"verdict": verdict, **more})


def standing(client, *fields, collection="default"):
    results = client.get("/feedback", params={"collection": collection}).json()["results"]
    return [tuple(each.get(field) for field in fields) for each in results]


def accept_marked(client, marked, **more):
    """`*` stands before the occurrence that is accepted."""
    store(client, {"id": "a", "text": marked.replace("*", "")}, {"id": "b"})
    post(client, anchor="oven", start=marked.index("*"), **more).raise_for_status()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{HOME} The kiln is an *oven.", f"😀 An oven is hot.\n{HOME} The kiln is an *oven."),
        (f"{HOME} The kiln is an *oven.", f"The kiln is an *oven. {HOME}"),
        (f"{HOME} The kiln is an *oven.", f"{HOME} A potter's *Oven, or kiln, is hot."),
        (f"{KILN}\nOur *oven at home bakes.", f"{KILN}\nOur new gas *oven at home bakes."),
        ("- oven\n- *oven\n- oven", "Three:\n- oven\n- *oven\n- oven"),
        ("An *oven.", "Something else about the *oven."),
        (f"{HOME} The kiln is an *oven. It is hot.", f"{HOME} It is hot."),
        (f"{HOME} The kiln is an *oven. It is hot.", "Our oven at home bakes buns. It is hot."),
    ],
)
def test_start_follows_its_words_through_an_edit(sqlite_client, before, after):
    accept_marked(sqlite_client, before)
    store(sqlite_client, {"id": "a", "text": after.replace("*", "")})
    expected = (after.index("*"), None) if "*" in after else (None, True)
    assert standing(sqlite_client, "start", "lost") == [expected]


def test_the_place_and_the_heading_last_as_long_as_the_verdict(client):
    accept_marked(client, f"{HOME} An *oven.", fragment="cooling")
    start = len(HOME) + 4

    def check(collection="default"):
        fields = "anchor", "start", "fragment"
        assert standing(client, *fields, collection=collection) == [("oven", start, "cooling")]

    post(client)
    check()
    store(client, *exported(client), collection="copy")
    check("copy")
    client.patch("/documents/a", json={"text": f"Yes. {HOME} An oven.", "id": "a2"})
    start += 5
    check()
    client.post("/withdraw-documents", json={"ids": ["a2", "b"]})
    store(client, {"id": "b"})
    store(client, {"id": "a2", "text": f"{HOME} An oven."})
    start -= 5
    check()
    post(client, fragment=None)
    assert standing(client, "start", "fragment") == [(start, None)]
    post(client, anchor="bread")
    assert standing(client, "anchor", "start") == [("bread", None)]
    post(client, see_also=True)
    assert standing(client, "anchor", "see_also") == [(None, True)]
    post(client, "clear")
    assert not any("verdicts" in document for document in exported(client))


def test_a_page_that_links_to_the_top_may_lack_the_link_to_a_section(sqlite_client):
    client, top = sqlite_client, {"id": "a", "links": ["b"], "anchors": {"b": "kiln"}}
    store(client, top | {"text": "A kiln cools."}, {"id": "b"})
    post(client, anchor="cools", start=7, fragment="cooling")
    assert standing(client, "anchor", "written") == [("cools", False)]
    assert fetch(client, "a")["anchors"] == {"b": "kiln"}
    client.patch("/documents/a", json={"fragments": {"b": ["cooling"]}})
    assert standing(client, "anchor", "written") == [("cools", True)]


def test_a_start_that_misses_its_words_is_refused_unless_they_occur_once(sqlite_client):
    client = sqlite_client
    store(client, {"id": "a", "text": f"{HOME} {KILN}"}, {"id": "b"})
    for anchor, start in (("oven", 5), ("oven", 2**30), ("glaze", 0)):
        assert_problem(post(client, anchor=anchor, start=start), 422, "anchor_not_at_start", anchor)
    for more in ({"start": 0}, {"anchor": "oven", "see_also": True}, {"fragment": "a\0"}):
        assert_problem(post(client, **more), 422, "invalid_input")
    assert standing(client) == []
    post(client, anchor="bread", start=0)
    assert standing(client, "start") == [(HOME.index("bread"),)]


def test_a_retry_never_repeats_what_was_stored(client):
    store(client, {"id": "a"}, {"id": "b"})
    mine = {"id": "mine", "expected": "clear", "anchor": "my words"}
    for _ in range(2):
        assert post(client, **mine).json()["standing"]["id"] == "mine"
    undo = {"id": "undo", "replaces": "mine"}
    assert post(client, "clear", **undo).json()["standing"] is None
    assert post(client, **mine).json()["standing"] is None
    post(client, "reject", id="theirs")
    for retry in (post(client, **mine), post(client, "clear", **undo)):
        assert retry.json()["standing"]["id"] == "theirs"
    assert standing(client, "verdict") == [("reject",)]


@pytest.mark.parametrize("theirs", [{"id": "theirs"}, {}])
def test_nobody_replaces_or_undoes_another_s_verdict_unawares(sqlite_client, theirs):
    client = sqlite_client
    store(client, {"id": "a"}, {"id": "b"})
    post(client, anchor="first words")
    [(seen,)] = standing(client, "id")
    post(client, anchor="their words", **theirs)
    mine = {"id": "mine", "expected": "clear", "anchor": "my words"}
    for refused in (post(client, **mine), post(client, "clear", replaces=seen)):
        assert_problem(refused, 409, "already_accepted")
        assert refused.json()["standing"]["anchor"] == "their words"
    post(client, "clear", replaces=refused.json()["standing"]["id"]).raise_for_status()
    assert_problem(post(client, "clear", replaces=seen), 409, "already_cleared")
    assert post(client, **mine).json()["standing"]["anchor"] == "my words"
