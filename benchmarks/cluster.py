"""A real Ray cluster on loopback: a head without cores, and nodes of one core each."""

import os
import secrets
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest import mock

import psutil

from benchmarks.client import answers, free_port
from benchmarks.processes import wait_for

# Ray reads these once in a process, and every process that connects inherits them.
_VARIABLES = {
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # or it would report that it is not reporting
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or Ray swaps 127.0.0.1 for an outward address
    "GRPC_ENABLE_FORK_SUPPORT": "0",  # or the head's process for a client may die as it is forked
}


class Cluster:
    def __init__(self, folder: Path, store_bytes: int, environment: Mapping[str, str]) -> None:
        from ray import cluster_utils

        self._nodes = cluster_utils.Cluster()
        self._folder, self._store_bytes, self._environment = folder, store_bytes, environment
        self._client_port = free_port()
        self._head = self._add(
            num_cpus=0, include_dashboard=False, ray_client_server_port=self._client_port
        )
        self.address: str = self._nodes.address

    @cached_property
    def client_address(self) -> str:
        """The head listens for `ray://` clients some seconds after it has started."""
        wait_for(lambda: answers(self._client_port), "the head")
        return f"ray://127.0.0.1:{self._client_port}"

    def add_node(self, core: int | None = None) -> Any:
        """`core` holds it to that one of the machine's."""
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, cores if core is None else {core})
        try:
            return self._add(num_cpus=1)
        finally:
            os.sched_setaffinity(0, cores)

    def processes(self, node: Any = None) -> list[psutil.Process]:
        """Of one node, or of all."""
        found = []
        for each in [node] if node else self._nodes.list_all_nodes():
            for _, started in each.live_processes():
                with suppress(psutil.NoSuchProcess):
                    process = psutil.Process(started.pid)
                    found += [process, *process.children(recursive=True)]
        return found

    def kill(self, node: Any) -> None:
        """As if its machine had lost power."""
        for process in self.processes(node):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._nodes.remove_node(node, allow_graceful=False)

    def close(self) -> None:
        for node in [*self._nodes.worker_nodes, self._head]:
            self.kill(node)
        self._nodes.shutdown()

    def _add(self, **options: object) -> Any:
        home = Path(tempfile.mkdtemp(dir=self._folder))
        # Without this file, a head asks the clouds' metadata addresses where it runs.
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        with mock.patch.dict(os.environ, self._environment, HOME=str(home)):
            return self._nodes.add_node(
                node_ip_address="127.0.0.1", object_store_memory=self._store_bytes, **options
            )


@contextmanager
def ray_cluster(store_bytes: int, environment: Mapping[str, str] = {}) -> Iterator[Cluster]:
    """With its head alone. `store_bytes` is the size of each node's object store."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        mock.patch.dict(os.environ, _VARIABLES, RAY_TMPDIR=folder),
    ):
        cluster = Cluster(Path(folder), store_bytes, environment)
        try:
            yield cluster
        finally:
            cluster.close()
