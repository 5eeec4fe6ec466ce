"""The processes that run jobs. One is kept started, as that takes as long as a small job."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from multiprocessing import Pipe

from linkwise.processes import guarded_process, python_command

_NICENESS = 10  # API processes get the CPU first
_SHORT_JOB_SECONDS = 3  # which would be slowed by starting the next process beside it


class Child:
    """A process that waits to be given one job."""

    def __init__(self, module: str) -> None:
        with ExitStack() as stack:
            self.pipe, other_end = map(stack.enter_context, Pipe())
            command = python_command(module, other_end.fileno())
            self.process = stack.enter_context(
                guarded_process(
                    command, orphan_signal=signal.SIGKILL, pass_fds=[other_end.fileno()]
                )
            )
            niceness = os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS
            os.setpriority(os.PRIO_PROCESS, self.process.pid, niceness)  # before its imports
            self.close = stack.pop_all().close


class Children:
    """The lanes share it."""

    def __init__(self, module: str) -> None:
        self._module, self._lock = module, threading.Lock()
        self._spare: Child | None = None
        self._busy_since: dict[Child, float] = {}

    def keep_one_started(self) -> None:
        with self._lock:
            latest = max([*self._busy_since.values()], default=-_SHORT_JOB_SECONDS)
            if self._spare is None and time.monotonic() - latest >= _SHORT_JOB_SECONDS:
                self._spare = Child(self._module)

    @contextmanager
    def take(self) -> Iterator[Child]:
        with self._lock:
            if self._spare and self._spare.process.poll() is not None:
                self.close()
            child, self._spare = self._spare or Child(self._module), None
            self._busy_since[child] = time.monotonic()
        try:
            with closing(child):
                yield child
        finally:
            del self._busy_since[child]

    def close(self) -> None:
        if self._spare:
            self._spare.close()
        self._spare = None
