"""How many hidden links the suggestions and each model find."""

import argparse
from pathlib import Path

from benchmarks.corpora import read_corpus
from benchmarks.quality import served
from benchmarks.quality.exam import shuffled_ids

CORPORA = ("cora-2708", "foldoc", "postgresql-doc", "garden")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.quality", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--encoder", help="as in LINKWISE_ENCODER")
    parser.add_argument("--opensearch", type=Path, help="a conda environment with `opensearch`")
    arguments = parser.parse_args()
    corpora = {name: read_corpus(arguments.data, name) for name in arguments.corpora}
    corpora |= {name: shuffled_ids(corpora[name]) for name in corpora if name.startswith("cora")}
    served.report(corpora, arguments.encoder, arguments.opensearch)


if __name__ == "__main__":
    main()
