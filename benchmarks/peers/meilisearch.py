"""Meilisearch, with its default ranking rules and no analytics."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.client import call_once, free_port
from benchmarks.service import answering


@contextmanager
def serving(prefix: Path, folder: Path) -> Iterator[int]:
    """`prefix` is a conda environment that holds conda-forge's `meilisearch`."""
    port = free_port()
    program = prefix.resolve() / "bin" / "meilisearch"
    command = [program, "--no-analytics", "--http-addr", f"127.0.0.1:{port}", "--log-level", "WARN"]
    with answering(command, folder / "meilisearch.log", port, "/health", cwd=folder):
        yield port


def await_task(port: int, queued: dict[str, Any]) -> None:
    """An index's tasks run in order, so the earlier ones have ended too."""
    while not (task := call_once(port, "GET", f"/tasks/{queued['taskUid']}"))["finishedAt"]:
        time.sleep(0.05)
    if task["error"]:
        raise SystemExit(f"A Meilisearch task failed: {task['error']['message']}")
