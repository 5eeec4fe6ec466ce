import random

import pytest

from linkwise.text.wordlike import is_wordlike
from tests.support.jobs import train
from tests.support.views import ENGLISH
from tests.support.wiki import SUBJECTS, get, post


def words(client, **subject):
    return [hit["word"] for hit in get(client, "/words", **subject)["results"]]


def test_words_are_told_from_junk():
    junk = "20links 37066d ab12cd 11AM 3.14 I'll we’ve x x_i λ E0308 https CARGO_ ry1Ash7NG"
    sound = "PR utf8 x86 pg_dump O'Reilly faded café Ω-logic 海 база"
    assert [word for word in f"{junk} {sound}".split() if is_wordlike(word, ENGLISH)] == (
        sound.split()
    )


def test_the_words_of_one_page_are_told_apart_by_where_they_stand(client, settings):
    draw = random.Random(0)
    sea, oven, sky = (words.split() for words in SUBJECTS.values())
    runs = [[*draw.choices(sea, k=6), name] for name in ("skiff", "dinghy") * 10]
    runs += [[*draw.choices(oven, k=6), name] for name in ("bun", "scone") * 10]
    text = " ".join(word for run in runs for word in run)
    address = "see https://example.org/wiki/broken%20links?colour=37066d/slug/ at 11AM, I'll say"
    post(client, "/documents", [
        {"id": "both", "text": f"{text} {address}"},
        {"id": "sky", "text": " ".join(draw.choices(sky, k=40)) + " quasar" * 9},
        {"id": "index", "text": "All of it", "links": ["sky"]},
    ])  # fmt: skip
    train(client, settings, {"models": {"geld": {"dimensions": 4}}})

    reply = get(client, "/words", word="skiff")
    assert reply["model"] == "auto"
    assert {hit["word"] for hit in reply["results"]} <= {"dinghy", *sea}
    assert len({hit["score"] for hit in reply["results"]}) == 10
    by_model = get(client, "/words", word="skiff", model="geld")["results"]
    assert [hit["score"] for hit in by_model] == pytest.approx([1] * 10, abs=0.01)

    offered = set(words(client, id="both", limit=1000))
    assert {"skiff", "say"} <= offered
    assert not offered & {"https", "wiki", "20links", "37066d", "slug", "11AM", "I'll"}
    assert words(client, id="sky")[0] == words(client, id="index")[0] == "quasar"
    first, *others = words(client, text="A scone")
    assert first == "scone" and set(others) <= {"bun", *oven}
