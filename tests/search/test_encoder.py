import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from linkwise.models.encoder import drafts, files
from linkwise.models.encoder.files import find_model
from linkwise.models.encoder.interface import EncoderError
from linkwise.models.encoder.onnx import Encoder, open_local
from linkwise.store.collections import read_collection
from linkwise_worker.jobs import encode as encoding
from linkwise_worker.jobs import train as train_job
from tests.support.api import open_client, store
from tests.support.encoder import settle
from tests.support.jobs import run_jobs, train
from tests.support.processes import wait_for
from tests.support.wiki import get, ids, ok, pages, post

NOTES = [
    {"id": "car", "title": "Garage", "text": "The mechanic fixed the automobile's engine."},
    {"id": "pay", "title": "Salaries", "text": "Wages are transferred on the last Friday."},
    {"id": "dog", "title": "Kennel", "text": "The puppy barked at the postman."},
    {"id": "ill", "title": "Absence", "text": "Stay home when you have a fever or influenza."},
]
PARAPHRASES = {"car": "vehicle repair", "pay": "when do I get my money", "ill": "feeling sick"}


@pytest.fixture
def encoded_titles(monkeypatch):
    """Of every document that the real encoder is given."""
    titles, encode = [], Encoder.encode

    def recording(self, title, *more):
        titles.extend([title] if title else [])
        return encode(self, title, *more)

    monkeypatch.setattr(Encoder, "encode", recording)
    return titles


@pytest.fixture
def notes(on):
    with open_client(on) as client:
        store(client, *NOTES)
        settle(on)
        yield client


def first(client, q, **options):
    return next(iter(ids(get(client, "/search", q=q, **options))), None)


def finds_paraphrases(client):
    return all(first(client, q) == id for id, q in PARAPHRASES.items())


def test_search_finds_paraphrases_before_any_training(notes):
    assert finds_paraphrases(notes)
    assert first(notes, "vehicle repair", alpha=0) is None
    assert first(notes, "สำรองข้อมูล") is None  # a script that the model lacks


def test_a_collection_in_a_script_that_the_model_lacks_is_searched_by_words(on):
    with open_client(on) as client:
        store(client, {"id": "thai", "text": "สำรองข้อมูล ทุกคืน puppy"})
        assert "encode" in settle(on)
        assert (first(client, "puppy"), first(client, "vehicle")) == ("thai", None)


def test_auto_and_drafts_use_it(notes):
    store(notes, {"id": "a-new", "text": "Nothing of note."})
    assert ids(post(notes, "/similar", {"text": "vehicle repair"}))[0] == "car"
    assert ids(post(notes, "/similar", {"text": "feeling sick"}))[0] == "ill"


def test_a_new_or_edited_document_is_found_by_words_until_it_is_encoded(notes, on):
    store(notes, {"id": "new", "text": "Vehicle hire"}, {"id": "car", "text": "Cats purr: E4711"})
    assert first(notes, "vehicle repair") == "new"
    assert first(notes, "puppy barked E4711") == "car"
    assert "car" not in ids(get(notes, "/search", q="automobile mechanics", alpha=1))
    store(notes, NOTES[0])
    assert first(notes, "fixing cars", alpha=1) == "car"

    store(notes, {"id": "car", "text": "Cats purr"})
    settle(on)
    assert first(notes, "kitten") == "car"


def test_only_new_content_is_encoded(notes, on, encoded_titles):
    store(notes, NOTES[1] | {"metadata": {"team": "hr"}, "links": ["dog"]})
    before = read_collection(notes.app.state.backend.database, "default").encodings_key
    assert "encode" in settle(on)
    assert read_collection(notes.app.state.backend.database, "default").encodings_key == before

    ok(notes.delete("/documents/car"))
    store(notes, NOTES[0] | {"id": "renamed"}, {"id": "new", "title": "Holidays"})
    settle(on)
    assert encoded_titles == ["Holidays"]
    assert first(notes, "vehicle repair") == "renamed"


