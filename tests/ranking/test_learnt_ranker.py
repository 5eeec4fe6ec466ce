from statistics import fmean

import pytest

from linkwise.ranking.suggest import ranker
from linkwise.ranking.suggest.prior import prior
from tests.support.api import open_client
from tests.support.wiki import get, ids, ok, post


def suggested(client, id, **options):
    return get(client, "/suggest-links", id=id, **options)


def text_of(draft):
    return {"title": draft["title"], "text": draft["text"]}


def test_a_stored_entry_gets_its_missing_links_first(learnt, written):
    replies = {id: suggested(learnt, id) for id in written.missing}
    assert all(reply["calibrated"] for reply in replies.values())
    right = [set(ids(replies[id])[: len(left)]) == left for id, left in written.missing.items()]
    assert fmean(right) > 0.9


def test_a_draft_gets_the_names_that_people_link_and_not_the_everyday_ones(learnt, written):
    right = [
        set(ids(post(learnt, "/suggest-links", text_of(draft), limit=4))) == set(draft["links"])
        for draft in written.drafts
    ]
    assert fmean(right) > 0.9


def test_a_drafts_own_links_are_hidden_unless_asked_for(learnt, written):
    *known, last = written.drafts[0]["links"]
    draft = text_of(written.drafts[0]) | {"links": known}
    found = ids(post(learnt, "/suggest-links", draft))
    assert found[0] == last
    assert not set(known) & set(found)
    assert set(known) < set(ids(post(learnt, "/suggest-links", draft, include_linked=True)))


def test_inward_suggestions_name_who_should_link_here(learnt, written):
    pairs = [(source, target) for source, left in written.missing.items() for target in left]
    replies = [suggested(learnt, target, direction="in", limit=3) for _, target in pairs]
    assert all(reply["calibrated"] for reply in replies)
    assert fmean(pair[0] in ids(reply) for pair, reply in zip(pairs, replies, strict=True)) > 0.9


def test_scores_promise_no_more_than_they_keep(learnt, written):
    scored = [
        (hit["score"], hit["id"] in written.missing.get(entry["id"], ()))
        for entry in written.entries[::2]
        for hit in suggested(learnt, entry["id"])["results"]
    ]
    confident = [pair for pair in scored if pair[0] >= 0.1]
    doubtful = [pair for pair in scored if pair[0] < 0.1]
    assert len(confident) > 50
    # The job hides links on top of what is missing, so it takes most such mentions for non-links.
    assert fmean(true for _, true in confident) > fmean(score for score, _ in confident)
    assert fmean(score for score, _ in doubtful) == pytest.approx(
        fmean(true for _, true in doubtful), abs=0.02
    )


def test_a_page_written_after_training_is_suggested_both_ways(learnt, written):
    source = written.entries[50]
    edited = source | {"text": source["text"] + " and the quorum witness"}
    post(learnt, "/documents", [edited, {"id": "new", "title": "Quorum witness", "text": "Votes."}])
    assert "new" in ids(suggested(learnt, source["id"], limit=3))
    assert ids(suggested(learnt, "new", direction="in"))[0] == source["id"]
    ok(learnt.delete("/documents/new"))
    assert "new" not in ids(suggested(learnt, source["id"], limit=1000))


@pytest.mark.parametrize("direction", ["out", "in"])
def test_a_narrow_filter_fills_the_page_and_changes_no_score(learnt, written, direction):
    id = written.entries[33]["id"]
    narrow = suggested(learnt, id, direction=direction, filter={"team": 7})["results"]
    assert [hit["metadata"] for hit in narrow] == [{"team": 7}] * 10
    first = suggested(learnt, id, direction=direction)["results"][0]
    assert (
        suggested(learnt, id, direction=direction, filter=first["metadata"])["results"][0] == first
    )


def test_the_report_ranks_the_learnt_ranker_above_its_baselines(learnt):
    (version,) = get(learnt, "/models")["results"]
    assert version["calibrated"]
    for task in ("stored", "unseen"):
        report = version["quality"][task]
        recalls = {name: score["recall_at_10"] for name, score in report["methods"].items()}
        assert report["queries"] > 20
        assert report["methods"]["ranker"]["named"] > 0.95
        assert all(recalls[name] < 0.9 for name in ("geld", "adjenc-x", "tfidf", "adamic-adar"))


def test_the_report_owns_up_to_links_whose_words_are_gone(learnt):
    """Only its words predict a link of the glossary."""
    report = get(learnt, "/models")["results"][0]["quality"]["stored"]
    assert report["unnamed_links"] > report["named_links"] > 10
    assert report["methods"]["ranker"]["unnamed"] < 0.15
    assert report["methods"]["ranker"]["recall_at_10"] < 0.6


def test_a_ranker_in_an_unknown_form_gives_way_to_the_prior(learnt, written, monkeypatch):
    prior("out")  # read while its own form is known
    id, left_out = next(iter(written.missing.items()))
    refined = suggested(learnt, id)
    monkeypatch.setattr(ranker, "FORMAT", ranker.FORMAT + 1)
    with open_client(learnt.app.state.backend.settings) as restarted:
        reply = suggested(restarted, id)
    assert reply["results"][0]["score"] != refined["results"][0]["score"]
    assert left_out <= set(ids(reply))
