import random
from collections import Counter

import pytest

from tests.support.jobs import train
from tests.support.wiki import get, ids, post


def site(count=80, **of_hub):
    """Pairs of pages with words of their own, and one page that has some words of each."""
    draw = random.Random(0)
    written = [
        {"id": f"p{n:02}", "text": f"own{n} pair{n // 2} twin{n // 2} w{draw.randrange(9)}"}
        for n in range(count)
    ]
    text = " ".join(f"own{n} pair{n // 2} twin{n // 2} w{n % 9}" for n in range(count))
    return [*written, {"id": "hub", "text": text, **of_hub}]


def lists(client, count=80):
    return {f"p{n:02}": ids(get(client, f"/similar/p{n:02}", limit=5)) for n in range(count)}


def test_a_page_that_links_to_everything_is_like_nothing(untrained):
    post(untrained, "/documents", site())
    assert sum("hub" in found for found in lists(untrained).values()) > 40
    post(untrained, "/documents", site(links=[f"p{n:02}" for n in range(80)]))
    assert sum("hub" in found for found in lists(untrained).values()) <= 8


@pytest.mark.parametrize("count", [80, 56])
def test_after_training_no_page_is_in_too_many_lists(untrained, sqlite_settings, count):
    post(untrained, "/documents", site(count))
    train(untrained, sqlite_settings)
    found = lists(untrained, count)
    assert max(Counter(id for some in found.values() for id in some).values()) <= 8
    assert all(some[0] == f"p{int(id[1:]) ^ 1:02}" for id, some in found.items())
