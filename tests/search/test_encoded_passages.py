import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwise.arrays.bundle import write_bundle
from linkwise.index.base import with_encodings
from linkwise.index.selection import Selection
from linkwise.index.vectors import ENCODER, Encodings, Passages
from linkwise.models.encoder import passages
from linkwise.models.encoder.onnx import Encoder
from linkwise.models.encoder.passages import later_passages
from linkwise.store.job_tables import upkeep
from linkwise_worker.jobs import encode as encoding
from tests.support.api import open_client, store
from tests.support.encoder import settle
from tests.support.templates import on_form
from tests.support.views import base_of, written_to
from tests.support.wiki import SUBJECTS, get, ids, post

BURIED = (
    "Stay home when you have a fever or influenza, and phone your doctor. "
    "A cough or a sore throat spreads quickly, so rest in bed until you have recovered. "
) * 3


def paragraphs(subject, count, seed=0):
    draw = random.Random(seed)
    return [" ".join(draw.choices(SUBJECTS[subject].split(), k=64)) + "." for _ in range(count)]


MANUAL = {
    "id": "manual",
    "title": "Manual",
    "text": "\n\n".join([*paragraphs("sea", 5), BURIED, *paragraphs("sea", 2, seed=1)]),
    "metadata": {"team": "crew"},
}
SHOWN = f"…{BURIED[:24]}"
OTHERS = [
    {"id": "pay", "text": "Wages are transferred on the last Friday.", "metadata": {"team": "hr"}},
    {"id": "mood", "text": "She was tired of the weather.", "metadata": {"team": "hr"}},
]


@pytest.fixture
def encoded(monkeypatch):
    """Every text that the real encoder is given."""
    texts, encode = [], Encoder.encode

    def recording(self, title, text, *more):
        texts.append(text)
        return encode(self, title, text, *more)

    monkeypatch.setattr(Encoder, "encode", recording)
    return texts


def shown(client, q, **options):
    """The best result's id, section and snippet."""
    hit = get(client, "/search", q=q, **options)["results"][0]
    return hit["id"], hit["section"] and hit["section"]["id"], hit["snippet"][:25]


def test_a_long_page_is_found_by_a_passage_and_shows_it(on):
    sections = [
        {"id": "health", "title": "Health", "level": 2, "start": MANUAL["text"].index(BURIED)}
    ]
    with open_client(on) as client:
        store(client, MANUAL | {"sections": sections}, *OTHERS)
        settle(on)
        for q in ("feeling sick", "feeling sick with flu on a ferry"):
            assert shown(client, q)[:2] == ("manual", "health")
        assert shown(client, "feeling sick") == ("manual", "health", SHOWN)
        assert "manual" not in ids(get(client, "/search", q="feeling sick", filter={"team": "hr"}))
        store(client, MANUAL | {"text": "Ahoy"})
        assert "manual" not in ids(get(client, "/search", q="feeling sick"))


def test_an_edit_encodes_only_the_passages_near_it(on, encoded):
    with open_client(on) as client:
        store(client, MANUAL, *OTHERS)
        settle(on)
        encoded.clear()
        store(client, MANUAL | {"text": f"Ahoy. {MANUAL['text']} Farewell."})
        settle(on)
        assert len(encoded) == 2
        assert shown(client, "feeling sick") == ("manual", None, SHOWN)


def test_the_pages_own_vectors_are_published_before_most_passages(on, monkeypatch, encoded):
    monkeypatch.setattr(encoding, "_SECONDS_WHILE_AWAITED", 0)
    monkeypatch.setattr(encoding, "_LONG_BATCH", 1)
    texts = ["\n\n".join(paragraphs(subject, 3)) for subject in SUBJECTS]
    with open_client(on) as client:
        store(client, *({"id": str(n), "text": text} for n, text in enumerate(texts)))
        assert settle(on).count("encode") == 2
    assert sorted(encoded[:3]) == sorted(texts)
    assert sorted(encoded[3:]) == sorted(p.text for text in texts for p in later_passages(text))


