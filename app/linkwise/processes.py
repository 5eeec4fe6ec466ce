"""The service's processes: what they start with, and children that cannot outlive them."""

import os
import resource
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from pydantic import SecretStr

from linkwise.settings import Settings

_FILES_A_VIEW = 256
_SPARE_VIEWS = 8  # those that were just replaced, and room for sockets


def allow_open_files(settings: Settings) -> None:
    """Each mapped array keeps its file open, and the usual soft limit is 256 or 1,024 files."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _FILES_A_VIEW * (settings.max_views + _SPARE_VIEWS)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


def python_command(module: str, *arguments: object) -> list[str]:
    # -P, or a file in the working folder could shadow one of our imports.
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def settings_environment(settings: Settings) -> dict[str, str]:
    """This process's environment, changed so that a child reads these very settings."""
    environment = dict(os.environ)
    for name, value in settings:
        if isinstance(value, SecretStr):
            value = value.get_secret_value()
        elif isinstance(value, tuple):
            value = ",".join(value)
        environment[f"LINKWISE_{name.upper()}"] = "" if value is None else str(value)
    return environment


@contextmanager
def guarded_process(
    command: Sequence[str],
    *,
    orphan_signal: signal.Signals,
    environment: Mapping[str, str] | None = None,
    pass_fds: Sequence[int] = (),
) -> Iterator["subprocess.Popen[bytes]"]:
    """Run a command in a process group of its own, and kill the whole group on leaving.

    If this process dies first, even by SIGKILL, a pipe closes. A tiny shell that waits on that
    pipe then sends the group `orphan_signal`.
    """
    watch = ["/bin/sh", "-c", f"read _; kill -s {orphan_signal.name.removeprefix('SIG')} 0"]
    with (
        subprocess.Popen(watch, stdin=subprocess.PIPE, process_group=0) as guard,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            env=environment,
            pass_fds=pass_fds,
            process_group=guard.pid,
        ) as process,
    ):
        try:
            yield process
        finally:
            os.killpg(guard.pid, signal.SIGKILL)


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    hint = ", perhaps for lack of memory" if status == -signal.SIGKILL else ""
    return f"was killed by signal {-status} ({signal.strsignal(-status)}){hint}"
