import pytest

from tests.support.api import open_client


@pytest.fixture
def sqlite_client(sqlite_settings):
    """For what is decided before any database is reached."""
    with open_client(sqlite_settings) as client:
        yield client
