"""Start a server or another process, and end it with all that it started. The tests do so too."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil

from benchmarks.client import answers

T = TypeVar("T")

DEADLINE = 120  # generous: a caller waits this long only when it is about to fail


def wait_for(condition: Callable[[], T], what: str = "a condition") -> T:
    """The condition's first true value."""
    deadline = time.monotonic() + DEADLINE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.1)
    return value


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def descendants(process: psutil.Process, module: str = "") -> list[psutil.Process]:
    """The live processes below this one whose command line holds `module`."""
    found = []
    with suppress(psutil.NoSuchProcess):
        for child in process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if is_alive(child) and (not module or module in child.cmdline()):
                    found.append(child)
    return found


def memory_bytes(processes: Iterable[psutil.Process]) -> int:
    """Their proportional set size (PSS), in which a page that they share counts once."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total


@dataclass
class Running:
    process: psutil.Popen
    log_file: Path

    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def descendants(self, module: str = "") -> list[psutil.Process]:
        return descendants(self.process, module)

    def is_answering(self, port: int, path: str) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"The server ended as it started:\n{self.log()[-2000:]}")
        return answers(port, path)


@contextmanager
def started(command: Sequence[object], log: Path, **options: Any) -> Iterator[Running]:
    """On leaving, the process and all below it are killed. `options` are those of `Popen`."""
    with log.open("a") as output:
        process = psutil.Popen([*map(str, command)], stdout=output, stderr=output, **options)
    running = Running(process, log)
    try:
        yield running
    finally:
        family = [process, *running.descendants()]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
        wait_for(lambda: not any(map(is_alive, family)), "the processes to end")
