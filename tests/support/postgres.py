"""A throwaway PostgreSQL server on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest


def find_binaries():
    """The folder that holds `initdb`. Without one the test is skipped; in CI it fails."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if initdb := (installed[-1] if installed else shutil.which("initdb")):
        return Path(initdb).parent
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail("PostgreSQL is not installed, and CI must test against it")
    pytest.skip("PostgreSQL is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, folder, binaries):
        self.folder = folder
        self.binaries = binaries
        self.port = free_port()
        self._numbers = itertools.count()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-U", "linkwise", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")

    def start(self):
        options = (
            f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' "
            "-c fsync=off -c shared_buffers=32MB"
        )
        self._run("pg_ctl", "start", "-w", "-l", str(self.folder / "log"), "-o", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def url(self, name):
        return f"postgresql://linkwise@127.0.0.1:{self.port}/{name}"

    def create_database(self, template="template0", encoding="UTF8"):
        """Returns the new database's name."""
        name = f"test_{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template} ENCODING '{encoding}'")
        return name

    def drop_database(self, name):
        self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    @property
    def running(self):
        return (self.folder / "data" / "postmaster.pid").exists()

    def _execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [self.binaries / program, "-D", self.folder / "data", *arguments]
        done = subprocess.run(
            command, user=self._user, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{program} failed: {done.stdout}{done.stderr}"


@contextmanager
def running_postgres():
    """A server of the caller's own, which it may stop and start."""
    binaries = find_binaries()
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="linkwise-postgres-") as folder:
        server = Postgres(Path(folder), binaries)
        server.start()
        try:
            yield server
        finally:
            if server.running:
                server.stop("immediate")
