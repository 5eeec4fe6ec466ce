"""python -m benchmarks.insights DATA [PART...]"""

import argparse
from pathlib import Path

from benchmarks import insights
from benchmarks.insights import audit, synonyms, topics
from benchmarks.insights.trained import NAMES, open_collections

PARTS = {"synonyms": synonyms.report, "topics": topics.report, "audit": audit.report}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.insights", description=insights.__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("parts", nargs="*", help=f"all, unless some of: {', '.join(PARTS)}")
    parser.add_argument("--collections", nargs="+", default=NAMES)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    with open_collections(arguments.data, arguments.collections) as collections:
        for name in arguments.parts or PARTS:
            PARTS[name](collections)


if __name__ == "__main__":
    main()
