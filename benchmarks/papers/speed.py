"""Time and peak memory of one fit, each in a process of its own."""

import resource
import statistics
import sys
import time
import timeit
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.papers.datasets import load
from benchmarks.papers.report import Run
from benchmarks.tables import print_table
from linkwise.models.interface import Batch
from linkwise.models.settings import TrainingSettings
from linkwise_worker.fitting.interface import FitContext
from linkwise_worker.fitting.trainers import fit_model

_CASES: tuple[tuple[str, str, dict[str, Any], str], ...] = (
    ("cora-ds", "adjenc-x", {}, "4 s"),
    ("cora", "geld", {"eta": 0.99, "word_vectors": "lsa"}, "0.5 s"),
    ("dblp", "geld", {}, "40 s, 2 GB"),
    ("dblp", "adjenc", {}, "40 s, 2 GB"),
    ("dblp", "adjenc-x", {}, "40 s, 2 GB"),
    ("debian-packages", "geld", {}, "4 GB"),
    ("debian-packages", "adjenc-x", {}, "4 GB"),
    ("nyt", "geld", {}, "4 GB"),
    ("nyt", "adjenc-x", {}, "4 GB"),
)


def _measure(folder: Path, corpus: str, name: str, given: dict[str, Any]) -> list[str]:
    network = load(folder, corpus).network
    models = {name: {"form": "paper", **given}}
    settings = TrainingSettings.model_validate({"models": models}).chosen()[name]
    if name != "geld":
        import_module("torch")  # loading a library is no part of a fit
    start, start_cpu = time.perf_counter(), time.process_time()
    model = fit_model(name, network, settings, FitContext(device="cpu")).model
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - start_cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )

    def embedding_time(row: int) -> float:
        links = network.links[[row]]
        batch = Batch(network.counts[[row]], links, links, np.array([-1]))
        return timeit.timeit(lambda: model.embed(batch), number=3) / 3

    linked = np.random.default_rng(0).choice(np.unique(network.links.nonzero()[0]), 50)
    embedding = statistics.median(map(embedding_time, linked))
    return [
        f"{seconds:.2f} s",
        f"{cpu_seconds:.2f} s",
        f"{peak / 1e9:.2f} GB",
        f"{embedding * 1e3:.2f} ms",
    ]


def measure(run: Run) -> None:
    def rows() -> Iterator[list[str]]:
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            for corpus, name, given, target in _CASES:
                found = pool.submit(_measure, run.data, corpus, name, given).result()
                settings = ", ".join(f"{key} {value}" for key, value in given.items())
                yield [f"`{corpus}`", name, settings or "default", target, *found]

    header = ["Corpus", "Model", "Settings", "Target", "Fit", "CPU", "Peak memory", "Embed one"]
    print_table("One fit, with its word vectors and automatic choices", header, rows())
