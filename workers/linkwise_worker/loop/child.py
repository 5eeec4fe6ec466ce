"""The process that runs one attempt. It takes all its memory, and any crash, with it.

It is told which only once it has started, so a lane can start it before there is a job.
"""

import gc
import json
import os
import sys
from contextlib import closing
from multiprocessing.connection import Connection
from pathlib import Path

from linkwise.logs import configure_logging
from linkwise.processes import allow_open_files
from linkwise.settings import Settings
from linkwise.store.database import Database
from linkwise.store.jobs import JobKind
from linkwise_worker.jobs.task import Products, Task
from linkwise_worker.loop.attempt import Tasks, explain, run_attempt


def run_child(tasks: Tasks) -> None:
    lane, settings = Connection(int(sys.argv[1])), Settings()
    configure_logging(settings)
    allow_open_files(settings)
    try:
        lease, folder, nicer = json.loads(lane.recv_bytes())
    except EOFError:  # the worker has ended
        return
    os.nice(nicer)
    scratch = Path(folder)
    last = ("", 0.0)

    def report(stage: str, progress: float) -> None:
        nonlocal last
        status = (stage, max(last[1], min(round(float(progress), 3), 0.99)))
        if status != last:
            last = status
            lane.send_bytes(json.dumps({"stage": stage, "progress": status[1]}).encode())

    try:
        with closing(Database(settings)) as database:
            run_attempt(settings, database, tasks, lease, scratch, report)
    except Exception as error:
        lane.send_bytes(json.dumps(explain(error, scratch)._asdict()).encode())


if __name__ == "__main__":
    from linkwise.index.base import empty_base
    from linkwise.text.analyser import Analyser
    from linkwise.text.languages import DEFAULT_LANGUAGE, recognise
    from linkwise_worker.jobs.registry import TASKS

    empty_base(Analyser.for_language(DEFAULT_LANGUAGE))  # it loads what indexing imports late
    recognise("", "")
    gc.freeze()
    # A job makes millions of objects that live to its end, and each full collection walks them all.
    gc.set_threshold(10_000, 10, 1_000)
    sys.setswitchinterval(0.0005)  # a thread that leaves NumPy waits this long for a busy one

    def merge(task: Task) -> Products:
        gc.disable()  # it makes hardly any cycles, and looking for them took a sixth of its time
        return TASKS[JobKind.MERGE](task)

    run_child({**TASKS, JobKind.MERGE: merge})
