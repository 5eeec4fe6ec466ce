"""Search beside OpenSearch and Meilisearch, one server after another, on loopback."""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from benchmarks.corpora import read_corpus
from benchmarks.peers import meilisearch, opensearch
from benchmarks.peers.search import quality, speed
from benchmarks.peers.search.engine import Engine
from benchmarks.peers.search.meilisearch import Meilisearch
from benchmarks.peers.search.opensearch import OpenSearch
from benchmarks.peers.search.ours import Linkwise
from benchmarks.scale.generate import Generated
from benchmarks.tables import print_table

PARTS = {
    "speed": "Median / 99th percentile, ms",
    "load": "From the first write, s",
    "quality": "nDCG@10",
}
SPEED_CORPORA = ("foldoc", "dblp")
QUALITY_CORPORA = ("cacm", "cranfield", "postgresql-doc", "foldoc")
WORDS_A_DOCUMENT = 100


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers.search", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--corpora", nargs="+", help="in place of each part's own")
    parser.add_argument("--opensearch", type=Path, help="a conda environment with `opensearch`")
    parser.add_argument("--meilisearch", type=Path, help="a conda environment with `meilisearch`")
    parser.add_argument("--encoder", help="as in LINKWISE_ENCODER: adds a column with it")
    parser.add_argument("--peers-only", action="store_true", help="leave out plain Linkwise")
    parser.add_argument("--queries", type=int, default=500, help="timed, of each kind")
    parser.add_argument("--documents", type=int, default=100_000, help="generated, for `load`")
    arguments = parser.parse_args()

    names, started = [], time.monotonic()
    tables: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    with closing(_engines(arguments)) as engines:
        for name, engine in engines:
            names.append(name)
            for part in arguments.parts:
                for row, cell in _measure(engine, part, arguments):
                    tables[part][row][name] = cell
                    seconds = time.monotonic() - started
                    print(f"[{seconds:.0f} s] {name}, {row}: {cell}", file=sys.stderr)
    for part, rows in tables.items():
        cells = ([row, *(found[name] for name in names)] for row, found in rows.items())
        print_table(PARTS[part], ["", *names], cells)


def _engines(arguments: argparse.Namespace) -> Generator[tuple[str, Engine]]:
    """Each server stops before the next starts."""
    if not arguments.peers_only:
        yield "Linkwise", Linkwise()
    if arguments.encoder:
        yield "With the encoder", Linkwise(arguments.encoder)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.opensearch:
            with opensearch.serving(arguments.opensearch.resolve(), Path(scratch)) as (port, _):
                yield "OpenSearch", OpenSearch(port)
        if arguments.meilisearch:
            with meilisearch.serving(arguments.meilisearch, Path(scratch)) as port:
                yield "Meilisearch", Meilisearch(port)


def _measure(engine: Engine, part: str, arguments: argparse.Namespace) -> Iterator[tuple[str, str]]:
    """Each row's label and cell."""
    if part == "speed":
        for corpus in arguments.corpora or SPEED_CORPORA:
            found = speed.measure(engine, read_corpus(arguments.data, corpus), arguments.queries)
            yield from ((f"`{corpus}`: {speed.KINDS[k]}", str(ms)) for k, ms in found.items())
    elif part == "load":
        batches = Generated(arguments.documents, WORDS_A_DOCUMENT).batches()
        stored, searchable = engine.seconds_until_searchable([*chain.from_iterable(batches)])
        yield f"Until {arguments.documents:,} documents are stored", f"{stored:.1f}"
        yield "Until all are searchable", f"{searchable:.1f}"
    else:
        for corpus in arguments.corpora or QUALITY_CORPORA:
            scores = quality.measure(engine, arguments.data, corpus)
            yield from ((f"`{corpus}`, {kind}", f"{score:.3f}") for kind, score in scores.items())


if __name__ == "__main__":
    main()
