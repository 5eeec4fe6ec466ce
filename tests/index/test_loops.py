"""The compiled loops over arrays and text, each against a plain reading."""

from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwise.arrays import loops
from linkwise.arrays.ragged import Ragged
from linkwise.arrays.top import first_by_score
from linkwise.index.segments import SegmentMap
from linkwise.text.tokens import Scanner, split_chunk

small = st.integers(0, 9)


def ints(values, dtype=np.int64):
    return np.array(values, dtype)


@given(st.lists(st.tuples(st.sampled_from([-1.5, 0, 0.25, 3]), small), max_size=40), small)
def test_the_first_by_score_are_those_of_a_full_sort(entries, count):
    scores = ints([score for score, _ in entries], np.float32)
    draw = np.random.default_rng(sum(seed for _, seed in entries))
    rows, ranks = draw.permutation(len(entries)), draw.permutation(len(entries)).astype(np.int32)
    expected = sorted(range(len(rows)), key=lambda at: (-scores[at], ranks[rows[at]]))[:count]
    assert first_by_score(rows, scores, ranks, count).tolist() == expected


@given(st.lists(st.lists(small, max_size=4), max_size=6), st.lists(st.integers(-2, 8)), small)
def test_lists_are_measured_and_gathered(lists, wanted, cap):
    offsets = np.cumsum([0, *map(len, lists)])
    values = ints([value for each in lists for value in each], np.int32)
    chosen = [lists[row] if 0 <= row < len(lists) else [] for row in wanted]
    assert loops.list_lengths(offsets, ints(wanted)).tolist() == [*map(len, chosen)]
    owners, found = loops.gather_lists(offsets, values, ints(wanted), cap)
    expected = [(at, value) for at, each in enumerate(chosen) for value in each[:cap]]
    assert [*zip(owners.tolist(), found.tolist(), strict=True)] == expected


@given(st.lists(st.tuples(small, small)))
def test_spans_are_listed_and_runs_are_found(spans):
    starts, lengths = ints(spans).reshape(-1, 2).T
    expected = [at for start, length in spans for at in range(start, start + length)]
    assert loops.span_positions(starts, lengths).tolist() == expected
    runs = groupby(range(len(spans)), key=lambda at: spans[at][0])
    assert loops.run_starts(starts).tolist() == [next(run) for _, run in runs]


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | small), st.sampled_from([0, 3000]))
def test_keys_are_numbered_as_numpy_does(some, more):
    keys = np.array([*some, *range(more), *some, *range(0, more, 7)], np.int64)
    for own in (keys, keys.view(np.uint64)):
        expected = np.unique(own, return_inverse=True)
        assert all(map(np.array_equal, loops.numbered(own), expected))


@given(st.lists(st.lists(st.lists(small)), min_size=1), st.data())
def test_lists_are_gathered_from_several_pieces(pieces, data):
    every = [values for piece in pieces for values in piece]
    rows = data.draw(st.lists(st.sampled_from(range(len(every))))) if every else []
    found = Ragged.gathered([Ragged.of([*map(ints, piece)]) for piece in pieces], ints(rows))
    assert [found[at].tolist() for at in range(len(rows))] == [every[row] for row in rows]


def scanner(capacity):
    numbers = {}
    return numbers, Scanner(lambda t: (numbers.setdefault(t, len(numbers)), len(t)), capacity, True)


def tokens_of(text):
    return [token for chunk in text.split() for token in split_chunk(chunk)]


written = st.lists(
    st.sampled_from(["a", "b-c", "3.14", "語", " ", "\n", "\r\n", "\u2028", "\xa0", "." * 47])
    | st.text(max_size=3)
).map("".join)


@given(written, written)
def test_the_scanner_reads_what_splitting_each_chunk_gives(title, text):
    numbers, reader = scanner(100)
    expected, lines, offset = tokens_of(title), [], 0
    for line in text.splitlines(keepends=True):
        lines += [len(expected), offset] * bool(line.strip())
        expected += tokens_of(line)
        offset += len(line)
    for _ in ("split", "recalled"):
        forms, terms, title_length, found = reader.read(title, text)
        assert forms.tolist() == [numbers[token] for token in expected]
        assert terms.tolist() == [*map(len, expected)]
        assert title_length == len(tokens_of(title))
        assert found.tolist() == [*lines, len(expected), len(text)]
    all_forms, title_lengths, all_lines = reader.read_forms([("a b", "c\nd"), (title, text)])
    assert (all_forms[1].tolist(), title_lengths[1]) == (forms.tolist(), title_length)
    assert all_lines[1].tolist() == found.tolist()


@pytest.mark.parametrize("capacity", [1, 100_000])
def test_the_scanner_is_right_while_its_table_grows_or_is_emptied(capacity):
    numbers, reader = scanner(capacity)
    texts = [f"w{n % 5000}é/{'-' * (n % 5000 % 30)} again" for n in range(12_000)]
    forms, _, offsets = reader.read_many(texts)
    assert forms.tolist() == [numbers[token] for text in texts for token in tokens_of(text)]
    assert np.diff(offsets).tolist() == [len(tokens_of(text)) for text in texts]


@given(st.lists(st.tuples(st.sets(small), st.sets(small), st.sampled_from([1, 20, 5000]))))
def test_the_segment_map_leads_to_each_documents_last_revision(writes):
    segments, latest = SegmentMap.of_base(4, 5), dict.fromkeys(range(4), 0)
    pieces = ([0] * 4,)
    for revision, (rows, removed, weight) in enumerate(writes, 1):
        before, held_before = segments, segments.segment_of.copy()
        removed -= rows
        latest = {row: held for row, held in latest.items() if row not in removed}
        latest |= dict.fromkeys(rows, revision)
        segments = segments.updated(rows, removed, 10, weight)
        pieces = segments.pieces(pieces, lambda new, latest=latest: [latest[r] for r in new])
        live = (segments.segment_of >= 0).nonzero()[0]
        found = {
            live[at]: pieces[segment][number]
            for segment, places, numbers in segments.by_segment(live)
            for at, number in zip(places, numbers, strict=True)
        }
        assert (found, segments.count) == (latest, len(latest))
        held = [own[segments.live(segment)] for segment, own in enumerate(segments.rows)]
        assert sorted(np.concatenate(held)) == sorted(latest)
        assert (before.segment_of == held_before).all()


def test_many_small_writes_leave_few_segments():
    segments = SegmentMap.of_base(0, 0)
    for row in range(2000):
        segments = segments.updated([row], [], row + 1, 100)
        assert len(segments.rows) <= 6
