import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from linkwise.cli.supervisor import running_service
from linkwise.errors import InvalidInputError
from linkwise.processes import settings_environment
from linkwise.settings import Settings
from tests.support import drill
from tests.support.processes import is_alive, run_command, serving, wait_for

API = "linkwise.cli.api_process"


def has_loaded(process, library):
    return any(library in Path(region.path).parts for region in process.memory_maps())


def test_serve_trains_by_itself_restarts_its_worker_and_stops_on_ctrl_c(tmp_path):
    settings = Settings(data_dir=tmp_path / "new", quiet_seconds=0.1)
    with serving(settings, "--workers", "2") as server:
        (worker,) = server.descendants("linkwise_worker")
        worker.kill()
        drill.write(server.client, drill.pages())
        wait_for(lambda: server.client.get("/models").json()["active"], "automatic training")
        assert drill.served_version(server.client) == 1
        assert "The worker was killed by signal 9" in server.log()
        assert server.client.get("/jobs").json()["workers"] >= 1  # the killed one may still count

        apis, (worker,) = server.descendants(API), server.descendants("linkwise_worker")
        assert [api.environ()["OMP_NUM_THREADS"] for api in apis] == ["1", "1"]
        if sys.platform == "linux":
            assert has_loaded(apis[0], "faiss")
            assert not any(has_loaded(process, "torch") for process in (*apis, worker))
            assert not has_loaded(worker, "faiss")
            assert not has_loaded(server.process, "numpy")

        family = server.descendants()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0
        wait_for(lambda: not any(map(is_alive, family)), "every child to end")
        assert "Traceback" not in server.log()


def test_children_get_the_flags_and_do_not_outlive_a_killed_supervisor(sqlite_settings):
    with serving(sqlite_settings, "--allow-anonymous") as server:
        assert server.client.get("/jobs", headers={"Host": "linkwise.example"}).status_code == 200
        family = server.descendants()
        server.process.kill()
        wait_for(lambda: not any(map(is_alive, family)), "every child to end")
    assert len(family) >= 2


def refusal(settings, *arguments, **environment):
    done = run_command(settings, *arguments, environment=environment)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_a_busy_port_gets_one_line(sqlite_settings):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        line = refusal(sqlite_settings, "serve", "--port", port)
    assert f"127.0.0.1:{port}: Address already in use" in line


def test_without_a_key_only_loopback_is_served(sqlite_settings, monkeypatch):
    monkeypatch.delattr(socket, "create_server")  # so that not even a failing test listens there
    with pytest.raises(InvalidInputError, match="LINKWISE_API_KEY, or pass --allow-anonymous"):
        running_service(sqlite_settings, host="0.0.0.0", port=0).__enter__()


@pytest.mark.parametrize(
    ("name", "value"),
    [("LINKWISE_KEEP_VERSIONS", "0"), ("LINKWISE_DATABASE_URL", "mysql://a:pw@b")],
)
def test_a_bad_setting_gets_one_line_without_its_value(sqlite_settings, name, value):
    line = refusal(sqlite_settings, "serve", "--port", 0, **{name: value})
    assert name in line and "pw" not in line


def test_children_read_the_settings_that_their_parent_has(tmp_path, monkeypatch):
    given = Settings(
        data_dir=tmp_path, api_key="k", cors_origins="http://a,http://b", auto_train=False
    )
    monkeypatch.setenv("LINKWISE_ENCODER", "set later")
    for name, value in settings_environment(given).items():
        monkeypatch.setenv(name, value)
    assert Settings() == given


def test_help_loads_no_heavy_library():
    code = "import sys, linkwise.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "sqlalchemy", "fastapi", "pydantic", "httpx"} & set(loaded)
