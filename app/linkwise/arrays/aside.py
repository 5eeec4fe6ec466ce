"""Do some work beside the caller's own."""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def aside(work: Callable[[], None]) -> Iterator[None]:
    """The block ends once `work` has too. Only the files that it writes are sure to last.

    Work that holds the interpreter gains little from a thread. So it forks, which shares the
    arrays at no cost. That is safe only on Linux, and while no other thread may hold a lock.
    """
    if sys.platform != "linux" or threading.active_count() > 1:
        with ThreadPoolExecutor(1) as pool:
            done = pool.submit(work)
            yield
            return done.result()
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    try:
        yield
        child.join()
    finally:
        child.kill()
        child.join()
    if child.exitcode:
        work()  # its failure would name no cause here, so let it happen again
