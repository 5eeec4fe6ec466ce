"""Where pysqlite3 has no wheel, the SQLite that came with Python is used."""

import subprocess
import sys
import time

import pytest

from linkwise.errors import InvalidInputError
from linkwise.processes import settings_environment
from linkwise.settings import Settings
from linkwise.store import engines
from linkwise.store.database import Database

QUEUE_A_JOB = """
import sys
sys.modules["pysqlite3"] = None
from linkwise.settings import Settings
from linkwise.store import collections, database, jobs, leases
db = database.Database(Settings())
with db.writing() as connection:
    new = collections.lock_collection(connection, "new", create=True)
    jobs.queue_job(connection, new, jobs.JobKind.FOLD, automatic=True)
job = leases.claim_job(db, [jobs.JobKind.FOLD], "lease", 0.5)
print(job.created_at, job.held_until - job.started_at)
"""


def test_it_writes_and_keeps_time_without_pysqlite3(sqlite_settings):
    before, environment = time.time(), settings_environment(sqlite_settings)
    printed = subprocess.check_output([sys.executable, "-c", QUEUE_A_JOB], env=environment)
    created, held = map(float, printed.split())
    assert before < created < time.time()
    assert held == pytest.approx(0.5, abs=0.001)


def test_one_that_is_too_old_is_refused_by_its_version(tmp_path, monkeypatch):
    monkeypatch.setattr(engines.sqlite, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(engines.sqlite, "sqlite_version", "3.34.1")
    with pytest.raises(InvalidInputError, match=r"has SQLite 3\.34\.1.*needs 3\.35 or later"):
        Database(Settings(data_dir=tmp_path))
    Database(Settings(database_url="postgresql://linkwise@127.0.0.1/linkwise"))
