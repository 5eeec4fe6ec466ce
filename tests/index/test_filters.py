import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwise.caches import SizedCache
from linkwise.errors import InvalidInputError
from linkwise.index.filters import parse_filter, select
from tests.support.filters import filters, matches, metadatas
from tests.support.views import base_of

IDS = sorted(["1", "x", "x/a", "xy", "x\U0010ffff!", "y", "é", "😀", "A", "a", "b", "c"])


def selected(condition, documents):
    return select(parse_filter(condition, 16), IDS[: len(documents)], documents).tolist()


@settings(max_examples=400)
@given(filters, st.lists(metadatas, max_size=12))
def test_the_index_agrees_with_a_literal_reading(condition, documents):
    assert selected(condition, documents) == [matches(condition, each) for each in documents]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ({}, [True, True, True]),
        ({"day": {"$gte": "2025-03-01", "$lt": "2025-04-01"}}, [True, False, False]),
        ({"owner.team": "infra"}, [True, True, False]),
        ({"owner.team": {"$not": {"$in": ["data"]}}}, [True, False, True]),
        ({"owner": {"$exists": False}}, [False, False, True]),
        ({"group": 2**63 - 1}, [True, False, False]),
    ],
)
def test_dates_nested_fields_and_long_integers(condition, expected):
    documents = [
        {"day": "2025-03-09", "owner": {"team": "infra"}, "group": 2**63 - 1},
        {"day": "2025-04-01", "owner": [{"team": "data"}, {"team": "infra"}], "group": 2**63 - 2},
        {},
    ]
    assert selected(condition, documents) == expected


@pytest.mark.parametrize("field", ["$id", "name"])
@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ({"$prefix": "x"}, ["x", "x/a", "xy", "x\U0010ffff!"]),
        ({"$prefix": "x\U0010ffff"}, ["x\U0010ffff!"]),
        ({"$prefix": ""}, IDS),
        ({"$not": {"$prefix": "x"}, "$gt": "b", "$lte": "é"}, ["c", "y", "é"]),
        ({"$in": ["x", "absent", "A"]}, ["A", "x"]),
        ({"$nin": IDS[1:]}, ["1"]),
        ("a", ["a"]),
        ({"$exists": True}, IDS),
    ],
)
def test_ids_are_compared_as_a_field_of_strings_is(field, test, expected):
    mask = selected({field: test}, [{"name": id, "$id": "x"} for id in IDS])
    assert [id for id, kept in zip(IDS, mask, strict=True) if kept] == expected


def test_an_integer_stands_for_an_id_but_has_no_prefix():
    assert selected({"$id": 1}, [{}, {}]) == [True, False]
    assert selected({"a": {"$prefix": "1"}}, [{"a": 12}, {"a": ["0", "12"]}]) == [False, True]


def nested(depth):
    return {"a": 1} if depth == 1 else {"$not": nested(depth - 1)}


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ([], "expected an object"),
        ({"a": {"$like": "x"}}, "$like"),
        ({"a": {"b": 1}}, "outer.inner"),
        ({"a": [1, 2]}, "Use $in"),
        ({"a": {}}, "no operator"),
        ({"a": {"$in": 1}}, "takes a list"),
        ({"a": {"$gt": None}}, "a number or a string"),
        ({"a": {"$exists": 1}}, "true or false"),
        ({"a": 10**400}, "out of range"),
        ({"a": {"$prefix": 1}}, "takes a string"),
        ({"$id": None}, "a string or an integer"),
        ({"$or": []}, "one or more"),
        ({"$eq": 1}, "expected a field"),
        (nested(17), "16 levels"),
        ({"$or": [{"a": n} for n in range(600)]}, "1000 conditions"),
    ],
)
def test_a_bad_filter_names_its_fault(condition, cause):
    with pytest.raises(InvalidInputError) as refusal:
        parse_filter(condition, 16)
    assert cause in refusal.value.detail


def test_the_deepest_filter_allowed_works():
    assert selected(nested(16), [{"a": 1}, {}]) == [False, True]


def test_a_cache_drops_what_was_used_longest_ago_to_stay_within_its_bytes():
    cache = SizedCache(100)
    for key in "abc":
        cache.put(key, key.upper(), 30)
    assert cache.get("a") == "A"
    cache.put("d", "D", 30)
    assert ([*map(cache.get, "abcd")], cache.size) == (["A", None, "C", "D"], 90)
    cache.put("huge", "H", 101)
    assert cache.get("huge") is None and cache.size <= 100


def test_large_filters_do_not_stay_in_memory():
    view, kept = base_of([{"id": "a", "text": "tide", "metadata": {"reader": "7"}}]), []
    for number in range(64):
        condition = parse_filter({"reader": {"$in": ["7", f"{number}" + "x" * 2**20]}}, 16)
        selection = view.select(condition)
        assert selection.count == 1 and view.select(condition) is selection
        kept.append(weakref.ref(selection.mask))
    assert 0 < sum(reference() is not None for reference in kept) <= 16
