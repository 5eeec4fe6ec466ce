import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from linkwise.index.selection import Selection


@given(st.lists(st.booleans(), min_size=1, max_size=70), st.data())
def test_a_narrowed_selection_agrees_with_sets(flags, data):
    some = st.lists(st.integers(0, len(flags) - 1))
    first, second, asked = (np.array(data.draw(some), np.int64) for _ in range(3))
    scope = Selection(np.array(flags), is_filtered=True)
    narrowed = scope.without(first).without(second, first)
    expected = sorted({*np.flatnonzero(flags)} - {*first, *second})
    for selection in (narrowed, pickle.loads(pickle.dumps(narrowed))):
        assert selection.rows.tolist() == np.flatnonzero(selection.mask).tolist() == expected
        assert selection.keep(asked).tolist() == [row for row in asked if row in expected]
        assert selection.count == len(expected) and selection.is_filtered
        assert selection.scope.rows.tolist() == np.flatnonzero(flags).tolist()
    assert scope.keep(first).tolist() == [row for row in first if flags[row]]
