from contextlib import closing
from types import SimpleNamespace

import pytest

from linkwise.index.base import empty_base
from linkwise.store.changes import prune_deletions
from linkwise.store.collections import read_collection
from linkwise.store.database import Database
from linkwise.text.analyser import Analyser
from linkwise_worker.jobs import snapshot
from tests.support.api import open_client, store

ANALYSER = Analyser.for_language("english")


def pages(first, count=200, text="page"):
    return [{"id": f"p{n}", "text": f"{text} {n}"} for n in range(first, first + count)]


def taken(database, patience):
    id = read_collection(database, "default").id
    corpus, revision = snapshot.take_snapshot(
        database, id, ANALYSER, empty_base(ANALYSER), patience
    )
    forms = list(corpus.lexicon.forms.frozen)
    return revision, corpus.records, forms, corpus.texts.forms.values.tolist()


@pytest.mark.parametrize("prunes", [False, True])
def test_following_a_load_gives_what_one_reading_at_its_end_does(
    sqlite_settings, monkeypatch, prunes
):
    with open_client(sqlite_settings) as api, closing(Database(sqlite_settings)) as database:

        def load():
            store(
                api,
                *pages(150, 250, text="rewritten"),
                {"id": "p1", "text": "page 1", "links": ["x"]},
            )
            api.post("/delete-documents", json={"ids": ["p0", "p2", "p300"]}).raise_for_status()
            if prunes:
                collection = read_collection(database, "default")
                with database.writing() as connection:
                    prune_deletions(connection, collection.id, collection.revision)

        # Each pause between rounds lets one in. The second is too small to be a load.
        writes = [load, lambda: store(api, *pages(2, 1)), lambda: store(api, *pages(900))]
        ticks = [0.0]

        def sleep(_):
            writes.pop(0)()
            ticks.append(ticks[-1] + (0.01 if len(writes) > 1 else 500))

        clock = SimpleNamespace(monotonic=lambda: ticks[-1], sleep=sleep)
        monkeypatch.setattr(snapshot, "time", clock)
        store(api, *pages(0))
        assert len(taken(database, patience=0)[1]) == 200
        followed = taken(database, patience=1000)
        assert len(writes) == 1
        assert len(followed[1]) == 398
        assert followed == taken(database, patience=0)


def test_a_reader_that_lags_behind_a_load_makes_one_corpus(sqlite_settings, monkeypatch):
    with open_client(sqlite_settings) as api, closing(Database(sqlite_settings)) as database:
        ticks, later, made = [0.0], [pages(400), pages(200)], []
        joined, compacted = snapshot.Texts.joined, snapshot.Corpus.compacted

        def slowly(shards):
            texts = joined(shards)
            ticks.append(ticks[-1] + 100)
            if later:
                store(api, *later.pop())
            return texts

        store(api, *pages(0))
        clock = SimpleNamespace(monotonic=lambda: ticks[-1], sleep=lambda _: None)
        monkeypatch.setattr(snapshot, "time", clock)
        monkeypatch.setattr(snapshot.Texts, "joined", slowly)
        monkeypatch.setattr(
            snapshot.Corpus, "compacted", lambda *parts: made.append(1) or compacted(*parts)
        )
        assert (len(taken(database, patience=1000)[1]), len(made)) == (600, 1)


@pytest.mark.parametrize(("reading", "seconds"), [(0, 3), (1, 12)])
def test_an_endless_load_is_followed_longer_if_it_is_heavy_but_never_for_ever(
    sqlite_settings, monkeypatch, reading, seconds
):
    with open_client(sqlite_settings) as api, closing(Database(sqlite_settings)) as database:
        ticks, joined = [0], snapshot.Texts.joined

        def slowly(shards):
            texts = joined(shards)
            ticks.append(ticks[-1] + reading)
            store(api, *pages(200 * len(ticks)))
            return texts

        def sleep(_):
            ticks.append(ticks[-1] + 1 - reading)

        store(api, *pages(0))
        clock = SimpleNamespace(monotonic=lambda: ticks[-1], sleep=sleep)
        monkeypatch.setattr(snapshot, "time", clock)
        monkeypatch.setattr(snapshot.Texts, "joined", slowly)
        assert len(taken(database, patience=3)[1]) == 200 * (seconds + 1)


def test_a_load_that_only_stalled_is_followed_further(sqlite_settings, monkeypatch):
    with open_client(sqlite_settings) as api, closing(Database(sqlite_settings)) as database:
        compacted, later = snapshot.Corpus.compacted, [pages(200)]

        def write_meanwhile(*arguments):
            while later:
                store(api, *later.pop())
            return compacted(*arguments)

        store(api, *pages(0))
        monkeypatch.setattr(snapshot, "Corpus", SimpleNamespace(compacted=write_meanwhile))
        assert len(taken(database, patience=1000)[1]) == 400
