"""However a stage is cut into shards, and wherever its arrays are kept, the result is the same."""

import operator
import os
import threading
from functools import partial
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from linkwise.arrays import spool
from linkwise.arrays.bundle import read_bundle
from linkwise.arrays.shards import over_shards
from linkwise.index.base import empty_base, save_base, searchable_base
from linkwise.text.analyser import Analyser
from linkwise_worker.jobs.snapshot import take_snapshot
from tests.support.wiki import pages, post


def test_results_come_in_order_though_a_later_shard_ends_first(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    second_is_done = threading.Event()

    def work(shard):
        assert shard or second_is_done.wait(60)
        second_is_done.set()
        return shard

    assert list(over_shards("test", work, range(5))) == [0, 1, 2, 3, 4]


def test_a_long_stage_goes_on_in_other_processes(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr("linkwise.arrays.shards._SECONDS_BEFORE_PROCESSES", 0)
    shards = [os.getpid, os.getpid, partial(abs, -7)]
    *ids, last = over_shards("test", operator.call, shards, "processes")
    assert os.getpid() not in ids and last == 7


def test_only_a_few_shards_are_made_ahead():
    shards = count()
    assert list(islice(over_shards("test", abs, shards), 3)) == [0, 1, 2]
    assert next(shards) < 10


@given(st.lists(st.integers(0, 9), min_size=1, max_size=6), st.integers(0, 200))
def test_a_spooled_array_is_its_blocks_end_to_end(tmp_path, monkeypatch, lengths, most_bytes):
    monkeypatch.setattr(spool, "_MOST_IN_MEMORY", most_bytes)
    monkeypatch.setattr(spool, "_SMALL_JOB", 0)
    random = np.random.default_rng(0)
    blocks = [random.random((3, length), np.float32).T for length in lengths]
    expected = np.concatenate(blocks) + 1
    with spool.spooling_to(tmp_path):
        array = spool.spooled(blocks)
        array += 1
        spool.release_pages()
    assert_array_equal(array, expected, strict=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_many_small_shards_give_the_same_base_as_one(client, database, tmp_path, monkeypatch):
    footer = "\n\nWritten by the harbour office, and checked each spring by the night watch."
    documents = [page | {"text": page["text"] + footer} for page in pages()]
    post(client, "/documents", [*documents, {"id": "no words", "text": "..."}])

    def built(name):
        analyser = Analyser.for_language("english")
        corpus, revision = take_snapshot(database, 1, analyser, empty_base(analyser))
        save_base(searchable_base(corpus), revision, tmp_path / name)
        return read_bundle(tmp_path / name).arrays

    whole = built("whole")
    for size in (
        "linkwise_worker.jobs.snapshot._SHARD_CHARACTERS",
        "linkwise.index.words.index._BLOCK_TOKENS",
        "linkwise.index.words.segment._SHARD_TOKENS",
        "linkwise.index.words.segment._SHARD_POSTINGS",
        "linkwise.arrays.spool._MOST_IN_MEMORY",
        "linkwise.arrays.spool._SMALL_JOB",
    ):
        monkeypatch.setattr(size, 200)
    monkeypatch.setattr("linkwise.index.names.index._BLOCK_RECORDS", 7)
    with spool.spooling_to(tmp_path):
        sharded = built("sharded")

    assert len(whole["words.segment.boilerplate.values"]) and sharded.keys() == whole.keys()
    for name in whole.keys() - {
        name for name in whole if name.startswith("words.segment.posting_")
    }:
        assert_array_equal(sharded[name], whole[name], strict=True, err_msg=name)
    assert postings(sharded) == postings(whole)


def postings(arrays):
    """Without their order, in which equal weights may swap places."""
    terms = arrays["words.segment.posted_terms"].repeat(
        np.diff(arrays["words.segment.posting_offsets"])
    )
    parts = ("numbers", "frequencies")
    return sorted(
        zip(terms, *(arrays[f"words.segment.posting_{part}"] for part in parts), strict=True)
    )
