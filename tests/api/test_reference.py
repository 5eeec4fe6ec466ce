"""The OpenAPI page and `--help` list all that the code has."""

import re
from pathlib import Path

from typer.testing import CliRunner

from linkwise.cli.main import app
from linkwise.settings import Settings

ROOT = Path(__file__).parents[2]


def test_every_error_code_is_documented(sqlite_client):
    sources = [*ROOT.glob("app/**/*.py"), *ROOT.glob("workers/**/*.py")]
    used = {
        code
        for source in sources
        for code in re.findall(r'\bcode ?= ?"(\w+)"', source.read_text(encoding="utf-8"))
    }
    page = sqlite_client.get("/openapi.json").json()["info"]["description"]
    in_tables = re.findall(r"^(?:\| \d+ )?\| `(\w+)` \|", page, re.MULTILINE)
    assert {*in_tables, *re.findall(r"`(\w+)` \(\d{3}\)", page)} - {"code"} == used


def test_every_setting_is_explained_with_its_default():
    page = CliRunner().invoke(app, ["serve", "--help"]).stdout
    explained = dict(re.findall(r"^LINKWISE_(\w+)=(.*)\n    .+\.$", page, re.MULTILINE))
    assert [*explained] == [name.upper() for name in Settings.model_fields]
    assert [explained[name] for name in ("API_KEY", "AUTO_TRAIN", "KEEP_VERSIONS")] == [
        "",
        "true",
        "3",
    ]
