"""A training keeps the automatic choices of the last, while they still fit the collection."""

import pytest

from tests.support.jobs import train
from tests.support.wiki import get, pages, post

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)

BODY = {"models": {"geld": {"dimensions": 16}}}
PAGES = pages(40)


def eta(client, settings, **changes):
    train(client, settings, BODY | changes)
    return get(client, "/models")["results"][0]["models"]["geld"]["settings"]["eta"]


@pytest.fixture
def first(client, settings):
    """The first `eta`. Every text then grows, which calls for another."""
    post(client, "/documents", PAGES)
    chosen = eta(client, settings)
    post(client, "/documents", [page | {"text": f"{page['text']} " * 9} for page in PAGES])
    return chosen


def test_they_are_kept_until_the_growth_adds_up(client, settings, first):
    kept = []
    for round in range(2):
        added = range(len(PAGES) // 6)
        post(client, "/documents", [{"id": f"{round}/{n}", "text": "tide reef"} for n in added])
        kept.append(eta(client, settings) == first)
    assert kept == [True, False]


@pytest.mark.parametrize("body", [{"warm_start": False}, {"seed": 1}, "links"], ids=str)
def test_they_are_made_anew_when_asked_or_when_more_has_changed(client, settings, first, body):
    if body == "links":
        body, links = {}, [page["id"] for page in PAGES]
        post(client, "/documents", [{"id": id, "title": "Hub", "links": links} for id in "abc"])
    assert eta(client, settings, **body) != first
