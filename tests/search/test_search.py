import json
import math

import pytest

from tests.support.api import assert_problem, open_client, store
from tests.support.jobs import run_jobs
from tests.support.wiki import found, get, ids, ok, pages, post, subjects

ONCE = 0.5 / (1 + 1.8) + 0.5 / (1 + 0.8)
"""One word, once, in a text of average length: 1 / (1 + k1), of the page and of its passage."""


def test_a_reply_names_its_documents_and_where_it_came_from(client):
    store(
        client,
        {"id": "a", "title": "Backups", "text": "Restore\n\nthe  dump.", "metadata": {"n": 1}},
        {"id": "b", "title": "Holidays", "text": "Ask for leave."},
    )
    reply = get(client, "/search", q="restoring")
    hit = {
        "id": "a",
        "title": "Backups",
        "score": pytest.approx(ONCE),
        "metadata": {"n": 1},
        "snippet": "Restore the dump.",
        "section": None,
        "highlights": {"title": [], "snippet": [[0, 7]]},
        "matched": "words",
        "missing": [],
    }
    source = {"model": "auto", "version": None, "pending": 0}
    counts = {"total": 1, "total_exact": True, "corrected": None, "facets": {}}
    assert reply == source | counts | {"results": [hit], "notes": []}


@pytest.mark.usefixtures("unmerged")
def test_scores_follow_the_live_collection(api, sqlite_settings):
    store(api, *({"id": i, "text": t} for i, t in enumerate(["fig", "kiwi", "kiwi", "kiwi"])))
    run_jobs(sqlite_settings, fold=True, skip=["digest"])
    store(api, {"id": "1", "text": "fig"}, {"id": "4", "text": "fig"}, {"id": "5", "text": "fig"})
    ok(api.delete("/documents/2"))
    fig, kiwi = (math.log(6 / (held + 0.5)) for held in (4, 1))
    reply = get(api, "/search", q="fig kiwi")
    assert ids(reply) == ["3", "0", "1", "4", "5"]
    expected = [weight / (fig + kiwi) * ONCE for weight in (kiwi, fig, fig, fig, fig)]
    assert [hit["score"] for hit in reply["results"]] == pytest.approx(expected)


def test_a_word_in_the_title_weighs_more_than_one_in_the_text(api):
    store(
        api,
        {"id": "a", "title": "Weekly notes", "text": "failover failover drill"},
        {"id": "b", "title": "Failover drill", "text": "weekly notes taken"},
    )
    assert found(api, "failover") == ["b", "a"]


@pytest.mark.parametrize("folded", [False, True])
def test_an_exact_title_wins(api, sqlite_settings, folded):
    titles = ["C", "C++", "C#", "The Who", "Who", "ALL", "Protocol", "Protocols", "PAGE", "page"]
    titles += ["Dog bites man", "Man bites dog", "To be, or not to be?"]
    rivals = [{"id": f"!{t}", "title": f"{t} {t}", "text": f"{t} " * 20} for t in titles]
    store(api, *({"id": t, "title": t, "text": "filler " * 50} for t in titles), *rivals)
    run_jobs(sqlite_settings, fold=folded, skip=["digest"])
    assert [found(api, title)[0] for title in titles] == titles
    assert [found(api, q)[0] for q in ("c++", "the who", "PROTOCOLS")] == [
        "C++",
        "The Who",
        "Protocols",
    ]


def test_stop_words_count_only_on_their_own(api):
    store(api, {"id": "a", "text": "to be or not"}, {"id": "b", "text": "the harbour"})
    assert found(api, "not to be") == ["a"]
    assert found(api, "to be the harbour") == ["b"]
    assert found(api, "to be xylophone") == found(api, "?!") == []


@pytest.mark.parametrize(
    "code", ["ERR_TIDE_4711", "0x80070057", "ORA-00942", "sky-oven-07", "ENOSPC"]
)
def test_a_rare_token_written_a_moment_ago_ranks_first(trained, code):
    store(trained, {"id": "new", "title": "Log", "text": f"{'dough flour ' * 300} gave {code}."})
    store(trained, {"id": "rival", "title": "Harbour tide anchor", "text": "07 tide sky oven"})
    for q in (code, f"harbour tide {code.lower()} anchor"):
        assert found(trained, q)[0] == "new"


