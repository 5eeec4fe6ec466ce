"""Time Linkwise beside OpenSearch and Chroma, one after another, on loopback."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.corpora import read_corpus
from benchmarks.peers import chroma, opensearch, ours
from benchmarks.peers.workload import Figures, Workload

ROUTES = {
    "named": "Similar, by vectors",
    "similar": "Similar, `auto` or `more_like_this`",
    "search": "Search",
    "suggest": "Link suggestions",
}
ROWS = {
    **{name: f"{label}, ms" for name, label in ROUTES.items()},
    "throughput-named": "Similar by vectors, queries a second",
    "throughput": "Similar, `auto` or `more_like_this`, queries a second",
    "load": "Durable bulk load, documents a second",
    "memory": "Resident memory of a serving process, MB",
    "training": "Default training job, s",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--corpora", nargs="+", default=["foldoc", "dblp"])
    parser.add_argument("--opensearch", type=Path, help="a conda environment with `opensearch`")
    parser.add_argument("--chroma", type=Path, help="the `chroma` program, from `chromadb`")
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        workload = Workload.of(read_corpus(arguments.data, corpus))
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            figures, vectors = ours.measure(folder, workload)
            systems = {"Linkwise": figures}
            if arguments.opensearch:
                systems["OpenSearch"] = opensearch.measure(
                    arguments.opensearch.resolve(), folder, workload
                )
            if arguments.chroma:
                systems["Chroma"] = chroma.measure(arguments.chroma, folder, workload, vectors)
        _print(corpus, systems)


def _print(corpus: str, systems: dict[str, Figures]) -> None:
    print(f"\n| `{corpus}` | {' | '.join(systems)} |\n|---{'|---' * len(systems)}|")
    for name, label in ROWS.items():
        cells = (figures.get(name, "") for figures in systems.values())
        print(f"| {label} |", *(f"{c:,.0f} |" if isinstance(c, float) else f"{c} |" for c in cells))
    print(f"\n| `{corpus}`, ms | While retraining | With a full delta |\n|---|---|---|")
    for name, label in ROUTES.items():
        cells = (systems["Linkwise"][f"{name}-{state}"] for state in ("retraining", "delta"))
        print(f"| {label} |", *(f"{cell} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
