"""Starting the API processes and the worker, restarting any that dies, and stopping them all.

This process lives as long as the service, so it loads no database driver, NumPy or web framework.
"""

import logging
import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_address

from linkwise.errors import InvalidInputError, LinkwiseError
from linkwise.processes import describe_exit, guarded_process, python_command, settings_environment
from linkwise.settings import Settings

log = logging.getLogger(__name__)

DRAIN_SECONDS = 25
LONGEST_RESTART_PAUSE = 30.0
# Requests are the unit of parallelism. These must be set before the libraries load.
SINGLE_THREADED = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Service:
    url: str
    stopping: threading.Event = field(default_factory=threading.Event)
    api_has_exited: threading.Event = field(default_factory=threading.Event)

    def wait(self) -> None:
        """Serve until Ctrl-C or SIGTERM."""
        with suppress(KeyboardInterrupt):
            self.stopping.wait()


@contextmanager
def running_service(
    settings: Settings,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    worker: bool = True,
) -> Iterator[Service]:
    """Migrate, start, and yield once `/readyz` passes. Leaving drains and stops every child.

    Port 0 takes a free one. Inside, SIGTERM raises `KeyboardInterrupt`, as Ctrl-C does.
    """
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(settings, host, port))
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGINT):
                previous = signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, previous)
        environment = settings_environment(settings)
        _migrate(environment)
        metrics = stack.enter_context(tempfile.TemporaryDirectory(prefix="linkwise-metrics-"))
        service = Service(f"http://{_address(listener)}")
        api = _Child(
            "An API process",
            python_command("linkwise.cli.api_process", listener.fileno()),
            environment | SINGLE_THREADED | {"PROMETHEUS_MULTIPROC_DIR": metrics},
            pass_fds=[listener.fileno()],
            exited=service.api_has_exited,
        )
        children = [api] * workers
        if worker:
            children.append(_Child("The worker", python_command("linkwise_worker"), environment))
        for child in children:
            keeper = threading.Thread(target=child.keep_alive, args=[service.stopping], daemon=True)
            keeper.start()
            stack.callback(keeper.join)
            stack.callback(service.stopping.set)
        stack.callback(_stop_listening, service, listener)
        _await_readiness(service, _address(listener))
        yield service


@dataclass(frozen=True)
class _Child:
    name: str
    command: Sequence[str]
    environment: dict[str, str]
    pass_fds: Sequence[int] = ()
    exited: threading.Event = field(default_factory=threading.Event)

    def keep_alive(self, stopping: threading.Event) -> None:
        pause = 0.0
        while not stopping.wait(pause):
            started = time.monotonic()
            try:
                ending = describe_exit(self._run(stopping))
            except OSError as error:
                ending = f"could not be started: {error}"
            self.exited.set()
            crashing = time.monotonic() - started < LONGEST_RESTART_PAUSE
            pause = min(2 * pause + 0.25, LONGEST_RESTART_PAUSE) if crashing else 0
            if not stopping.is_set():
                log.error("%s %s. Starting another.", self.name, ending)

    def _run(self, stopping: threading.Event) -> int:
        with guarded_process(
            self.command,
            orphan_signal=signal.SIGTERM,
            environment=self.environment,
            pass_fds=self.pass_fds,
        ) as process:
            while process.poll() is None and not stopping.wait(0.2):
                pass
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(DRAIN_SECONDS + 2)
        return process.returncode


def _listen(settings: Settings, host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        protected = settings.has_key or settings.allow_anonymous
        if not protected and not ip_address(address[0]).is_loopback:
            raise InvalidInputError(
                f"Anyone who can reach {host} could read and delete your documents. "
                "Set LINKWISE_API_KEY, or pass --allow-anonymous."
            )
        return socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        cause = (
            error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        )
        raise LinkwiseError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host."
        ) from error


def _stop_listening(service: Service, listener: socket.socket) -> None:
    """Once the API processes close their copies too, callers are refused, not left waiting."""
    service.stopping.set()
    listener.close()


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _migrate(environment: dict[str, str]) -> None:
    command = python_command("linkwise", "migrate")
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise LinkwiseError(done.stderr.strip() or f"Migrating {describe_exit(done.returncode)}.")


def _await_readiness(service: Service, address: str) -> None:
    while not service.api_has_exited.wait(0.1):
        with suppress(OSError, HTTPException), closing(HTTPConnection(address, timeout=2)) as probe:
            probe.request("GET", "/readyz")
            if probe.getresponse().status == 200:
                return
            time.sleep(0.4)
    raise LinkwiseError("The API could not start. The lines above give the cause.")