def test_an_edit_or_a_deletion_takes_a_code_away_at_once(trained):
    store(trained, {"id": "sea/00", "text": "E4711"}, {"id": "sea/01", "text": "E4711"})
    assert found(trained, "E4711") == ["sea/00", "sea/01"]
    store(trained, {"id": "sea/00", "text": "mended"})
    ok(trained.delete("/documents/sea/01"))
    assert found(trained, "E4711") == []


def test_alpha_moves_from_words_to_vectors(trained):
    holders = {page["id"] for page in pages() if "yeast" in page["text"]}

    def scores(alpha):
        reply = get(trained, "/search", q="yeast", alpha=alpha, limit=60)
        return {hit["id"]: hit["score"] for hit in reply["results"]}

    words, vectors = scores(0), scores(1)
    assert set(words) == holders and len(holders) < 20
    assert {id.split("/")[0] for id in list(vectors)[:20]} == {"oven"}
    nearest = post(trained, "/similar", {"text": "yeast"}, model="geld", limit=60)
    assert list(vectors) == ids(nearest)
    blend = {id: 0.7 * words.get(id, 0) + 0.3 * cosine for id, cosine in vectors.items()}
    assert scores(0.3) == pytest.approx(blend, abs=1e-6)


@pytest.mark.parametrize("model", ["auto", "geld"])
def test_a_query_that_the_model_does_not_know_ranks_by_words_alone(trained, model):
    store(trained, {"id": "a", "text": "zeppelin hangar"}, {"id": "b", "text": "zeppelin zeppelin"})
    replies = [get(trained, "/search", q="zeppelin", alpha=a, model=model) for a in (0, 0.5, 1)]
    assert ids(replies[0]) == ["b", "a"]
    assert replies[0] == replies[1] == replies[2]


def test_a_document_with_no_position_loses_nothing_by_it(trained):
    store(trained, *({"id": f"new{n}", "text": "zeppelin hangar"} for n in range(4)))
    assert found(trained, "zeppelin hangar yeast", alpha=0.8)[:4] == [f"new{n}" for n in range(4)]
    assert "new0" not in found(trained, "zeppelin yeast", alpha=1, model="geld", limit=100)


def test_trained_vectors_count_only_when_asked_for(trained):
    def results(**options):
        return get(trained, "/search", q="yeast", **options)["results"]

    assert results() == results(alpha=0) != results(alpha=0.2) == results(model="geld")


def test_before_training_any_alpha_ranks_by_words(api):
    store(api, *pages())
    assert get(api, "/search", q="yeast", alpha=1) == get(api, "/search", q="yeast", alpha=0)
    assert subjects(get(api, "/search", q="yeast")) == {"oven"}
    assert_problem(api.get("/search?q=yeast&model=geld"), 409, "model_not_ready")


def test_a_filter_applies_before_ranking_and_to_exact_matches(trained):
    store(trained, {"id": "secret", "title": "E4711 tide", "metadata": {"number": 99}})
    for q in ("E4711 tide", "tide"):
        reply = get(trained, "/search", q=q, filter={"number": 3}, alpha=0.2)
        assert ids(reply)[0] == "sea/03" and set(ids(reply)) == {"sea/03", "oven/03", "sky/03"}


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
def test_pages_neither_repeat_nor_skip(trained, alpha):
    query = {"q": "tide yeast comet", "alpha": alpha}
    whole = get(trained, "/search", **query, limit=100)["results"]
    paged = [get(trained, "/search", **query, limit=7, offset=n) for n in range(0, 70, 7)]
    assert [hit for page in paged for hit in page["results"]] == whole
    assert len(whole) > 30
    assert whole == sorted(whole, key=lambda hit: (-hit["score"], hit["id"]))
    cut = get(trained, "/search", **query, limit=100, min_score=whole[12]["score"])["results"]
    assert cut == [hit for hit in whole if hit["score"] >= whole[12]["score"]]


