"""Teams use filters as access rules, so a filtered reply may name no document outside it."""

import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.wiki import SUBJECTS, ok, pages, post

PAGES = pages()
ROUTES = [
    "/similar/{id}?limit=100",
    "/similar/{id}?limit=100&model=geld",
    "/suggest-links?id={id}&limit=100&explain=true&include_linked=true",
    "/suggest-links?id={id}&limit=100&explain=true&direction=in",
    "/suggest-links?limit=1000",
    "/search?q=tide+yeast+comet&limit=100",
    "/variance?limit=100",
    "/topics/0?limit=100",
    "/map?include=metadata",
    "/audit?kind=orphans&limit=100",
    "/audit?kind=duplicates&limit=100",
    "/audit?kind=dangling&limit=100",
    "/audit?kind=unfocused&limit=100&min_score=0",
    "/audit?kind=odd-links&limit=100&min_score=0",
]
# An id, or a title, which differs from it by one character.
NAMED = re.compile(rf"({'|'.join(SUBJECTS)})[/ ](\d\d)")


@settings(max_examples=15)
@given(readable=st.lists(st.booleans(), min_size=60, max_size=60), asked=st.sampled_from(PAGES))
def test_no_filtered_reply_names_a_hidden_document(wiki, readable, asked):
    visible = {page["id"] for page, shown in zip(PAGES, readable, strict=True) if shown} | {
        asked["id"]
    }
    documents = [{**page, "metadata": {"open": page["id"] in visible}} for page in PAGES]
    for document in documents[:6]:  # duplicates, with dangling links
        document.update(text=" ".join(SUBJECTS.values()), links=[*document["links"], "nowhere"])
    post(wiki, "/documents", documents)
    rule = {"open": True}
    replies = [
        ok(wiki.get(f"{route.format(id=asked['id'])}&filter={json.dumps(rule)}"))
        for route in ROUTES
    ]
    draft = {"text": asked["text"], "links": asked["links"], "filter": rule, "limit": 100}
    replies += [
        post(wiki, "/similar", draft),
        post(wiki, "/suggest-links", {**draft, "explain": True}),
    ]
    named = {"/".join(parts) for parts in NAMED.findall(json.dumps(replies))}
    assert named == visible
