"""An encoder behind a server that speaks OpenAI's format, and has the faults that servers have."""

import json
import logging
import time
import zlib
from email.utils import formatdate

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pydantic import ValidationError

from linkwise.arrays import unit_rows
from linkwise.models.encoder import drafts, remote
from linkwise.models.encoder.interface import EncoderError, Usage
from linkwise.settings import Settings
from linkwise_worker.jobs import encode as encoding
from tests.support.api import assert_problem, open_client, store
from tests.support.encoder import settle
from tests.support.listening import Handler, listening
from tests.support.wiki import get, ids, pages, post

KEY = "sk-the-key-of-the-server"
SYNONYMS = {"vehicle": "automobile"}
NOTES = [{"id": "car", "text": "automobile engine"}, {"id": "dog", "text": "puppy kennel"}]


def vector(text):
    words = (SYNONYMS.get(word, word) for word in text.split())
    return np.bincount([zlib.crc32(word.encode()) % 64 for word in words], minlength=64)


class Embeddings(Handler):
    def answer(self, body):
        server, request = self.server, json.loads(body)
        inputs = request["input"]
        server.seen.append(inputs)
        if fault := server.fault(inputs):
            return self.send(*fault)
        assert (self.path.partition("?")[0], request["model"]) == ("/v1/embeddings", "tiny")
        if self.headers["authorization"] != f"Bearer {KEY}":
            return self.send(401, {}, f"Wrong key {self.headers['authorization'][:-2]}".encode())
        data = [{"index": n, "embedding": vector(text).tolist()} for n, text in enumerate(inputs)]
        return self.send(200, {}, json.dumps({"data": data[::-1]}).encode())


@pytest.fixture
def server():
    with listening(Embeddings) as server:
        server.seen, server.fault = [], lambda inputs: None
        yield server


@pytest.fixture
def pauses(monkeypatch):
    """Those between tries, which then take no time."""
    taken = []
    clock = {"sleep": taken.append, "monotonic": lambda: sum(taken), "time": time.time}
    monkeypatch.setattr(remote, "time", type("Clock", (), clock))
    return taken


@pytest.fixture
def served(sqlite_settings, server):
    given = {"encoder": "tiny", "encoder_url": f"{server.url}/v1", "encoder_key": KEY}
    return Settings(**dict(sqlite_settings) | given)


def encode(server, *texts, key=KEY, path="", patience=60):
    encoder = remote.RemoteEncoder("tiny", Usage(server.url + path, key))
    return encoder.encode_all([("", text) for text in texts], "", patience)


def failing(*faults):
    left = list(faults)
    return lambda inputs: left and left.pop(0)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/embeddings", "/v1?api-version=1"])
def test_vectors_come_back_in_order_and_a_blank_text_is_not_sent(server, path):
    found = encode(server, "a b", " \n", "c", path=path)
    assert_allclose(found, unit_rows(np.array([vector("a b"), vector(""), vector("c")], float)))
    assert server.seen == [["a b", "c"]]


@pytest.mark.parametrize("status", [400, 413, 422])
def test_batches_and_texts_shrink_to_what_the_server_takes(server, status):
    texts = [*map(str, range(70)), "long " * 1000]
    server.fault = lambda sent: (len(sent) > 10 or len(sent[-1]) > 400) and (status, {}, b"")
    found = encode(server, *texts)
    assert_allclose(found, unit_rows(np.array([*map(vector, texts)], float)))
    assert max(map(len, server.seen)) == 32 and len(server.seen) < 20


def test_it_waits_as_long_as_it_is_asked_to(server, pauses):
    later = {"Retry-After": formatdate(time.time() + 20, usegmt=True)}
    server.fault = failing((429, {"Retry-After": "7"}, b""), (503, {}, b""), (429, later, b""))
    assert len(encode(server, "a")) == 1
    assert pauses == [7, 1, pytest.approx(20, abs=5)]

    server.fault, server.seen = failing((429, {"Retry-After": "90"}, b"Slow down")), []
    with pytest.raises(EncoderError, match="answered 429: Slow down"):
        encode(server, "a")
    assert len(server.seen) == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ((404, {}, f"No model for {KEY}".encode()), "answered 404: No model for …"),
        ((500, {}, b"Oops"), "answered 500: Oops"),
        ((302, {"Location": "/elsewhere"}, b""), "answered 302"),
        *(
            ((200, {}, body), "a vector for each text")
            for body in (b"<html>", b"[]", b'{"data": []}', b'{"data": [{"embedding": [null]}]}')
        ),
    ],
)
def test_a_fault_is_named(server, pauses, fault, cause):
    server.fault = lambda inputs: fault
    with pytest.raises(EncoderError, match=cause):
        encode(server, "a")


