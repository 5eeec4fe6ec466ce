import numpy as np
import pytest

from linkwise.arrays import unit_rows
from linkwise.index.selection import Selection
from linkwise.index.vectors.neighbours import CLUSTERED_FROM
from linkwise.index.vectors.space import Space

SIZE = CLUSTERED_FROM + 1000
TOPICS = np.arange(SIZE) % 40


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(40, 24))[TOPICS] + 0.8 * random.normal(size=(SIZE, 24))
    vectors[::100] = 0
    path = tmp_path_factory.mktemp("space") / "index.faiss"
    return Space.load(path, Space.build(vectors, SIZE).save(path), SIZE)


@pytest.mark.parametrize(
    "mask",
    [np.ones(SIZE, bool), np.arange(SIZE) % 7 == 0, TOPICS < 8, np.arange(SIZE) % 501 == 0],
    ids=["everything", "scattered", "following-the-topics", "few"],
)
def test_the_index_finds_the_true_neighbours_under_any_filter(space, mask):
    selection = Selection(mask, is_filtered=not mask.all())
    found = 0
    for query in space.base_vectors[1:100]:
        rows = space.nearest(query, selection, 20)
        assert mask[rows].all() and space.placed[rows].all()
        cosines = np.where(mask & space.placed, space.base_vectors @ query, -2)
        found += len(np.intersect1d(rows, np.argsort(-cosines)[:10]))
    assert found >= 0.95 * 990


def test_a_moved_row_is_found_at_its_new_place_and_can_move_back(space):
    everything = Selection(np.ones(SIZE, bool), is_filtered=False)
    old, new = space.base_vectors[1], unit_rows(-space.base_vectors[1])
    moved = space.updated(np.array([1]), new[None], SIZE)
    assert 1 in moved.nearest(new, everything, 5)
    assert moved.scores(old, np.array([1])) == pytest.approx([-1])
    assert np.count_nonzero(moved.nearest(old, everything, 5) == 1) <= 1
    assert 1 in space.nearest(old, everything, 5)
    restored = moved.updated(np.array([1]), old[None], SIZE)
    assert 1 in restored.nearest(old, everything, 5)
