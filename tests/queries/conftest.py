import shutil

import pytest

from linkwise.settings import Settings
from tests.support.api import open_client
from tests.support.jobs import train
from tests.support.wiki import BOTH_MODELS, pages, post


@pytest.fixture(scope="session")
def _trained_folder(tmp_path_factory, _sqlite_template):
    folder = tmp_path_factory.mktemp("trained") / "data"
    shutil.copytree(_sqlite_template, folder)
    settings = Settings(data_dir=folder, auto_train=False)
    with open_client(settings) as client:
        post(client, "/documents", pages())
        train(client, settings, BOTH_MODELS, skip=())
    return folder


@pytest.fixture
def wiki_settings(tmp_path, _trained_folder):
    shutil.copytree(_trained_folder, tmp_path / "wiki")
    return Settings(data_dir=tmp_path / "wiki", auto_train=False)


@pytest.fixture
def wiki(wiki_settings):
    """A client on its own copy of the trained wiki, digest included."""
    with open_client(wiki_settings) as client:
        yield client
