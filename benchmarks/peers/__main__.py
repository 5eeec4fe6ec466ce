"""Time Linkwise beside OpenSearch and Meilisearch, by turns in one run, on loopback."""

import argparse
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import psutil

from benchmarks import postgres
from benchmarks.corpora import Corpus, open_corpus
from benchmarks.peers import meilisearch, opensearch, ours
from benchmarks.peers.engine import Engine
from benchmarks.peers.report import KINDS, Report
from benchmarks.peers.turns import Player
from benchmarks.peers.ways import ways_in
from benchmarks.peers.workload import shelved
from benchmarks.processes import wait_for
from benchmarks.search.workloads import given_queries
from benchmarks.service import run_command, serving
from benchmarks.tables import print_table

PARTS = ["speed", "load", "throughput", "size", "ways", "commands", "quality"]

_AT_REST = 10  # per cent of a core

T = TypeVar("T")
Server = tuple[int, psutil.Process]


def main() -> None:
    arguments = _parse()
    with ExitStack() as stack:
        server = None
        if arguments.opensearch:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            server = stack.enter_context(opensearch.serving(arguments.opensearch.resolve(), folder))
        for source in arguments.corpora:
            with open_corpus(source) as corpus:
                if {*arguments.parts} - {"commands", "quality"}:
                    _time_engines(corpus, server, arguments)
                if "commands" in arguments.parts and corpus.folder:
                    _time_commands(corpus.name, corpus.folder)
                if "quality" in arguments.parts:
                    _judge(corpus, Path(source).parent, server, arguments)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    add = parser.add_argument
    add(
        "corpora",
        nargs="+",
        help="each a .jsonl or .jsonl.gz of documents, a folder or .tar.gz of pages, "
        "or a number of documents to generate",
    )
    add("--opensearch", type=Path, help="a conda environment with `opensearch`")
    add("--meilisearch", type=Path, help="a conda environment with `meilisearch`")
    add("--postgres", type=Path, help="the folder of `initdb`: adds that way in")
    add("--parts", nargs="+", choices=PARTS, default=PARTS[:-1], help="by default, all but quality")
    add("--kinds", nargs="+", choices=KINDS, default=list(KINDS), help="the rows of `speed`")
    add("--train", action="store_true", help="add a copy of Linkwise that is trained")
    add("--edits", type=int, help="add a copy in which so many documents have just changed")
    add("--queries", type=int, default=500, help="timed, of each kind")
    add("--warm-up", type=float, default=8, help="OpenSearch's seconds for each kind of query")
    add("--workers", default="1", help="Linkwise's API processes")
    arguments = parser.parse_args()
    arguments.serve = ["--workers", arguments.workers]
    return arguments


@contextmanager
def _holding(
    corpus: Corpus, server: Server | None, arguments: argparse.Namespace, *, tuned: bool = False
) -> Iterator[Report]:
    """Every engine with the corpus. Each loads it while the others are at rest."""
    documents, peers = corpus.documents, dict[str, Engine]()
    with ExitStack() as stack:

        def enter(holding: AbstractContextManager[T]) -> T:
            if server:  # its compiler and its merges go on for a while after any work
                wait_for(lambda: server[1].cpu_percent(0.5) < _AT_REST, "OpenSearch to rest")
            return stack.enter_context(holding)

        latest = enter(ours.holding(documents, *arguments.serve))
        own = {"Linkwise": latest}
        if server:
            if "load" in arguments.parts:
                opensearch.warm_up_loading(server[0], documents)
            peers["OpenSearch"] = enter(opensearch.holding(*server, documents, unstemmed_too=tuned))
        if arguments.meilisearch:
            peers["Meilisearch"] = enter(meilisearch.holding(arguments.meilisearch, documents))
        if arguments.train:
            own["Trained"] = latest = enter(ours.trained(latest, *arguments.serve))
        if arguments.edits:
            changed = documents[: arguments.edits]
            own["Edited"] = enter(ours.edited(latest, changed, *arguments.serve))
        yield Report(corpus, own, peers, arguments.queries, arguments.warm_up)


def _time_engines(corpus: Corpus, server: Server | None, arguments: argparse.Namespace) -> None:
    corpus = corpus._replace(documents=list(map(shelved, corpus.documents)))
    parts = arguments.parts
    with _holding(corpus, server, arguments) as report, ExitStack() as stack:
        others = {}
        if arguments.postgres and {"ways", "load"} & {*parts}:
            url = stack.enter_context(postgres.serving(arguments.postgres)).url("postgres")
            held = ours.holding(corpus.documents, *arguments.serve, database_url=url)
            others["Linkwise on PostgreSQL"] = stack.enter_context(held)
        if "load" in parts:
            report.loads({name: engine.load for name, engine in others.items()})
        if "speed" in parts:
            report.speed(arguments.kinds)
        if "throughput" in parts:
            report.throughput(seconds=max(arguments.queries / 100, 1))
        if "size" in parts:
            report.sizes()
        if "ways" in parts:
            linkwise = report.ours["Linkwise"]
            warm_up = arguments.warm_up * linkwise.warm_up_share
            ways = stack.enter_context(ways_in(linkwise, warm_up, *arguments.serve))
            for name, engine in others.items():
                ways[name] = Player(engine.port, engine.ways("plain")[0], warm_up)
            report.ways(ways)


def _time_commands(name: str, folder: Path) -> None:
    with TemporaryDirectory() as scratch, serving(Path(scratch)) as service:
        service.await_worker()
        started = time.perf_counter()
        run_command("import", folder, "--url", service.url)
        seconds = {"`linkwise import`": time.perf_counter() - started}
        service.await_searchable()
        seconds["The same, until searchable"] = time.perf_counter() - started
    started = time.perf_counter()
    run_command("check", folder)
    seconds["`linkwise check`"] = time.perf_counter() - started
    rows = ([label, f"{taken:.1f}"] for label, taken in seconds.items())
    print_table(f"`{name}`: the commands", ["", "Seconds"], rows)


def _judge(
    corpus: Corpus, data: Path, server: Server | None, arguments: argparse.Namespace
) -> None:
    if not (judged := given_queries(data, corpus.name)):
        path = data / "queries" / f"{corpus.name}.jsonl"
        raise SystemExit(f"{path} is missing. docs/benchmarks.md says what it holds.")
    # The metadata holds the corpus's own classes.
    bare = corpus._replace(documents=[d | {"metadata": {}} for d in corpus.documents])
    with _holding(bare, server, arguments, tuned=True) as report:
        report.quality(judged)


if __name__ == "__main__":
    main()