def test_a_server_that_hangs_is_given_up(server):
    server.fault = lambda inputs: time.sleep(1)
    with pytest.raises(EncoderError, match=r"did not answer \(ReadTimeout"):
        encode(server, "a", patience=0.1)


def test_search_goes_by_words_while_it_is_down_and_says_so(served, server, pauses, monkeypatch):
    with open_client(served) as client:
        store(client, *NOTES)
        settle(served)
        found = get(client, "/search", q="vehicle")
        assert (ids(found)[0], found["notes"]) == ("car", [])

        monkeypatch.setattr(drafts, "_REST_SECONDS", 0)
        server.fault = lambda inputs: (503, {}, b"")
        for path, options in [
            ("/search", {}),
            ("/search", {"model": "encoder"}),
            ("/passages", {}),
        ]:
            found = get(client, path, q="vehicle kennel", **options)
            assert ids(found) == ["dog"] and "went by words" in found["notes"][0]
        assert ids(post(client, "/similar", {"text": "puppy"}))[0] == "dog"
        for path in ("/similar", "/embed"):
            reply = client.post(f"{path}?model=encoder", json={"text": "puppy"})
            assert_problem(reply, 503, "unavailable", "encoder")
        assert ids(get(client, "/similar/car", model="encoder")) == ["dog"]

        server.fault = failing()
        assert ids(get(client, "/search", q="vehicle"))[0] == "car"
        server.fault, server.seen = failing((429, {"Retry-After": "60"}, b"")), []
        assert all(get(client, "/search", q="vehicle")["notes"] for _ in range(3))
        assert len(server.seen) == 1


def test_what_was_encoded_before_an_outage_is_kept(served, server, pauses, monkeypatch):
    monkeypatch.setattr(encoding, "_BATCH", 20)
    server.fault = lambda inputs: len(server.seen) > 2 and (503, {}, b"")
    with open_client(served) as client:
        store(client, *pages())
        settle(served, check=False)
        last, first = get(client, "/jobs", kind="encode")["results"]
        assert (first["state"], last["state"]) == ("succeeded", "failed")
        assert f"{server.url}/v1/embeddings answered 503" in last["error"]

        server.fault, server.seen = failing(), []
        settle(served.model_copy(update={"lease_seconds": 1e-9}))
        assert [*map(len, server.seen)] == [1, 20, 20]  # the first asks for the dimensions


def test_the_key_is_never_shown(served, caplog):
    caplog.set_level(logging.DEBUG)
    wrong = Settings(**dict(served) | {"encoder_key": f"{KEY}-old"})
    with open_client(wrong) as client:
        store(client, *NOTES)
        settle(wrong, check=False)
        (job,) = get(client, "/jobs", kind="encode")["results"]
        assert "check LINKWISE_ENCODER_KEY" in job["error"]
        settle(served.model_copy(update={"lease_seconds": 1e-9}))
        assert get(client, "/search", q="vehicle")["notes"]
    assert "answered 401" in caplog.text
    assert KEY[:8] not in f"{caplog.text} {job} {wrong} {Usage.of(wrong)}"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"encoder_url": "http://localhost:1"}, "needs LINKWISE_ENCODER,"),
        ({"encoder": "m", "encoder_url": "localhost:8080"}, "give an address"),
        ({"encoder": "m", "encoder_url": "https://me:secret@localhost"}, "LINKWISE_ENCODER_KEY"),
    ],
)
def test_settings_that_cannot_work_are_refused(given, cause):
    with pytest.raises(ValidationError, match=cause) as raised:
        Settings(**given)
    assert "secret" not in str(raised.value)
