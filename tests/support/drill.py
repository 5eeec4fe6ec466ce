"""A small collection of three linked subjects, and the checks that fault tests share."""

import random
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from linkwise_worker.jobs.registry import TASKS
from tests.support.jobs import run_jobs

CHEAP = {"models": {"geld": {"dimensions": 8, "epochs": 3, "eta": 0.5, "word_vectors": "lsa"}}}
SUBJECTS = {
    "sea": "harbour tide anchor sail reef lighthouse keel",
    "bread": "flour yeast oven dough crust loaf rye",
    "sky": "comet orbit nebula telescope eclipse planet meteor",
}

_first = []
_folder = tempfile.TemporaryDirectory(prefix="linkwise-drill-")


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
    """Publish a version of `pages()`, without a worker."""
    ask_training(client)
    run_jobs(settings, tasks={**TASKS, "train": _train_once}, skip=["digest"])


def _train_once(task):
    """Fitting takes a process of its own, so later versions are the first one, newly indexed."""
    if not _first:
        products = TASKS["train"](task)
        kept = Path(shutil.copytree(products.version.folder, Path(_folder.name, "version")))
        _first.append(replace(products.version, folder=kept))
        return products
    folder = shutil.copytree(_first[0].folder, task.scratch / "copy")
    key = "copy"
    reading_the_copy = SimpleNamespace(
        fetch=lambda k: folder if k == key else task.artefacts.fetch(k)
    )
    indexed = TASKS["activate"](replace(task, version_key=key, artefacts=reading_the_copy))
    return replace(indexed, version=replace(_first[0], folder=folder))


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