def test_a_long_encode_goes_in_instalments(on, monkeypatch, encoded_titles):
    monkeypatch.setattr(encoding, "INSTALMENT_SECONDS", 0)
    monkeypatch.setattr(encoding, "_BATCH", 3)
    with open_client(on) as client:
        store(client, *NOTES)
        assert settle(on).count("encode") == 2
        assert len(encoded_titles) == 4 and finds_paraphrases(client)


def test_a_folder_serves_and_other_files_in_it_are_another_encoder(
    notes, on, model_folder, tmp_path, encoded_titles
):
    folder = shutil.copytree(model_folder, tmp_path / "model", copy_function=os.symlink)
    moved = on.model_copy(update={"encoder": str(folder)})
    with open_client(moved) as client:
        assert first(client, "vehicle repair") is None
        settle(moved)
        assert finds_paraphrases(client) and encoded_titles == []

    (folder / "1_Pooling").mkdir()
    (folder / files.POOLING).write_text('{"pooling_mode_cls_token": true}')
    with open_client(moved) as client:
        assert first(client, "vehicle repair") is None
        settle(moved)
        assert len(encoded_titles) == 4 and first(client, "vehicle repair") == "car"
        assert settle(moved) == []


def test_a_running_process_follows_a_change_of_the_files(on, model_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "_RETRY_SECONDS", 0)
    folder = shutil.copytree(model_folder, tmp_path / "model", copy_function=os.symlink)
    settings = on.model_copy(update={"encoder": str(folder)})
    with open_client(settings) as client:
        store(client, *NOTES)
        settle(settings)
        assert first(client, "vehicle repair") == "car"
        (folder / "1_Pooling").mkdir()
        (folder / files.POOLING).write_text('{"pooling_mode_cls_token": true}')
        assert settle(settings) == ["encode", "fold"]
        wait_for(lambda: first(client, "vehicle repair") == "car", "the new files")


def test_pooling_follows_either_spelling_or_is_refused(model_folder, tmp_path):
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    folder = shutil.copytree(model_folder, tmp_path / "model", copy_function=os.symlink)
    (folder / "1_Pooling").mkdir()

    def encoder(**config):
        (folder / files.POOLING).write_text(json.dumps({"include_prompt": True, **config}))
        return open_local(str(folder), download=False)

    fingerprints = {"mean": encoder().fingerprint}  # it also turns the runtime's telemetry off
    tokenizer = Tokenizer.from_file(folder / files.TOKENIZER)
    tokenizer.padding = None
    tokens = np.array([tokenizer.compile().encode("vehicle repair").ids])
    feed = {"input_ids": tokens, "attention_mask": tokens * 0 + 1, "token_type_ids": tokens * 0}
    (states,) = InferenceSession(find_model(str(folder), download=False)[1]).run(None, feed)[0]
    for mode, expected, spellings in [
        ("mean", states.mean(axis=0), [{"pooling_mode_mean_sqrt_len_tokens": True}]),
        ("cls", states[0], [{"pooling_mode": ["cls"], "pooling_mode_mean_tokens": True}]),
        ("lasttoken", states[-1], [{"pooling_mode_lasttoken": True, "pooling_mode_cls_token": 0}]),
        ("max", states.max(axis=0), [{"pooling_mode_max_tokens": True}]),
    ]:
        for config in ({"pooling_mode": mode}, *spellings):
            made = encoder(**config)
            unit = expected / np.linalg.norm(expected)
            np.testing.assert_allclose(made.encode("", "vehicle repair"), unit, atol=1e-5)
            assert fingerprints.setdefault(mode, made.fingerprint) == made.fingerprint
    assert len(set(fingerprints.values())) == 4

    with pytest.raises(EncoderError, match="asks for weightedmean pooling"):
        encoder(pooling_mode="weightedmean")
    with pytest.raises(EncoderError, match="asks for cls and mean pooling"):
        encoder(pooling_mode_cls_token=True, pooling_mode_mean_tokens=True)


