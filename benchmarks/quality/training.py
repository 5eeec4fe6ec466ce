"""How long a default training takes and what it finds, by turns with another checkout's."""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from benchmarks.corpora import read_corpus
from benchmarks.quality.exam import Exam, set_exam, shuffled_ids
from benchmarks.quality.served import recalls, route
from benchmarks.service import Service, serving
from benchmarks.tables import print_table

CORPORA = ("cora-2708", "foldoc", "dblp", "postgresql-doc")
_ROOTS = ("app", "workers", "migrations")
_ASKED = {"auto": "/suggest-links", "geld": "/similar", "adjenc-x": "/similar"}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.quality.training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--against", type=Path, help="a checkout, whose queue is not waited for")
    arguments = parser.parse_args()

    def rows() -> Iterator[list[str]]:
        for name in arguments.corpora:
            corpus = read_corpus(arguments.data, name)
            exam = set_exam(shuffled_ids(corpus) if name.startswith("cora") else corpus)
            if arguments.against:
                path = os.pathsep.join(str(arguments.against.absolute() / root) for root in _ROOTS)
                with mock.patch.dict(os.environ, PYTHONPATH=path):
                    yield [f"`{name}`", arguments.against.name, *_run(exam, is_ours=False)]
            yield [f"`{name}`", "This one", *_run(exam, is_ours=True)]

    seconds = ["The job, s", "Then the queue and the map, s"]
    header = ["Corpus", "Checkout", *seconds, "`/suggest-links`", "`geld`", "`adjenc-x`"]
    print_table("Recall@10, as stored document / unseen text", header, rows())


def _run(exam: Exam, is_ours: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as service:
        service.call("POST", "/documents", exam.documents)
        service.settle(ignoring="digest")
        seconds = _timed(service, is_ours)
        return [*seconds, *(recalls(exam, route(service, path, m)) for m, path in _ASKED.items())]


def _timed(service: Service, with_queue: bool) -> tuple[str, str]:
    job, started = service.train(), time.perf_counter()
    while with_queue and not service.call("GET", "/suggest-links", limit=1)["ready"]:
        time.sleep(0.1)
    return f"{job:.1f}", f"{time.perf_counter() - started:.1f}" if with_queue else ""


if __name__ == "__main__":
    main()
