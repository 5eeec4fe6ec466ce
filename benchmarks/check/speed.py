"""The time and memory of a whole run: on folders, and on many copies of them.

lychee, if it is installed, checks the same pages offline. It looks for no repair or missing link.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.tables import print_table

_TURNS = 3


def run(*command: object) -> tuple[str, float, float]:
    """Its output, its seconds, and the peak of its largest process in MB."""
    started = time.perf_counter()
    with subprocess.Popen(
        [*map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        output, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
    return output, time.perf_counter() - started, usage.ru_maxrss / 1024


def measure(name: str, folder: Path) -> list[str]:
    ours = sys.executable, "-m", "linkwise", "check", folder, "--format", "json"
    commands = [ours, (*ours, "--max-missing", 0)]
    if lychee := shutil.which("lychee"):
        options = "--offline --include-fragments --include-wikilinks --no-progress"
        commands.append((lychee, *options.split(), "--base-url", folder.resolve(), folder))
    turns = [[run(*command) for command in commands] for _ in range(_TURNS)]
    seconds = (statistics.median(each[1] for each in runs) for runs in zip(*turns, strict=True))
    report, peak = json.loads(turns[0][0][0]), turns[0][0][2]
    counts = f"{report['pages']:,}", f"{report['links']:,}", f"{peak:,.0f}"
    return [name, *counts, *(f"{each:.2f}" for each in seconds)]


def rows(source: Path, least: int) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        yield (row := measure(source.name, source))
        if (copies := math.ceil(least / int(row[1].replace(",", "")))) > 1:
            for copy in range(copies):
                shutil.copytree(source, Path(scratch, f"copy-{copy}"))
            yield measure(f"{copies} copies of it", Path(scratch))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.check.speed", description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, help="folders of pages")
    parser.add_argument("--pages", type=int, default=10_000, help="copy each folder up to so many")
    options = parser.parse_args()
    header = ["Folder", "Pages", "Links", "Peak MB", "Seconds", "Broken links only", "lychee"]
    measured = (row for source in options.sources for row in rows(source, options.pages))
    print_table("Checking", header, measured)
