import pytest

from tests.support import drill
from tests.support.api import open_client
from tests.support.gates import Gates


@pytest.fixture
def gates(tmp_path):
    return Gates(tmp_path / "gates")


@pytest.fixture
def trained(settings):
    """An in-process API over the small wiki, with version 1 trained."""
    with open_client(settings) as client:
        drill.write(client, drill.pages())
        drill.train_here(client, settings)
        yield client
