import os
import shutil

import pytest

from linkwise.models.encoder.files import find_model
from linkwise.models.encoder.interface import EncoderError
from linkwise.settings import Settings
from tests.support.api import open_client, store
from tests.support.encoder import MODEL
from tests.support.jobs import run_jobs, train
from tests.support.wiki import pages


@pytest.fixture
def api(sqlite_settings):
    with open_client(sqlite_settings) as client:
        yield client


@pytest.fixture(scope="session")
def _geld_settings(tmp_path_factory, _sqlite_template):
    folder = shutil.copytree(_sqlite_template, tmp_path_factory.mktemp("geld") / "data")
    settings = Settings(data_dir=folder, auto_train=False)
    with open_client(settings) as client:
        store(client, *pages())
        train(client, settings)
    return settings


@pytest.fixture
def trained(tmp_path, _geld_settings):
    """A client on its own copy of the wiki, with GELD alone."""
    copy = shutil.copytree(_geld_settings.data_dir, tmp_path / "trained")
    with open_client(_geld_settings, data_dir=copy) as client:
        yield client


@pytest.fixture(scope="session")
def model_folder():
    try:
        return find_model(MODEL, download=True)[0]
    except EncoderError as error:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(error.detail)


@pytest.fixture
def on(sqlite_settings, model_folder):
    return sqlite_settings.model_copy(update={"encoder": MODEL})


@pytest.fixture(params=["unmerged", "merged", "folded"])
def put(request, api, sqlite_settings):
    """Stores documents, which are then served from the segment of their write, from a merge in the
    API's process, or from the worker's base. Only in the second case is a later write merged."""
    if request.param != "merged":
        request.getfixturevalue("unmerged")

    def put(*documents):
        store(api, *documents)
        if request.param == "folded":
            run_jobs(sqlite_settings, fold=True, skip=["digest"])

    return put
