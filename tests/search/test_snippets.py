import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.api import open_client, store
from tests.support.jobs import run_jobs
from tests.support.wiki import get

FILLER = "Nothing much happens in this sentence. "


def snippet(client, text, q, title="Page"):
    store(client, {"id": "a", "title": title, "text": text})
    (hit,) = get(client, "/search", q=q)["results"]
    return hit["snippet"]


def test_it_shows_where_most_words_meet_and_cuts_between_words(api):
    text = (
        f"A backup. {FILLER * 20} Restoring. {FILLER * 20} We RESTORED two backups. {FILLER * 20}"
    )
    shown = snippet(api, text, "restore backup")
    assert "We RESTORED two backups." in shown
    assert shown[0] == shown[-1] == "…" and 150 < len(shown) <= 202
    assert f" {shown[1:-1]} " in " ".join(text.split())


def test_a_word_inside_another_is_no_match(api):
    shown = snippet(api, f"Concatenate the catalogue. {FILLER * 20} A cat sat.", "cat")
    assert shown.endswith("A cat sat.")


def test_a_match_in_the_title_alone_shows_the_opening(api):
    assert snippet(api, f"It opens so. {FILLER * 20}", "zeppelin", "Zeppelin").startswith(
        "It opens"
    )
    assert snippet(api, "", "zeppelin", "Zeppelin") == ""


def test_markup_stays_as_written(api):
    text = "<script>alert('x')</script> &amp; **bold**"
    assert snippet(api, text, "alert") == text


@pytest.mark.parametrize(
    ("filler", "match"),
    [("今天天气很好。", "数据库备份"), ("วันนี้อากาศดี", "สำรองข้อมูล"), ("😀", "E4711"), (" ", "E4711")],
)
def test_text_without_spaces_is_cut_around_the_match(api, filler, match):
    shown = snippet(api, filler * 500 + match + filler * 500, match)
    assert match in shown and len(shown) <= 202


def test_a_match_at_the_end_of_a_text_of_two_megabytes(api):
    assert snippet(api, FILLER * 50_000 + "It gave E4711.", "e4711").endswith("It gave E4711.")


def test_a_text_that_waits_for_indexing_is_not_shown(sqlite_settings):
    with open_client(sqlite_settings, backlog_documents=1) as api:
        store(api, {"id": "z", "text": "harbour"})
        run_jobs(sqlite_settings, fold=True, skip=["digest"])
        store(api, {"id": "a", "text": "first"}, {"id": "z", "text": "rewritten"})
        reply = get(api, "/search", q="harbour")
        assert (reply["pending"], reply["results"]) == (1, [])


around = st.lists(
    st.sampled_from([" ", " " * 90, "\n", "x" * 70, "y", "é", "語", "."]), max_size=12
)


@given(around, around)
def test_it_is_always_a_piece_of_the_text_that_holds_the_match(api, before, after):
    text = f"{''.join(before)} needle {''.join(after)}"
    shown = snippet(api, text, "needle").strip("…")
    assert "needle" in shown and shown in " ".join(text.split())


@pytest.mark.parametrize(
    ("text", "q", "marked"),
    [
        ("😀 Restoring two BACKUPS, no backupper.", "restore backup", ["Restoring", "BACKUPS"]),
        ("The bank of  England, of course.", '"bank of england"', ["bank of England"]),
        ("Daily Stand-ups and a standup.", "standup", ["Stand-ups", "standup"]),
        ("Raise max_worker_count now.", "worker_count", ["max_worker_count"]),
        ("今天数据库备份了", "备份", ["备份"]),
        (f"{FILLER * 20}A zeppelin.", "zepelin", ["zeppelin"]),
    ],
)
def test_highlights_mark_what_matched(api, text, q, marked):
    store(api, {"id": "a", "text": text})
    (hit,) = get(api, "/search", q=q)["results"]
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]["snippet"]] == marked


def test_it_comes_from_the_section_that_matches_best(api, put):
    parts = {"Setup": f"You can rotate later. {FILLER * 9}", "Rotating keys": FILLER * 9}
    text = "".join(f"{heading}\n{body}\n" for heading, body in parts.items())
    sections = [
        {"id": heading[:3].lower(), "title": heading, "level": 2, "start": text.index(heading)}
        for heading in parts
    ]
    put({"id": "a", "title": "Vault", "text": text, "sections": sections})
    (hit,) = get(api, "/search", q="rotate keys")["results"]
    assert hit["section"] == {"id": "rot", "title": "Rotating keys"}
    assert hit["snippet"].startswith("…Rotating keys Nothing")
    assert get(api, "/search", q="vault")["results"][0]["section"] is None


@pytest.mark.parametrize("pairs", [31, 32, 33, 500])
def test_every_match_in_a_long_title_is_marked_in_order(api, pairs):
    store(api, {"id": "a", "title": "cat dog " * pairs + "cat", "text": "Pets."})
    (hit,) = get(api, "/search", q="dog cat")["results"]
    assert hit["highlights"]["title"] == [[4 * n, 4 * n + 3] for n in range(2 * pairs + 1)]
