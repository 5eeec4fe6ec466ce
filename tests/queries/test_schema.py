"""Generated requests, sound and unsound, get no 5xx and no reply that is off the schema."""

import os
from functools import cache

import hypothesis
import pytest
import requests
import schemathesis
from hypothesis import strategies as st
from schemathesis import checks

from linkwise.api.app import create_app
from linkwise.settings import Settings

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", "12"))
PAIR = {"source": "sea/01", "target": "sky/02"}
# Wholly random requests stop at the first 404 or 422, so most are grafted onto one of these.
SOUND_PATHS = {"id": "sea/01", "version": 1, "n": 0, "name": "default"}
SOUND_QUERIES = {
    "DELETE /links": PAIR,
    "GET /search": {"q": "comet"},
    "GET /words": {"word": "comet"},
}
SOUND_BODIES = {
    "POST /documents": {"id": "sea/01", "title": "Tide"},
    "POST /delete-documents": {"ids": ["sea/01"]},
    "POST /links": PAIR,
    "POST /lookup": {"ids": ["sea/01", "gone"], "include": "graph", "vectors": "auto"},
    "POST /feedback": PAIR | {"verdict": "accept"},
    "POST /search": {"q": "comet"},
    "POST /similar": {"text": "comet"},
    "POST /suggest-links": {"text": "comet"},
    "POST /embed": {"text": "comet"},
    "POST /v1/embeddings": {"model": "geld@1", "input": "comet"},
}

DOCUMENT = create_app(Settings()).openapi()
OPERATIONS = [(method, path) for path, methods in DOCUMENT["paths"].items() for method in methods]


@cache
def schema():
    checks.load_all_checks()
    schemathesis.serializer.alias(["text/csv", "application/x-ndjson"], "text/plain")
    return schemathesis.openapi.from_dict(DOCUMENT)


@st.composite
def cases(draw, operation):
    case = draw(st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]))
    if draw(st.integers(0, 3)) == 3:
        return case

    def graft(sound, generated):
        kept = draw(st.sets(st.sampled_from(sorted(generated)), max_size=2)) if generated else ()
        return sound | {name: generated[name] for name in sorted(kept) if name != "collection"}

    case.query = graft(SOUND_QUERIES.get(operation.label, {}), case.query)
    sound = SOUND_PATHS | ({"id": 1} if operation.path.startswith("/jobs/") else {})
    case.path_parameters = {name: sound[name] for name in case.path_parameters}
    if isinstance(case.body, dict):
        case.body = graft(SOUND_BODIES.get(operation.label, {}), case.body)
    return case


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_replies_keep_to_the_schema(wiki, method, path):
    @hypothesis.settings(max_examples=EXAMPLES, suppress_health_check=list(hypothesis.HealthCheck))
    @hypothesis.given(case=cases(schema()[path][method]))
    def run(case):
        request = requests.Request(**case.as_transport_kwargs("http://localhost")).prepare()
        response = wiki.request(
            request.method, request.url, content=request.body, headers=dict(request.headers)
        )
        case.validate_response(
            response,
            checks=[
                checks.not_a_server_error,
                checks.status_code_conformance,
                checks.content_type_conformance,
                checks.response_schema_conformance,
            ],
        )

    run()
