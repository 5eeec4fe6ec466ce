"""Running a lane's jobs one at a time, each in a child process, while its lease is kept alive."""

import json
import logging
import subprocess
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection

from linkwise.errors import UnavailableError
from linkwise.processes import describe_exit
from linkwise.settings import Settings
from linkwise.store.database import Database
from linkwise.store.jobs import JobKind
from linkwise.store.leases import claim_job, fail_attempt, hand_back, renew_lease
from linkwise_worker.loop.attempt import Failure
from linkwise_worker.loop.children import Children
from linkwise_worker.loop.scratch import scratch_folder

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 0.5
# Added to a child's niceness, so that the jobs which a new version waits for get the CPU first.
_NICER = {JobKind.DIGEST: 5, JobKind.ENCODE: 5}


@dataclass
class _Status:
    """The latest that the child has sent."""

    stage: str = "starting"
    progress: float = 0
    error: str | None = None
    retry: bool = True


@dataclass
class Lane:
    settings: Settings
    database: Database
    kinds: Sequence[JobKind]
    children: Children
    stopping: threading.Event
    woken: threading.Event = field(default_factory=threading.Event)
    """Set when a job may be waiting."""

    def run_next(self) -> None:
        """Or else wait a while for a job."""
        lease = uuid.uuid4().hex
        job = claim_job(self.database, self.kinds, lease, self.settings.lease_seconds)
        if job is None:
            self.woken.wait(HEARTBEAT_SECONDS)
            self.woken.clear()
            return
        name = f"Job {job.id} ({job.kind})"
        log.info("%s has started attempt %d.", name, job.attempts)
        started = time.monotonic()
        try:
            failure = self._run_child(lease, _NICER.get(job.kind, 0))
        except OSError as error:
            failure = Failure(f"The job could not be started: {error}", retry=True)
        if failure:
            log.error("%s failed: %s", name, failure.error)
        else:
            log.info("%s ended after %.1f s.", name, time.monotonic() - started)
        self._release(lease, failure)

    def _release(self, lease: str, failure: Failure | None) -> None:
        """Changes nothing if the job has ended. An outage must not lose the failure's cause."""
        while True:
            try:
                with self.database.writing() as connection:
                    if failure:
                        return fail_attempt(connection, lease, failure.error, retry=failure.retry)
                    return hand_back(connection, lease)
            except UnavailableError:
                if self.stopping.wait(HEARTBEAT_SECONDS):
                    raise

    def _run_child(self, lease: str, niceness: int) -> Failure | None:
        with scratch_folder(self.settings, lease) as scratch, self.children.take() as child:
            child.pipe.send_bytes(json.dumps([lease, str(scratch), niceness]).encode())
            return self._watch(child.process, child.pipe, lease)

    def _watch(
        self, child: "subprocess.Popen[bytes]", inbox: Connection, lease: str
    ) -> Failure | None:
        status = _Status()
        while not self.stopping.is_set():
            with suppress(subprocess.TimeoutExpired):
                child.wait(HEARTBEAT_SECONDS)
            while inbox.poll():
                status = _Status(**json.loads(inbox.recv_bytes()))
            if status.error is not None:
                return Failure(status.error, status.retry)
            if child.returncode and not self.stopping.is_set():
                return Failure(f"The job's process {describe_exit(child.returncode)}.", retry=True)
            if child.returncode is not None or not self._renew(lease, status):
                break
        return None

    def _renew(self, lease: str, status: _Status) -> bool:
        seconds = self.settings.lease_seconds
        try:
            with self.database.writing() as connection:
                return renew_lease(connection, lease, seconds, status.stage, status.progress)
        except UnavailableError:
            return True  # the work is worth keeping; publishing checks the lease in any case