def test_post_takes_options_in_either_place(trained):
    expected = get(trained, "/search", q="tide", alpha=0.4, limit=3, filter={"subject": "sea"})
    body = {"q": "tide", "alpha": 0.4, "filter": {"subject": "sea"}}
    assert post(trained, "/search", body, limit=3) == expected
    del body["q"]
    assert post(trained, "/search", body, limit=3, q="tide") == expected
    twice = trained.post("/search?alpha=0", json={"q": "tide", "alpha": 1})
    assert_problem(twice, 422, "invalid_input", "alpha")


def test_bad_requests_name_their_cause(sqlite_settings):
    with open_client(sqlite_settings, max_text_bytes=100) as api:
        for query in ("", "q=", "q=%20", "q=%00"):
            assert_problem(api.get(f"/search?{query}"), 422, "invalid_input", "q")
        for alpha in ("-0.1", "1.1", "nan"):
            assert_problem(api.get(f"/search?q=a&alpha={alpha}"), 422, "invalid_input", "alpha")
        assert_problem(api.post("/search", json={}), 422, "invalid_input", "q")
        assert_problem(api.post("/search", json={"query": "a"}), 422, "invalid_input", "query")
        assert_problem(api.post("/search", json={"q": "a" * 101}), 422, "limit_exceeded")
        assert_problem(api.get("/search?q=a&collection=none"), 404, "collection_not_found")


@pytest.mark.parametrize("path", ["/search", "/passages"])
def test_a_filter_has_a_limit_of_its_own(sqlite_settings, path):
    with open_client(sqlite_settings, max_filter_bytes=100) as api:
        store(api, {"id": "a", "text": "tide"})
        fitting, longer = ({"team": {"$ne": "x" * length}} for length in (81, 82))
        assert ids(post(api, path, {"q": "tide", "filter": fitting})) == ["a"]
        for refused in (
            api.post(path, json={"q": "tide", "filter": longer}),
            api.get(path, params={"q": "tide", "filter": json.dumps(longer)}),
        ):
            assert_problem(refused, 422, "limit_exceeded", "LINKWISE_MAX_FILTER_BYTES")


def test_a_huge_query_keeps_its_rarest_words(api):
    common = " ".join(f"word{chr(97 + n % 26)}{chr(97 + n // 26)}x" for n in range(300))
    store(api, *({"id": n, "text": common} for n in range(6)), {"id": "rare", "text": "zeppelin"})
    assert "rare" in ids(post(api, "/search", {"q": f"{common} zeppelin {'-' * 1_000_000}"}))


def test_a_rare_number_does_not_outweigh_the_subject(api, put):
    put(
        {"id": "guide", "title": "Upgrade postgres guide", "text": "How to upgrade postgres."},
        {"id": "cake", "title": "Cake", "text": "Then mix 16.2 grams of flour."},
        {"id": "notes", "title": "Notes", "text": "We upgrade postgres on Fridays, after lunch."},
        *pages(5),
    )
    assert found(api, "upgrade postgres 16.2")[0] == "guide"


def test_words_that_stand_together_beat_those_apart(api):
    store(
        api,
        {"id": "a", "text": "connection alpha beta gamma delta pool"},
        {"id": "b", "text": "alpha beta connection pool gamma delta"},
    )
    assert found(api, "connection pool") == ["b", "a"]


def test_the_page_that_its_users_link_to_comes_first(api, put):
    text = "A quorum is checked before each vote starts."
    put(
        *({"id": f"a{n}", "text": text, "links": ["z"]} for n in range(5)),
        {"id": "z", "text": "A quorum is the least number of voters present."},
    )
    assert found(api, "what is a quorum")[0] == "z"


def test_total_counts_the_matches_by_words_alone(trained):
    holders = {page["id"] for page in pages() if "yeast" in page["text"]}
    reply = get(trained, "/search", q="yeast", alpha=0.5, limit=30)
    assert (reply["total"], reply["total_exact"]) == (len(holders), True)
    kinds = {hit["id"]: hit["matched"] for hit in reply["results"]}
    assert len(kinds) == 30
    assert kinds == {id: "words" if id in holders else "meaning" for id in kinds}
    assert get(trained, "/search", q="yeast", limit=1, offset=500)["total"] == len(holders)
