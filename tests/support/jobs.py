"""The worker's queueing, leasing and publishing, run in the test's own process."""

import subprocess
import uuid
from contextlib import closing, contextmanager
from unittest import mock

from linkwise.store.collections import list_collections
from linkwise.store.database import Database
from linkwise.store.jobs import JobKind, queue_job, unfinished_jobs
from linkwise.store.leases import LANES, claim_job, drop_job, fail_attempt
from linkwise.store.upkeep import hold_collection
from linkwise_worker.fitting import fitter
from linkwise_worker.loop.attempt import explain, run_attempt
from linkwise_worker.loop.scratch import scratch_folder
from linkwise_worker.loop.triggers import Triggers

NEVER = 1e9
_idle_fitters = {}


def run_jobs(settings, *, fold=False, skip=(), quiet=False, tasks=None, check=True):
    """Run the queued jobs, and those that follow from them. Returns their kinds, in order.

    fold:  first queue a fold for every collection with changes.
    skip:  kinds to leave out, such as ["digest"]. They are cancelled.
    quiet: act as if writes had paused; otherwise as if they had not.
    tasks: stand-ins for the real pipeline.
    check: let a task's exception through; otherwise only record it on the job.
    """
    if tasks is None:
        from linkwise_worker.jobs.registry import TASKS as tasks
    settings = settings.model_copy(update={"quiet_seconds": 0 if quiet else NEVER})
    done = []
    with closing(Database(settings)) as database:
        if fold:
            _queue_folds(database)
        triggers = Triggers(settings, database)
        while True:
            triggers.queue_due_jobs()
            ran = list(_run_round(settings, database, tasks, skip, check))
            if not ran:
                return done
            done += ran


def _queue_folds(database):
    with database.writing() as connection:
        for listed in list_collections(connection):
            collection = hold_collection(connection, listed.id)
            queued = {job.kind for job in unfinished_jobs(connection, collection.id)}
            if collection.revision > collection.base_revision and JobKind.MERGE not in queued:
                queue_job(connection, collection, JobKind.MERGE, automatic=True)


def _run_round(settings, database, tasks, skip, check):
    for kinds in LANES.values():
        while job := claim_job(database, kinds, uuid.uuid4().hex, NEVER):
            if job.kind in skip:
                with database.writing() as connection:
                    drop_job(connection, job.lease, "Skipped.")
            else:
                run_claimed(settings, database, tasks, job, check=check)
                yield job.kind


def run_claimed(settings, database, tasks, job, *, check=True):
    with scratch_folder(settings, job.lease) as scratch:
        try:
            with mock.patch("linkwise_worker.jobs.train.start_fitter", _lend_fitter):
                run_attempt(settings, database, tasks, job.lease, scratch, lambda *_: None)
        except Exception as error:
            failure = explain(error, scratch)
            with database.writing() as connection:
                fail_attempt(connection, job.lease, failure.error, retry=failure.retry)
            if check:
                raise


@contextmanager
def _lend_fitter(settings, scratch):
    """A real fitting process, kept from one training to the next: its imports outlast a small fit.
    It ends when this process does, and so closes its input."""
    command = tuple(fitter.python_command("linkwise_worker.fitting.process"))
    process = _idle_fitters.pop(command, None) or subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    lent = fitter.Fitter(process, settings, scratch)
    try:
        yield lent
    except BaseException:
        with process:
            process.kill()
            lent.close()
        raise
    lent.close()
    _idle_fitters[command] = process


def train(client, settings, body=None, *, collection="default", skip=("digest",)):
    """`POST /train` and run it; GELD alone unless `body` says otherwise. Returns the job."""
    body = {"models": {"geld": {"dimensions": 16}}} if body is None else body
    reply = client.post("/train", params={"collection": collection}, json=body)
    assert reply.status_code == 202, reply.text
    run_jobs(settings, skip=skip)
    job = client.get(f"/jobs/{reply.json()['id']}").json()
    assert job["state"] == "succeeded", job
    return job
