"""The real PgBouncer, in transaction mode, between the service and PostgreSQL."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from benchmarks.client import free_port
from benchmarks.postgres import USER
from linkwise.settings import Settings
from linkwise.store.collections import read_collection
from linkwise.store.database import Database
from tests.support import drill
from tests.support.api import open_client
from tests.support.postgres import find_program
from tests.support.processes import started, wait_for

CONFIGURATION = """
[databases]
* = host=127.0.0.1 port={server} user=linkwise
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""


@pytest.fixture
def pooled(postgres, tmp_path):
    """Settings on an empty database, whose few connections take turns."""
    program, port = find_program("pgbouncer", "/usr/sbin"), free_port()
    file = postgres.folder / "pgbouncer.ini"
    file.write_text(CONFIGURATION.format(server=postgres.port, port=port))
    url = f"postgresql://linkwise@127.0.0.1:{port}/{postgres.create_database()}"
    settings = Settings(data_dir=tmp_path, database_url=url, auto_train=False)

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with started([program, *(["--user", USER] if USER else []), file], settings):
        wait_for(is_listening, "PgBouncer")
        yield settings


def test_migrations_writes_reads_and_jobs_pass_through_it(pooled):
    def write_and_find(number):
        drill.write(client, [{"id": f"note-{number}", "text": f"w{number}x"}])
        return drill.search(client, f"w{number}x")

    database = Database(pooled)
    database.migrate()
    with open_client(pooled) as client, ThreadPoolExecutor(4) as pool:
        drill.write(client, drill.pages())
        drill.train_here(client, pooled)
        assert list(pool.map(write_and_find, range(40))) == [{f"note-{n}"} for n in range(40)]
        assert drill.served_version(client) == 1


def test_a_direct_connection_still_prepares_its_statements(postgres_settings):
    database = Database(postgres_settings)
    for _ in range(10):
        read_collection(database, "default")
    prepared = sa.select(sa.column("statement")).select_from(sa.table("pg_prepared_statements"))
    assert any("FROM collections" in statement for (statement,) in database.fetch_rows(prepared))
    database.close()
