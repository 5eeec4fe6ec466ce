import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwise.errors import InvalidInputError
from linkwise.index.filters import parse_filter, select
from tests.support.filters import filters, matches, metadatas


def selected(condition, documents):
    return select(parse_filter(condition, 16), documents).tolist()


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
