import shutil

import pytest

from linkwise.settings import Settings
from tests.support.api import open_client
from tests.support.glossary import SMALL_MODELS, glossary
from tests.support.jobs import train
from tests.support.wiki import post


@pytest.fixture(scope="session")
def written():
    return glossary()


@pytest.fixture(scope="session")
def _learnt_folder(tmp_path_factory, _sqlite_template, written):
    folder = tmp_path_factory.mktemp("learnt") / "data"
    shutil.copytree(_sqlite_template, folder)
    settings = Settings(data_dir=folder, auto_train=False)
    with open_client(settings) as client:
        post(client, "/documents", written.entries)
        train(client, settings, SMALL_MODELS)
    return folder


@pytest.fixture
def learnt(tmp_path, _learnt_folder):
    """A client on its own copy of the trained glossary."""
    shutil.copytree(_learnt_folder, tmp_path / "glossary")
    with open_client(Settings(data_dir=tmp_path / "glossary", auto_train=False)) as client:
        yield client


@pytest.fixture
def untrained(sqlite_settings):
    with open_client(sqlite_settings) as client:
        yield client
