"""python -m benchmarks.papers DATA_DIR [PART...]"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import papers
from benchmarks.papers import adjenc_tables, geld_tables, variance
from benchmarks.papers.report import Run

PARTS: dict[str, Callable[[Run], None]] = {
    "transductive": adjenc_tables.transductive,
    "inductive": adjenc_tables.inductive,
    **{name: partial(geld_tables.scores, corpus=name) for name in geld_tables.PAPER_SETTINGS},
    "variance": variance.study,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.papers", description=papers.__doc__)
    parser.add_argument("data", type=Path, help="folder of NAME.jsonl.gz: see docs/benchmarks.md")
    parser.add_argument("parts", nargs="*", help=f"all, unless some of: {', '.join(PARTS)}")
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    run = Run(arguments.data, arguments.seeds)
    for name, part in PARTS.items():
        if name in (arguments.parts or PARTS):
            part(run)


if __name__ == "__main__":
    main()
