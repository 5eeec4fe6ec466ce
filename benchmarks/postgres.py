"""A throwaway PostgreSQL server on loopback. The tests use it too."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.client import free_port

# PostgreSQL and PgBouncer refuse to run as root.
USER = "nobody" if os.geteuid() == 0 else None


class Postgres:
    def __init__(self, folder: Path, binaries: Path, options: str) -> None:
        self.folder, self.binaries, self.port = folder, binaries, free_port()
        self._options, self._numbers = options, count()
        if USER:
            shutil.chown(folder, USER)
        self._run("initdb", "-U", "linkwise", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k '' {self._options}"
        self._run("pg_ctl", "start", "-w", "-l", str(self.folder / "log"), "-o", options)

    def stop(self, mode: str = "fast") -> None:
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def url(self, name: str) -> str:
        return f"postgresql://linkwise@127.0.0.1:{self.port}/{name}"

    def create_database(self, template: str = "template0", encoding: str = "UTF8") -> str:
        """Returns the new database's name."""
        name = f"test_{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template} ENCODING '{encoding}'")
        return name

    def drop_database(self, name: str) -> None:
        self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    @property
    def running(self) -> bool:
        return (self.folder / "data" / "postmaster.pid").exists()

    def _execute(self, statement: str) -> None:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program: str, *arguments: str) -> None:
        command = [self.binaries / program, "-D", self.folder / "data", *arguments]
        done = subprocess.run(command, user=USER, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, f"{program} failed: {done.stdout}{done.stderr}"


@contextmanager
def serving(binaries: Path, options: str = "") -> Iterator[Postgres]:
    """`binaries` is the folder that holds `initdb`. The caller may stop and start the server."""
    # Not under pytest's folder, which only its owner may enter.
    with TemporaryDirectory(prefix="linkwise-postgres-") as folder:
        server = Postgres(Path(folder), binaries.absolute(), options)
        server.start()
        try:
            yield server
        finally:
            if server.running:
                server.stop("immediate")
