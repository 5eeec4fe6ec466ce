"""Finding names in a text, against trying every phrase."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from linkwise.index.names.stream import LONGEST, Stream, sieve_of


@given(st.lists(st.integers(0, 3), max_size=60), st.data())
def test_each_phrase_that_is_a_name_is_found(words, data):
    terms, size = np.array(words, np.int32), len(words)
    cut = data.draw(st.integers(0, size))
    stream = Stream(terms, terms, np.array([0, cut, size]), np.zeros(1, np.int8))
    phrases = [
        (start, end)
        for start in range(size)
        for end in range(start + 1, min(start + LONGEST, cut if start < cut else size) + 1)
    ]
    names = data.draw(st.lists(st.sampled_from(phrases), max_size=8)) if phrases else []
    starts, ends = np.array(names, np.int64).reshape(-1, 2).T.copy()
    keys = np.sort(stream.keys(starts, ends))

    firsts, lasts, places = stream.find(keys, sieve_of(keys, stream.heads(starts, ends)))
    wanted = [words[start:end] for start, end in names]
    assert [*zip(firsts, lasts, strict=True)] == [p for p in phrases if words[slice(*p)] in wanted]
    assert places.tolist() == keys.searchsorted(stream.keys(firsts, lasts)).tolist()
