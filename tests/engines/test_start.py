import sys

import pytest

from benchmarks.client import free_port
from benchmarks.service import answering

pytestmark = pytest.mark.engines


def test_a_server_that_ends_as_it_starts_is_reported_with_its_output(tmp_path):
    command = [sys.executable, "-c", "raise SystemExit('no Java here')"]
    with (
        pytest.raises(RuntimeError, match="ended as it started:\nno Java here"),
        answering(command, tmp_path / "log", free_port(), "/"),
    ):
        pass
