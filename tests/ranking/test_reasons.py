import pytest

from tests.support.wiki import get, post

PAGES = [
    {"id": "city", "title": "İstanbul", "text": "A city on two continents."},
    {"id": "street", "title": "Große Straße", "text": "A wide road."},
    {"id": "wal", "title": "Write-ahead log", "text": "Changes are recorded first."},
    {"id": "log", "title": "Log", "text": "A piece of a tree."},
    {"id": "scipy.signal.butter", "title": "Design a filter"},
    {"id": "scipy.signal.find_peaks", "title": "Locate maxima", "text": "Use find_peaks."},
    {"id": "guides/hot-standby.md", "title": "Replicas", "text": "A hot standby is no butter."},
    {"id": "tokyo", "title": "東京", "text": "首都"},
]


def explained(client, text, target, title=""):
    reply = post(client, "/suggest-links", {"title": title, "text": text}, explain=True, limit=50)
    return next(hit for hit in reply["results"] if hit["id"] == target)


@pytest.mark.parametrize(
    ("text", "target", "phrase"),
    [
        ("İİİ ßß ﬁ 😀 then İSTANBUL at last", "city", "İSTANBUL"),
        ("Maße und Füße: die GROSSE STRASSE, bitte", "street", "GROSSE STRASSE"),
        ("Cafe\u0301 notes on write-ahead\nlogs and more", "wal", "write-ahead\nlogs"),
        ("The write-ahead log is not a log of wood", "log", "log"),
        ("In scipy.signal, call butter first", "scipy.signal.butter", "butter"),
        ("Then call find_peaks on it", "scipy.signal.find_peaks", "find_peaks"),
        ("Promote the Hot Standby now", "guides/hot-standby.md", "Hot Standby"),
        ("私は東京に住んでいます", "tokyo", "東京"),
    ],
)
def test_an_anchor_is_the_phrase_as_written_at_its_offsets(untrained, text, target, phrase):
    post(untrained, "/documents", PAGES)
    anchor = explained(untrained, text, target, title="Straße ß İ")["anchor"]
    assert (anchor["text"], anchor["start"]) == (phrase, text.rindex(phrase))
    assert text[anchor["start"] : anchor["end"]] == phrase
    assert anchor["context"] == text


def test_a_name_in_the_title_alone_is_no_anchor(untrained):
    post(untrained, "/documents", PAGES)
    assert explained(untrained, "Nothing to point at.", "city", title="İstanbul")["anchor"] is None


def test_what_others_call_a_page_becomes_its_anchor(untrained):
    citing = [
        {"id": id, "text": "Flush the journal", "links": ["wal"], "anchors": {"wal": "journal"}}
        for id in "abc"
    ]
    post(untrained, "/documents", PAGES + citing)
    assert explained(untrained, "Replay the Journal", "wal")["anchor"]["text"] == "Journal"


def test_an_anchor_leaves_out_the_stop_that_another_link_took_in(untrained):
    citing = {"id": "citing", "text": "Use a standby.", "links": ["guides/hot-standby.md"]}
    citing["anchors"] = {"guides/hot-standby.md": "standby."}
    post(untrained, "/documents", [*PAGES, citing])
    found = explained(untrained, "Promote the standby. Then wait", "guides/hot-standby.md")
    assert found["anchor"]["text"] == "standby"


def test_common_words_that_one_link_was_written_on_are_no_anchor(untrained):
    others = [{"id": f"n{n}", "text": f"This chapter is about part{n}."} for n in range(20)]
    others[0] |= {"links": ["wal"], "anchors": {"wal": "This chapter"}}
    post(untrained, "/documents", PAGES + others)
    assert explained(untrained, "This chapter is short", "wal")["anchor"] is None


def test_an_anchor_does_not_start_with_the_stop_of_the_sentence_before(untrained):
    citing = {"id": "citing", "text": "Read the .journal", "links": ["wal"]}
    post(untrained, "/documents", [*PAGES, citing | {"anchors": {"wal": ".journal"}}])
    assert explained(untrained, "Replay the .journal", "wal")["anchor"]["text"] == ".journal"
    assert explained(untrained, "Replay it. Journal entries follow", "wal")["anchor"] is None


def test_an_inward_anchor_points_into_the_other_document(untrained):
    text = "x " * 100 + "we flew to istanbul" + " y" * 100
    post(untrained, "/documents", [*PAGES, {"id": "trip", "title": "A trip", "text": text}])
    hit = get(untrained, "/suggest-links", id="city", direction="in", explain=True)["results"][0]
    start = text.index("istanbul")
    context = text[start - 60 : start + 68]
    assert hit["id"] == "trip"
    assert hit["anchor"] == {
        "text": "istanbul",
        "start": start,
        "end": start + 8,
        "context": context,
    }


def test_evidence_gives_shared_words_as_written_and_common_neighbours(untrained):
    post(untrained, "/documents", [
        *PAGES,
        {"id": "a", "text": "replicating standbys quickly", "links": ["wal", "log"]},
        {"id": "b", "text": "Standbys replicating slowly", "links": ["wal", "city"]},
    ])  # fmt: skip
    hit = get(untrained, "/suggest-links", id="a", explain=True)["results"][0]
    assert hit["id"] == "b"
    assert {word.lower() for word in hit["evidence"]["words"]} == {"standbys", "replicating"}
    assert hit["evidence"]["neighbours"] == ["wal"]
    assert next(iter(hit["evidence"]["signals"])) == "shared-words"


def test_the_learnt_ranker_credits_the_mention(learnt, written):
    draft = written.drafts[0]
    hit = explained(learnt, draft["text"], draft["links"][0])
    signals = hit["evidence"]["signals"]
    assert next(iter(signals)) == "mention"
    assert list(signals.values()) == sorted(signals.values(), reverse=True)
    assert 0.5 < sum(signals.values()) <= 1.001
    assert hit["anchor"]["text"] == draft["links"][0]
