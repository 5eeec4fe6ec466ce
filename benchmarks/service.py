"""Start a real Linkwise, or another server, and watch what it uses."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import psutil

from benchmarks.client import Call, call_once, free_port
from benchmarks.processes import descendants, memory_bytes, started, wait_for
from linkwise.processes import python_command

MB = 1024 * 1024


@contextmanager
def answering(
    command: Sequence[object], log: Path, port: int, path: str, **options: Any
) -> Iterator[psutil.Process]:
    """A server, from its first answer to `path`. It stops in good order, so that another can
    start on its files with nothing to recover."""
    with started(command, log, **options) as server:
        wait_for(lambda: server.is_answering(port, path), "the server")
        yield server.process
        with suppress(psutil.NoSuchProcess):
            server.process.terminate()
        server.process.wait()


@dataclass
class PeakMemory:
    """In MB."""

    total: float = 0
    """Of all the processes together, with the pages of files that they have mapped."""
    private: float = 0
    """Of the largest process, without what it has mapped."""

    def note(self, processes: Sequence[psutil.Process]) -> None:
        self.total = max(self.total, memory_bytes(processes) / MB)
        usage = [process.memory_info() for process in processes]
        self.private = max([self.private, *((own.rss - own.shared) / MB for own in usage)])


@dataclass(frozen=True)
class Service:
    port: int
    process: psutil.Process

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        return call_once(self.port, method, path, body, **query)

    def train(self, settings: dict[str, Any] | None = None) -> float:
        """Seconds from the request until reads use the new version."""
        asked = time.perf_counter()
        job = self.call("POST", "/train", settings or {})
        for digest in self._unfinished("digest"):  # it would take a core; no other starts meanwhile
            with suppress(RuntimeError):  # it has just finished
                self.call("DELETE", f"/jobs/{digest['id']}")
        while self.is_running(job):
            time.sleep(0.1)
        return time.perf_counter() - asked

    def is_running(self, job: dict[str, Any]) -> bool:
        job = self.call("GET", f"/jobs/{job['id']}")
        if job["state"] == "failed":
            raise SystemExit(f"A {job['kind']} job failed: {job['error']}")
        return job["finished_at"] is None

    def await_job(self, kind: str) -> Any:
        """The latest job of that kind, once there is one and it has finished."""
        while not (jobs := self.call("GET", "/jobs", kind=kind)["results"]) or self.is_running(
            jobs[0]
        ):
            time.sleep(0.25)
        return self.call("GET", f"/jobs/{jobs[0]['id']}")

    def await_worker(self) -> None:
        while not self.call("GET", "/jobs")["workers"]:
            time.sleep(0.1)

    def await_searchable(self) -> None:
        """Wait until a search sees every write."""
        while self.call("GET", "/search", q="any")["pending"]:
            time.sleep(0.02)

    def settle(self, ignoring: str | None = None) -> None:
        """Wait until the worker is idle, but for jobs of one kind."""
        quiet_checks = 0
        while quiet_checks < 6:
            is_busy = any(job["kind"] != ignoring for job in self._unfinished())
            quiet_checks = 0 if is_busy else quiet_checks + 1
            time.sleep(0.25)

    def _unfinished(self, kind: str = "all") -> list[dict[str, Any]]:
        jobs = self.call("GET", "/jobs", kind=kind)["results"]
        return [job for job in jobs if job["finished_at"] is None]

    def apis(self) -> list[psutil.Process]:
        return descendants(self.process, "linkwise.cli.api_process")

    def api_memory(self) -> tuple[float, float]:
        """The largest API process, in MB: resident, and of that what is not mapped from files."""
        usage = max(process.memory_info() for process in self.apis())
        return usage.rss / MB, (usage.rss - usage.shared) / MB

    @contextmanager
    def worker_memory(
        self, others: Callable[[], list[psutil.Process]] = list
    ) -> Iterator[PeakMemory]:
        """Of the worker, its children and `others`, for as long as the block runs."""
        peak, done = PeakMemory(), threading.Event()

        def sample() -> None:
            while not done.wait(0.5):  # reading a large process's PSS takes tens of milliseconds
                with suppress(psutil.NoSuchProcess):
                    for worker in descendants(self.process, "linkwise_worker"):
                        peak.note([worker, *descendants(worker), *others()])

        threading.Thread(target=sample, daemon=True).start()
        try:
            yield peak
        finally:
            done.set()


@contextmanager
def serving(folder: Path, *options: str, **given: str | None) -> Iterator[Service]:
    """With default settings, except those `given`, and that it trains only when asked."""
    port = free_port()
    settings = {"LINKWISE_DATA_DIR": str(folder / "linkwise"), "LINKWISE_AUTO_TRAIN": "false"}
    settings |= {f"LINKWISE_{name.upper()}": value for name, value in given.items() if value}
    command = python_command("linkwise", "serve", "--port", port, *options)
    log = folder / "linkwise.log"
    with answering(command, log, port, "/readyz", env=os.environ | settings) as process:
        yield Service(port, process)


def run_command(*arguments: object) -> str:
    """What `linkwise ARGUMENTS` printed. It may end with status 1, as for a skipped file."""
    done = subprocess.run(python_command("linkwise", *arguments), capture_output=True, text=True)
    if done.returncode and not done.stdout:
        raise SystemExit(f"linkwise {arguments[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def job_seconds(job: dict[str, Any]) -> float:
    start, finish = (datetime.fromisoformat(job[end]) for end in ("started_at", "finished_at"))
    return (finish - start).total_seconds()


def suggest(id: str, **options: object) -> Call:
    return lambda connection: connection.call("GET", "/suggest-links", id=id, **options)


def search(words: str, **options: object) -> Call:
    return lambda connection: connection.call("GET", "/search", q=words, **options)