def test_training_waits_for_the_encoder_and_outlives_it(notes, on, sqlite_settings, monkeypatch):
    seen, evaluate = [], train_job.evaluate

    def watching(material, *more):
        seen.append(int(material.base.spaces["encoder"].placed.sum()))
        return evaluate(material, *more)

    monkeypatch.setattr(train_job, "evaluate", watching)
    store(notes, *pages())
    with ThreadPoolExecutor() as pool:
        training = pool.submit(train, notes, on)
        wait_for(lambda: get(notes, "/jobs", kind="encode")["results"][0]["state"] == "queued")
        run_jobs(on, skip=["digest"])
        training.result()
    assert seen == [64] and first(notes, "vehicle repair") == "car"

    for settings in (sqlite_settings, on.model_copy(update={"encoder": "/no/such/folder"})):
        with open_client(settings) as client:
            for fold in (False, True):
                store(client, {"id": "new", "text": f"tide {fold} {settings.encoder}"})
                run_jobs(settings, fold=fold, skip=["digest"], check=False)
                assert first(client, "vehicle repair") is None
                assert first(client, "yeast").startswith("oven/")
                for path in ("/similar", "/suggest-links"):
                    assert ids(post(client, path, {"id": "oven/00"}))[0].startswith("oven/")
                    assert ids(post(client, path, {"text": "yeast"}))[0].startswith("oven/")


def test_damaged_vectors_are_made_again(notes, on):
    backend = notes.app.state.backend
    shutil.rmtree(
        backend.artefacts.fetch(read_collection(backend.database, "default").encodings_key)
    )
    store(notes, {"id": "new", "title": "Holidays"})
    settle(on)
    assert [first(notes, q) for q in ("vehicle repair", "vacation")] == ["car", "new"]


def test_no_read_waits_for_a_download(notes, on, monkeypatch):
    arrived = threading.Event()

    def slow_download(name, usage, *, download):
        if not download:
            raise EncoderError(name, "not in the cache")
        arrived.wait()
        return open_local(name, download=False)

    monkeypatch.setattr(drafts, "open_encoder", slow_download)
    with open_client(on) as client:
        assert (first(client, "puppy"), first(client, "vehicle repair")) == ("dog", None)
        arrived.set()
        wait_for(lambda: finds_paraphrases(client))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("no folder", "no such folder"),
        ("no network", "it needs tokenizer.json, and one of"),
        ("bad files", "cannot be used"),
        ("no extra", "pip install 'linkwise[encoder]'"),
    ],
)
def test_an_encoder_that_cannot_load_fails_only_its_job(
    sqlite_settings, tmp_path, monkeypatch, fault, cause
):
    folder = tmp_path / "model"
    if fault != "no folder":
        folder.mkdir()
        (folder / "tokenizer.json").write_text("{}")
    if fault == "bad files":
        (folder / "model.onnx").write_text("not a network")
    if fault == "no extra":
        monkeypatch.setitem(sys.modules, "onnxruntime", None)
    settings = sqlite_settings.model_copy(update={"encoder": str(folder)})
    with open_client(settings) as client:
        store(client, *NOTES)
        settle(settings, check=False)
        jobs = {job["kind"]: job for job in get(client, "/jobs", kind="all")["results"]}
        assert (jobs["fold"]["state"], jobs["encode"]["state"]) == ("succeeded", "failed")
        assert cause in jobs["encode"]["error"] and str(folder) in jobs["encode"]["error"]
        assert first(client, "puppy") == "dog"


def test_without_the_setting_its_libraries_stay_unloaded():
    imports = "import sys, linkwise.api.app, linkwise_worker.jobs.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", imports], text=True).split()
    assert "linkwise.models.encoder.onnx" in loaded
    assert not {"onnxruntime", "tokenizers", "huggingface_hub"} & set(loaded)
