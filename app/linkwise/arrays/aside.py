"""Build some arrays beside the caller's own work."""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from linkwise.arrays import Arrays
from linkwise.arrays.bundle import read_bundle, write_bundle


@contextmanager
def building_aside(
    build: Callable[[], Arrays], scratch: Path | None
) -> Iterator[Callable[[], Arrays]]:
    """Gives a function that waits for them.

    Work that holds the interpreter gains little from a thread. So with a `scratch` folder it
    forks, which shares the arrays at no cost. That is safe only on Linux, and while no other
    thread may hold a lock.
    """
    if scratch is None or sys.platform != "linux" or threading.active_count() > 1:
        with ThreadPoolExecutor(1) as pool:
            yield pool.submit(build).result
        return
    with TemporaryDirectory(dir=scratch) as folder:
        child = multiprocessing.get_context("fork").Process(
            target=lambda: write_bundle(Path(folder), {}, build())
        )

        def result() -> Arrays:
            child.join()
            # Its failure would name no cause here, so let it happen again.
            return build() if child.exitcode else read_bundle(Path(folder)).arrays

        child.start()
        try:
            yield result
        finally:
            child.kill()
            child.join()
