"""Store a data folder in today's format, for every later release to open.

Run `python -m tests.compatibility.make_fixture NAME` when a release changes the schema or the
format of versions. Never remake or edit a fixture that has been released.
"""

import gzip
import json
import random
import sys
import tarfile
import tempfile
from contextlib import closing
from itertools import product
from pathlib import Path

from linkwise.settings import Settings
from linkwise.store.database import Database
from tests.support.api import open_client
from tests.support.jobs import train
from tests.support.wiki import SUBJECTS, ok, post

FIXTURES = Path(__file__).parent / "fixtures"
DRAFT = {"title": "Notes", "text": "The harbour tide, and a comet.", "links": ["sea/mast-sail"]}
# What must come back, whatever has changed in between.
QUESTIONS = [
    ("GET", "/export"),
    ("GET", "/export?collection=notes"),
    ("GET", "/export?vectors=geld@1"),
    ("GET", "/export?vectors=adjenc@1"),
    ("GET", "/export?vectors=geld"),
    ("GET", "/export?vectors=adjenc-x"),
    ("GET", "/models"),
    ("GET", "/topics"),
    ("GET", "/variance/sea/mast-sail"),
    ("POST", "/embed?model=geld@1"),
    ("POST", "/embed?model=adjenc-x@2"),
]


def ask(client, method, path):
    reply = client.request(method, path, json=DRAFT if method == "POST" else None)
    assert reply.is_success, reply.text
    return [json.loads(line) for line in reply.text.splitlines()]


def pages():
    draw = random.Random(0)
    for subject, words in SUBJECTS.items():
        titles = {f"{subject}/{a}-{b}": f"{a} {b}" for a, b in product(words.split(), repeat=2)}
        for id, title in titles.items():
            anchors = {target: titles[target] for target in draw.sample(sorted(titles), 6)}
            yield {
                "id": id,
                "title": title,
                "text": " ".join(f"See the {anchor}." for anchor in anchors.values()),
                "links": list(anchors),
                "anchors": anchors,
                "metadata": {"subject": subject, "tags": title.split()},
            }


def fill(client, settings):
    post(client, "/documents", list(pages()))
    small = {"geld": {"dimensions": 4}, "adjenc": {"topics": 4}}
    train(client, settings, {"models": small, "language": "none", "seed": 7})
    ok(client.patch("/models/1", json={"pinned": True}))
    for target, verdict in (("sky/comet-orbit", "accept"), ("oven/loaf-crust", "reject")):
        post(client, "/feedback", {"source": "sea/mast-sail", "target": target, "verdict": verdict})
    train(
        client,
        settings,
        {"models": {"geld": {"dimensions": 6}, "adjenc-x": {"topics": 4}}},
        skip=(),
    )
    late = {
        "id": "海/Ünïcode",
        "text": "tide ferry",
        "aliases": ["sea/tide-tide"],
        "links": ["absent"],
    }
    post(client, "/documents", late)
    ok(client.delete("/documents/sea/tide-tide"))
    post(client, "/documents", {"id": "007", "title": "Never trained"}, collection="notes")


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    folder = FIXTURES / sys.argv[1]
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as data:
        settings = Settings(data_dir=data, auto_train=False)
        with closing(Database(settings)) as database:
            database.migrate()
        with open_client(settings) as client:
            fill(client, settings)
            answers = [[*question, ask(client, *question)] for question in QUESTIONS]
        (folder / "answers.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode()))
        with tarfile.open(folder / "data.tar.xz", "w:xz") as archive:
            archive.add(data, "data", filter=anonymous)
