"""Real `linkwise serve` and worker processes, on free loopback ports."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks import processes
from benchmarks.client import free_port
from benchmarks.processes import DEADLINE, is_alive, wait_for
from linkwise.processes import python_command, settings_environment

__all__ = ["await_job", "is_alive", "run_command", "serving", "started", "wait_for"]


@dataclass
class Server(processes.Running):
    port: int
    url: str
    client: httpx.Client

    def is_ready(self):
        return self.answers("/readyz")

    def answers(self, path="/healthz"):
        return self.is_answering(self.port, path)

    def await_job(self, job_id):
        return await_job(self.client, job_id)


def await_job(client, job_id):
    """The job, once it has ended."""

    def ended():
        job = client.get(f"/jobs/{job_id}").json()
        return job if job.get("finished_at") else None

    return wait_for(ended, f"job {job_id}")


@contextmanager
def started(command, settings, environment=None):
    """On leaving, the process and all below it are killed. A failing test shows their log."""
    variables = settings_environment(settings)
    roots = [str(Path(__file__).parents[2]), variables.get("PYTHONPATH")]
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, roots))
    with tempfile.TemporaryDirectory() as folder:
        variables |= {"TMPDIR": folder, **(environment or {})}
        (log := Path(folder, "log")).touch()
        try:
            with processes.started(command, log, env=variables) as running:
                yield running
        finally:
            print(log.read_text(errors="replace")[-20_000:])


@contextmanager
def serving(settings, *options, environment=None, ready=True, prefix=(), port=None):
    """`linkwise serve`, with `options` such as "--no-worker". Its `client` sends the write key."""
    port = port or free_port()
    command = [*prefix, *python_command("linkwise", "serve", "--port", port, *options)]
    key = settings.api_key and settings.api_key.get_secret_value()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    url = f"http://127.0.0.1:{port}"
    with (
        started(command, settings, environment) as running,
        httpx.Client(base_url=url, headers=headers, timeout=DEADLINE, trust_env=False) as client,
    ):
        server = Server(running.process, running.log_file, port, url, client)
        if ready:
            wait_for(server.is_ready, "the server")
        yield server


def run_command(settings, *arguments, environment=None):
    """Run `linkwise ARGUMENTS` to its end."""
    return subprocess.run(
        python_command("linkwise", *arguments),
        env=settings_environment(settings) | (environment or {}),
        capture_output=True,
        text=True,
        timeout=DEADLINE,
    )