def test_encodings_of_the_first_release_serve_and_gain_only_passages(on, monkeypatch, encoded):
    def save_as_released(self, folder):
        facts = {"name": self.name, "fingerprint": self.fingerprint, "contents": self.contents}
        write_bundle(folder, facts, {"text_hashes": self.text_hashes, "vectors": self.vectors})

    with open_client(on) as client:
        store(client, MANUAL, *OTHERS)
        with monkeypatch.context() as patch:
            patch.setattr(Encodings, "save", save_as_released)
            settle(on)
        assert ids(get(client, "/search", q="salary"))[0] == "pay"
        encoded.clear()
        with client.app.state.backend.database.writing() as connection:
            connection.execute(upkeep.update().values(encoder=on.encoder))  # as it noted it
        settle(on)
        assert sorted(encoded) == sorted(p.text for p in later_passages(MANUAL["text"]))
        assert shown(client, "feeling sick") == ("manual", None, SHOWN)


def test_the_encoder_reads_a_form_only_until_it_is_known_for_one(on, encoded):
    said = [text for subject in SUBJECTS for text in paragraphs(subject, 3)]
    notes = [{"id": f"n{n}", "text": on_form(text[:40], "")} for n, text in enumerate(said)]
    with open_client(on) as client:
        store(client, *notes[:5], *OTHERS)
        settle(on)
        encoded.clear()
        store(client, *notes[5:])
        settle(on)
        assert ids(post(client, "/similar", {"text": on_form("My salary", "")}))[0] == "pay"
    expected = [*(text[:40].strip() for text in said), "My salary"]
    assert sorted(text.strip() for text in encoded) == sorted(expected)


def test_pages_are_ranked_by_their_best_passage_among_those_allowed():
    """With enough passages that they are searched, not scanned."""
    random = np.random.default_rng(0)
    documents = [{"id": f"{n:03}", "title": "", "text": f"text {n}"} for n in range(300)]
    base = base_of(documents)
    hashes = base.catalogue.base_text_hashes
    own, later = (random.normal(size=(count, 24)) for count in (300, 2500))
    owners = hashes[:250].repeat(10)
    encodings = replace(
        Encodings.of_openings("name", "files", hashes, own),
        passages=Passages(owners, np.tile(np.arange(1, 11), 250), owners, later),
    )
    view = with_encodings(base, encodings)
    query = (later[73] / np.linalg.norm(later[73])).astype(np.float32)

    def best(view, selection):
        space = view.spaces[ENCODER].for_search
        rows = space.nearest(query, selection, 5)
        assert selection.mask[rows].all() and space.placed[rows].all()
        return rows[space.scores(query, rows).argmax()]

    assert best(view, view.everything) == 7
    assert view.spaces[ENCODER].for_search.best_offsets(query, np.array([7, 299])).tolist() == [
        4,
        0,
    ]
    assert best(view, view.everything.without(np.array([7]))) != 7
    assert best(view, Selection(np.arange(300) > 7, is_filtered=True)) != 7
    view = written_to(view, [documents[7] | {"text": "other"}])
    assert best(view, view.everything) != 7
    assert view.spaces[ENCODER].for_search.scores(query, np.array([7])) == 0


@given(
    st.lists(st.sampled_from(["word " * 30, "語" * 90, ". ", "\n", "\n\n", " " * 300, "x" * 900]))
)
def test_passages_hold_all_that_follows_the_first(parts):
    text = "".join(parts * 3)
    found = later_passages(text)
    assert found or len(" ".join(text.split()).encode()) <= passages.WHOLE_UP_TO
    for passage, end in zip(found, [*(p.start for p in found[1:]), None], strict=False):
        assert passage.text.split() == text[passage.start : end].split()
        assert len(passage.text) <= 800


def test_a_huge_text_gives_an_even_spread_of_passages():
    text = "\n\n".join(paragraphs("sky", 1000))
    found = later_passages(text)
    assert len(found) == passages.MOST_PASSAGES
    assert text.endswith(found[-1].text)
    assert np.diff([passage.start for passage in found]).max() < 3000
