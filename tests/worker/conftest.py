import uuid

import pytest

from linkwise.store.artefacts import ArtefactStore
from linkwise.store.collections import read_collection
from linkwise.store.leases import LANES, claim_job
from linkwise_worker.loop.pruning import prune
from tests.support.jobs import run_claimed, run_jobs
from tests.support.stand_ins import STAND_INS


class Queue:
    """The real routes, queue and publishing around stand-in tasks, a step at a time."""

    def __init__(self, settings, client, database):
        self.settings = settings
        self.client = client
        self.database = database
        self.artefacts = ArtefactStore(settings)

    def configure(self, **changes):
        self.settings = self.settings.model_copy(update=changes)

    def write(self, numbers, collection="default", text="text"):
        rows = [{"id": number, "text": text} for number in numbers]
        self.client.post(f"/documents?collection={collection}", json=rows).raise_for_status()

    def ask(self, path="/train", body=None):
        reply = self.client.post(path, json=body)
        assert reply.status_code == 202, reply.text
        return reply.json()["id"]

    def train(self, times=1):
        for _ in range(times):
            self.ask()
            self.run()

    def run(self, tasks=None, **options):
        return run_jobs(self.settings, tasks=STAND_INS | (tasks or {}), **options)

    def claim(self, lane="training", seconds=1000):
        return claim_job(self.database, LANES[lane], uuid.uuid4().hex, seconds)

    def finish(self, job, task=None):
        tasks = {job.kind: task} if task else STAND_INS
        run_claimed(self.settings, self.database, tasks, job, check=False)

    def prune(self):
        """With no grace. One round marks what is unused, and the next removes it."""
        impatient = self.settings.model_copy(update={"lease_seconds": -1, "keep_deletions": 0})
        for _ in range(2):
            prune(impatient, self.database, self.artefacts)

    def job(self, job_id, *fields):
        job = self.client.get(f"/jobs/{job_id}").json()
        return tuple(job[field] for field in fields) if len(fields) > 1 else job[fields[0]]

    def models(self):
        return self.client.get("/models").json()

    def versions(self):
        return [version["version"] for version in self.models()["results"]]

    def stored_kinds(self):
        return sorted(path.name.split("-")[1] for path in self.artefacts.folder.iterdir())

    @property
    def collection(self):
        return read_collection(self.database, "default")


@pytest.fixture
def queue(settings, client, database):
    """With 100 documents in the default collection."""
    queue = Queue(settings, client, database)
    queue.write(range(100))
    return queue
