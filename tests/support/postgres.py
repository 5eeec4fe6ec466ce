"""Find the programs that some tests need, and start PostgreSQL."""

import os
import shutil
from pathlib import Path

import pytest

from benchmarks.postgres import serving


def find_program(name, *folders):
    """In `folders`, or else on PATH. Without it the test is skipped; in CI it fails."""
    if found := shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()])):
        return Path(found)
    stop = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
    return stop(f"{name} is not installed")


def running_postgres():
    newest_first = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    binaries = find_program("initdb", *newest_first).parent
    return serving(binaries, "-c fsync=off -c shared_buffers=32MB")
