"""A real worker whose jobs stop at chosen stages, so that a fault can strike at a known moment.

Run as a module, this is that worker; given a lease, it is the worker's child.
"""

import os
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from linkwise.logs import configure_logging
from linkwise.processes import python_command
from linkwise.settings import Settings
from linkwise.store.artefacts import ArtefactStore
from linkwise_worker.loop import child
from linkwise_worker.loop.worker import run_worker

MODULE = "tests.support.gates"
STORED = "stored"  # after a job's first artefact is in the store, before it is published


class Gates:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def worker(self, settings, *prefix):
        from tests.support.processes import started

        return started([*prefix, *python_command(MODULE)], settings, {"GATES": str(self.folder)})

    @contextmanager
    def closed(self, stage):
        """Stops the first training that comes to `stage`. Yields a function that waits for that."""
        from tests.support.processes import wait_for

        reached = self.folder / f"{stage}.reached"
        (self.folder / stage).touch()
        yield lambda: wait_for(reached.exists, f"stage {stage}")
        reached.unlink()


def _pass(stage):
    gate = Path(os.environ["GATES"], stage)
    if gate.exists():
        reached = gate.rename(f"{gate}.reached")
        while reached.exists():
            time.sleep(0.05)


def _gated_training(task):
    from linkwise_worker.jobs.registry import TASKS

    def report(stage, progress):
        task.report(stage, progress)
        _pass(stage)

    def put(store, key, bundle, put=ArtefactStore.put):
        put(store, key, bundle)
        _pass(STORED)

    ArtefactStore.put = put
    products = TASKS["train"](replace(task, report=report))
    _pass("publishing")
    return products


if __name__ == "__main__" and len(sys.argv) > 1:
    from linkwise_worker.jobs.registry import TASKS
    from linkwise_worker.jobs.task import Products

    # Digests are no part of any fault, and take longer than all the rest.
    child.run_child({**TASKS, "train": _gated_training, "digest": lambda _: Products()})
elif __name__ == "__main__":
    configure_logging(Settings())
    run_worker(Settings(), MODULE)
