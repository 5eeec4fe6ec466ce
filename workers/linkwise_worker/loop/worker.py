"""The worker process: a thread for each lane, one that queues due jobs, and one that prunes."""

import logging
import signal
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from linkwise.errors import NewerFormatError, UnavailableError
from linkwise.settings import Settings
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.database import Database
from linkwise.store.leases import LANES, release_expired
from linkwise.store.query_counts import forget_expired
from linkwise.store.workers import BEAT_SECONDS, sign_in, sign_out
from linkwise_worker.loop.children import Children
from linkwise_worker.loop.lane import Lane
from linkwise_worker.loop.pruning import prune
from linkwise_worker.loop.scratch import release_abandoned
from linkwise_worker.loop.triggers import Triggers

log = logging.getLogger(__name__)

POLL_SECONDS = 0.025
RECOVERY_SECONDS = 2.0
FORGETTING_SECONDS = 60.0
STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT}


def run_worker(settings: Settings, child_module: str = "linkwise_worker.loop.child") -> None:
    """Work until SIGTERM or SIGINT, then hand running jobs back."""
    stopping = threading.Event()
    artefacts = ArtefactStore(settings)
    with closing(Database(settings)) as database:
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
        _migrate(database, stopping)
        triggers, name = Triggers(settings, database), uuid.uuid4().hex

        def beat() -> None:
            with database.writing() as connection:
                sign_in(connection, name)

        def recover() -> None:
            release_abandoned(settings, database)
            release_expired(database)
            (settings.data_dir / "worker.alive").touch()  # for a container's health check

        children = Children(child_module)
        lanes = [Lane(settings, database, kinds, children, stopping) for kinds in LANES.values()]

        def look_for_work() -> None:
            waiting = triggers.queue_due_jobs()
            for lane in lanes:
                if waiting.intersection(lane.kinds):
                    lane.woken.set()

        chores: list[tuple[Callable[[], None], float]] = [
            (beat, BEAT_SECONDS),
            *((lane.run_next, 0) for lane in lanes),
            (look_for_work, POLL_SECONDS),
            (children.keep_one_started, 4 * POLL_SECONDS),
            (recover, RECOVERY_SECONDS),
            (partial(forget_expired, database), FORGETTING_SECONDS),
            (partial(prune, settings, database, artefacts), settings.lease_seconds / 6),
        ]
        threads = [threading.Thread(target=_repeat, args=(*chore, stopping)) for chore in chores]
        for thread in threads:
            thread.start()
        log.info("The worker is ready.")
        stopping.wait()
        for lane in lanes:
            lane.woken.set()
        for thread in threads:
            thread.join()
        children.close()
        with suppress(UnavailableError), database.writing() as connection:
            sign_out(connection, name)


def _migrate(database: Database, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            return database.migrate()
        except NewerFormatError:
            raise
        except UnavailableError as error:
            log.warning(error.detail)
            stopping.wait(RECOVERY_SECONDS)
    return None


def _repeat(chore: Callable[[], None], pause: float, stopping: threading.Event) -> None:
    """Run a chore again and again. Errors never end this."""
    last_error, last_cost = None, 0.0
    while not stopping.is_set():
        started = time.thread_time()
        try:
            chore()
            last_error = None
        except Exception as error:
            if repr(error) != last_error:  # an outage gets one line, however long it lasts
                expected = isinstance(error, UnavailableError | OSError)
                log.error("%s", error, exc_info=not expected)
            last_error = repr(error)
        # With thousands of collections, looking for work must not become the work. One slow round
        # says little: it may have compiled its SQL.
        cost = time.thread_time() - started
        if pause or last_error:
            stopping.wait(max(pause, POLL_SECONDS, min(20 * min(cost, last_cost), 1)))
        last_cost = cost
