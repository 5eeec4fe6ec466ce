"""Load and train generated collections of growing size, and start a replica on each."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from benchmarks.client import latency
from benchmarks.scale.generate import TEAMS, Generated
from benchmarks.scale.recall import neighbour_recall
from benchmarks.service import job_seconds, serving, suggest
from benchmarks.tables import print_table

_QUERIES = 1000
_FILTERS = (None, {"team": {"$lt": TEAMS // 10}}, {"team": 0})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("documents", type=int, nargs="+", help="for each run")
    for size in parser.parse_args().documents:
        with tempfile.TemporaryDirectory() as scratch:
            folder, corpus = Path(scratch), Generated(size, 100)
            load(folder, corpus)
            rows = chain(train(folder), replicate(folder, corpus))
            print_table(f"{size:,} documents", ["", ""], rows)


def load(folder: Path, corpus: Generated) -> None:
    """With no worker, so that the training starts from an empty index."""
    with serving(folder, "--no-worker") as service:
        for batch in corpus.batches():
            service.call("POST", "/documents", batch)
        service.call("POST", "/train", {})


def train(folder: Path) -> Iterator[tuple[str, str]]:
    with serving(folder) as service, service.worker_memory() as memory:
        started = time.perf_counter()
        yield "The first index, s", f"{job_seconds(service.await_job('fold')):,.0f}"
        service.await_job("train")
        yield "The index and a default training, s", f"{time.perf_counter() - started:,.0f}"
        yield "Worker's peak, MB", f"{memory.total:,.0f}"
        yield "Its largest process's private memory, MB", f"{memory.private:,.0f}"


def replicate(folder: Path, corpus: Generated) -> Iterator[tuple[str, str]]:
    started = time.perf_counter()
    with serving(folder, "--no-worker") as service:
        yield "Replica ready, s", f"{time.perf_counter() - started:.1f}"
        asked = range(0, corpus.size, max(corpus.size // _QUERIES, 1))
        times = latency(service.port, (suggest(corpus.id(number)) for number in asked))
        yield "`/suggest-links`, ms: median / p99", str(times)
        yield (
            "API process, MB: resident / its own",
            "{:,.0f} / {:,.0f}".format(*service.api_memory()),
        )
    recall = min(neighbour_recall(folder, condition) for condition in _FILTERS)
    yield "FAISS recall@10, at worst", f"{recall:.3f}"


if __name__ == "__main__":
    main()
