"""A small wiki with three planted subjects, and short ways to ask about it."""

import json
import random

SUBJECTS = {
    "sea": "harbour anchor sail tide mast rudder lighthouse voyage ferry compass",
    "oven": "dough yeast flour crust butter pastry loaf knead sugar baker",
    "sky": "comet orbit telescope planet nebula eclipse galaxy meteor lunar stellar",
}
BOTH_MODELS = {"models": {"geld": {"dimensions": 8}, "adjenc-x": {"topics": 8}}}


def pages(per_subject=20, seed=0):
    draw = random.Random(seed)
    return [
        {
            "id": f"{subject}/{number:02}",
            "title": f"{subject} {number:02}",
            "text": " ".join(draw.choices(words.split(), k=12)),
            "links": [
                f"{subject}/{n:02}" for n in draw.sample(range(per_subject), 2) if n != number
            ],
            "metadata": {"subject": subject, "number": number},
        }
        for subject, words in SUBJECTS.items()
        for number in range(per_subject)
    ]


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def get(client, path, **params):
    if isinstance(params.get("filter"), dict):
        params["filter"] = json.dumps(params["filter"])
    return ok(client.get(path, params=params or None))


def post(client, path, body, **params):
    return ok(client.post(path, json=body, params=params))


def ids(reply):
    return [hit["id"] for hit in reply["results"]]


def subjects(reply):
    return {hit["metadata"]["subject"] for hit in reply["results"]}


def found(client, q, **options):
    return ids(get(client, "/search", q=q, **options))
