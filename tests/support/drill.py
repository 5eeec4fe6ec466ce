"""A small collection of three linked subjects, and the checks that fault tests share."""

import random

from tests.support.jobs import run_jobs

CHEAP = {"models": {"geld": {"dimensions": 8, "epochs": 3, "eta": 0.5, "word_vectors": "lsa"}}}
SUBJECTS = {
    "sea": "harbour tide anchor sail reef lighthouse keel",
    "bread": "flour yeast oven dough crust loaf rye",
    "sky": "comet orbit nebula telescope eclipse planet meteor",
}


def pages(each=8):
    rng = random.Random(0)
    return [
        {
            "id": f"{subject}-{number}",
            "title": f"{subject} {number}",
            "text": " ".join(rng.choices(words.split(), k=12)),
            "links": [f"{subject}-{(number + 1) % each}"],
        }
        for subject, words in SUBJECTS.items()
        for number in range(each)
    ]


def write(client, documents, collection="default"):
    reply = client.post("/documents", params={"collection": collection}, json=documents)
    assert reply.status_code == 200, reply.text


def ask_training(client, collection="default"):
    reply = client.post("/train", params={"collection": collection}, json=CHEAP)
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def train_here(client, settings):
    ask_training(client)
    run_jobs(settings, skip=["digest"])


def search(client, word, collection="default"):
    """The ids of the documents that hold a word."""
    options = {"q": word, "alpha": 0, "limit": 1000, "collection": collection}
    reply = client.get("/search", params=options)
    assert reply.status_code == 200, reply.text
    return {result["id"] for result in reply.json()["results"]}


def served_version(client):
    """The version that answers, after checking that its answer makes sense."""
    reply = client.get("/similar/sea-0", params={"model": "geld", "limit": 3})
    assert reply.status_code == 200, reply.text
    assert [result["id"][:3] for result in reply.json()["results"]] == ["sea"] * 3
    return reply.json()["version"]


def assert_unavailable(reply, *mentions):
    assert (reply.status_code, "retry-after" in reply.headers) == (503, True), reply.text
    for mention in mentions:
        assert mention in reply.json()["detail"]
