"""The reference pages list all that the code has, and nothing else."""

import re
from pathlib import Path

from linkwise.settings import Settings

ROOT = Path(__file__).parents[2]


def test_every_error_code_is_documented():
    sources = [*ROOT.glob("app/**/*.py"), *ROOT.glob("workers/**/*.py")]
    used = {
        code
        for source in sources
        for code in re.findall(r'\bcode ?= ?"(\w+)"', source.read_text(encoding="utf-8"))
    }
    page = (ROOT / "docs/errors.md").read_text(encoding="utf-8")
    in_tables = re.findall(r"^(?:\| \d+ )?\| `(\w+)` \|", page, re.MULTILINE)
    assert {*in_tables, *re.findall(r"`(\w+)` \(\d{3}\)", page)} - {"code"} == used


def test_every_setting_is_documented_with_its_default():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    documented = dict(re.findall(r"^\| `LINKWISE_(\w+)` \| (?:`(.*?)`)?", page, re.MULTILINE))
    del documented["URL"]  # the client's
    assert documented == {
        name.upper(): "" if field.default in (None, ()) else str(field.default).lower()
        for name, field in Settings.model_fields.items()
    }
