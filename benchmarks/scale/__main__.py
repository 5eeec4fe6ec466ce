"""Load, train and query generated collections: growing ones, and a wiki that is being edited."""

import argparse
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from benchmarks.client import Call, Connection, latency
from benchmarks.recall import neighbour_recall
from benchmarks.scale.generate import TEAMS, Generated
from benchmarks.service import Service, job_seconds, serving, similar, suggest

QUERIES = 1000
WIKI = Generated(size=40_000, words=900)
EDITS_A_SECOND = 5
WIKI_SECONDS = 30


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument(
        "runs",
        nargs="*",
        default=["10000", "100000", "1000000", "wiki"],
        help="a number of documents, or `wiki`",
    )
    for run in parser.parse_args().runs:
        print(f"\n| {run} | |\n|---|---|")
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            figures = _wiki(folder) if run == "wiki" else _scale(folder, Generated(int(run), 100))
            for label, figure in figures:
                print(f"| {label} | {figure} |", flush=True)


def _scale(folder: Path, corpus: Generated) -> Iterator[tuple[str, object]]:
    yield from _load_and_train(folder, corpus)
    started = time.perf_counter()
    with serving(folder, "--no-worker") as service:
        yield "Replica ready, s", f"{time.perf_counter() - started:.1f}"
        ids = _asked(corpus)
        yield "`/similar`, `geld`, ms", _timed(service, [similar(id, model="geld") for id in ids])
        yield "`/similar`, ms", _timed(service, [similar(id) for id in ids])
        yield "`/suggest-links`, ms", _timed(service, [suggest(id) for id in ids])
        yield (
            "API process, MB resident (not mapped)",
            "{:,.0f} ({:,.0f})".format(*service.api_memory()),
        )
    filters = {"none": None, "10%": {"team": {"$lt": TEAMS // 10}}, "1%": {"team": 0}}
    for name, condition in filters.items():
        yield (
            f"FAISS recall@10, worst model, filter {name}",
            f"{neighbour_recall(folder, condition):.3f}",
        )


def _wiki(folder: Path) -> Iterator[tuple[str, object]]:
    yield from _load_and_train(folder, WIKI)
    with serving(folder, "--workers", "2") as service, _being_edited(service, WIKI):
        for label, route in (("`/similar`", similar), ("`/suggest-links`", suggest)):
            latency(service.port, [route(WIKI.id(0))] * 20)
            yield f"{label} under a 1% filter, ms", latency(service.port, _for_a_while(route))


def _load_and_train(folder: Path, corpus: Generated) -> Iterator[tuple[str, object]]:
    with serving(folder, "--no-worker") as service, closing(Connection(service.port)) as connection:
        seconds = 0.0
        for batch in corpus.batches():
            started = time.perf_counter()
            connection.call("POST", "/documents", batch)
            seconds += time.perf_counter() - started
        yield "Load, documents a second", f"{corpus.size / seconds:,.0f}"
        service.call("POST", "/train", {})
    # The job starts from nothing: no base holds any tokens yet.
    with serving(folder) as service, service.worker_memory() as memory:
        started = time.perf_counter()
        service.await_job("train")
        yield "Default job, s", f"{time.perf_counter() - started:,.0f}"
        yield "Of which the first index, s", f"{job_seconds(service.await_job('fold')):,.0f}"
        yield "Worker's peak, MB", f"{memory.total:,.0f}"
        yield "Its largest process's private memory, MB", f"{memory.private:,.0f}"


def _asked(corpus: Generated) -> list[str]:
    return [
        corpus.id(number) for number in random.Random(0).choices(range(corpus.size), k=2 * QUERIES)
    ]


def _timed(service: Service, calls: Sequence[Call]) -> object:
    latency(service.port, calls[:QUERIES])
    return latency(service.port, calls[QUERIES:])


def _for_a_while(route: Callable[..., Call]) -> Iterator[Call]:
    """Each query is another reader's, with the filter of one of a hundred teams."""
    draw, end = random.Random(0), time.monotonic() + WIKI_SECONDS
    while time.monotonic() < end:
        yield route(
            WIKI.id(draw.randrange(WIKI.size)), filter=f'{{"team":{draw.randrange(TEAMS)}}}'
        )


@contextmanager
def _being_edited(service: Service, corpus: Generated) -> Iterator[None]:
    done = threading.Event()

    def edit() -> None:
        numbers = np.random.default_rng(0).permutation(corpus.size)[:5000]
        due = time.monotonic()
        for document in corpus.documents(numbers, seed=corpus.size):
            service.call("POST", "/documents", document)
            due += 1 / EDITS_A_SECOND
            if done.wait(max(due - time.monotonic(), 0)):
                return

    with ThreadPoolExecutor(1) as pool:
        editor = pool.submit(edit)
        try:
            yield
        finally:
            done.set()
        editor.result()


if __name__ == "__main__":
    main()
