"""Working folders, one for each attempt, named by its lease and locked by its worker.

The kernel drops a lock when its process dies. So an unlocked folder shows at once that a worker
on this machine has died, without waiting for its lease to run out.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from linkwise.settings import Settings
from linkwise.store.database import Database
from linkwise.store.leases import fail_attempt


@contextmanager
def scratch_folder(settings: Settings, lease: str) -> Iterator[Path]:
    folder = _root(settings) / lease
    with ExitStack() as stack:
        with _locked(folder.parent):  # or a sweep could come between the next two lines
            folder.mkdir()
            stack.enter_context(_locked(folder))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def release_abandoned(settings: Settings, database: Database) -> None:
    root = _root(settings)
    abandoned = []
    with _locked(root):
        for folder in root.iterdir():
            with suppress(BlockingIOError, FileNotFoundError), _locked(folder, fcntl.LOCK_NB):
                # Files first: the database may need their space.
                shutil.rmtree(folder, ignore_errors=True)
                abandoned.append(folder.name)
    for lease in abandoned:
        with database.writing() as connection:
            fail_attempt(connection, lease, "The worker died.", retry=True)


def _root(settings: Settings) -> Path:
    root = settings.data_dir.absolute() / "scratch"
    root.mkdir(parents=True, exist_ok=True)
    return root


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)
