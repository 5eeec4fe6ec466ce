"""Train a generated collection on a Ray cluster of one-core nodes, beside the local pool."""

import argparse
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import orjson

from benchmarks.cluster import ray_cluster
from benchmarks.scale.__main__ import load
from benchmarks.scale.generate import Generated
from benchmarks.service import MB, serving
from benchmarks.tables import print_table

_STORE_BYTES = 4096 * MB
# An automatic merge runs on the worker, and would take the cores that stand in for the nodes.
_NO_MERGE = dict.fromkeys(("quiet_seconds", "backlog_documents", "backlog_bytes"), str(10**12))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scale.sharding", description=__doc__)
    parser.add_argument("documents", type=int)
    parser.add_argument("nodes", type=int, nargs="+", help="for each run; 0 is the local pool")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        loaded = Path(scratch, "loaded")
        loaded.mkdir()
        load(loaded, Generated(arguments.documents, 100))
        runs = [dict(_run(loaded, nodes)) for nodes in arguments.nodes]
    print_table(
        f"{arguments.documents:,} documents",
        ["Nodes", *(str(nodes or "Local") for nodes in arguments.nodes)],
        ([label, *(run.get(label, "") for run in runs)] for label in runs[0]),
    )


def _run(loaded: Path, nodes: int) -> Iterator[tuple[str, str]]:
    folder = shutil.copytree(loaded, loaded.with_name("run"))
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        cluster = stack.enter_context(ray_cluster(_STORE_BYTES)) if nodes else None
        for core in range(nodes) if cluster else ():
            cluster.add_node(core)
        address = cluster.address if cluster else None
        server = serving(folder, ray_address=address, log_level="debug", **_NO_MERGE)
        service = stack.enter_context(server)
        with service.worker_memory(cluster.processes if cluster else list) as memory:
            started = time.perf_counter()
            service.await_job("train")
            yield "Training job, s", f"{time.perf_counter() - started:,.0f}"
        yield "Largest process's private memory, MB", f"{memory.private:,.0f}"
        (version,) = service.call("GET", "/models")["results"]
        recalls = (
            task["methods"]["ranker"]["recall_at_10"] for task in version["quality"].values()
        )
        yield "Recall@10, stored / unseen", " / ".join(f"{recall:.3f}" for recall in recalls)
        seconds = _stage_seconds(folder / "linkwise.log")
    yield from ((f"Stage {stage}, s", f"{own:,.0f}") for stage, own in seconds.items())
    yield "All sharded stages, s", f"{sum(seconds.values()):,.0f}"


def _stage_seconds(log: Path) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)
    for line in log.read_text().splitlines():
        if '"logger": "linkwise.arrays.shards"' in line:
            entry = orjson.loads(line)
            seconds[entry["stage"]] += entry["seconds"]
    return seconds


if __name__ == "__main__":
    main()
