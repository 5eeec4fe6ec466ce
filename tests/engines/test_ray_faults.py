"""What a job is told when a real Ray cluster cannot run its shards."""

from contextlib import contextmanager

import pytest

from benchmarks.cluster import ray_cluster
from linkwise.errors import LinkwiseError, TrainingError, UnavailableError
from linkwise.installation import release
from linkwise.settings import MB
from linkwise_worker.loop.attempt import explain

pytestmark = pytest.mark.engines

CLIENTS_SERVERS_DIE = """
import os, sys
if "--mode=specific-server" in sys.orig_argv:
    os._exit(1)
"""


@contextmanager
def connected(address):
    import ray  # it reads the cluster's variables as it loads

    from linkwise_worker import ray_pool

    try:
        yield ray_pool, ray_pool.connect(address)
    finally:
        ray.shutdown()


def test_each_fault_is_named_and_the_pool_works_afterwards(monkeypatch):
    with ray_cluster(100 * MB) as cluster, connected(cluster.address) as (module, pool):

        def numbers(*texts):
            return list(pool.map(int, texts, "in turn"))

        with monkeypatch.context() as patch:
            patch.setattr(module, "_POLL_SECONDS", 0.1)
            patch.setattr(module, "_SECONDS_WITHOUT_CORES", 0.5)
            with pytest.raises(TrainingError, match=f"at {cluster.address} has no node with a CPU"):
                numbers("1")

        cluster.add_node()
        assert numbers("1", "2") == [1, 2]
        with pytest.raises(UnavailableError, match=r"A task failed .* ValueError: .* 'two'$"):
            numbers("1", "two")

        with monkeypatch.context() as patch:
            patch.setattr(module, "_code", lambda: ("9.9", 99))
            both = rf"node has Linkwise {release()} .* the worker has 9\.9 \(layout 99\)"
            with pytest.raises(TrainingError, match=both):
                numbers("1")
        assert numbers("3") == [3]


def test_a_connection_that_dies_as_it_opens_is_worth_another_attempt(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(CLIENTS_SERVERS_DIE)
    head = {"PYTHONPATH": str(tmp_path), "RAY_CLIENT_SERVER_CHECK_CHANNEL_TIMEOUT_S": "1"}
    with (
        ray_cluster(100 * MB, head) as cluster,
        pytest.raises(LinkwiseError) as raised,
        connected(cluster.client_address),
    ):
        pass
    error, retry = explain(raised.value, tmp_path)
    assert retry
    assert error.startswith(
        f"The Ray cluster at {cluster.client_address} could not open a connection."
    )
    assert "ray_client_server" in error  # the head's log that has the cause
    assert "Traceback" not in error
