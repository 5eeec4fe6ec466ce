"""The light distribution: its commands must need nothing that it does not bring."""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.checking import POTTERY
from tests.support.files import write_files

ROOT = Path(__file__).parents[2]
WHOLE, LIGHT = (
    tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
    for folder in (".", "light")
)
# In `sys.modules`, None makes an import fail.
COMMAND = """
import sys
sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))
from linkwise.cli.main import main
main()
"""


def brought_by(lines, extras=()):
    for needed in map(Requirement, lines):
        if not needed.marker or any(needed.marker.evaluate({"extra": e}) for e in ("", *extras)):
            yield canonicalize_name(needed.name)
            yield from brought_by(requires(needed.name) or (), needed.extras)


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    """Runs a command with every other library, and the service's own packages, out of reach."""
    brought = {"linkwise", *brought_by(LIGHT["dependencies"])}
    assert not brought & {"scipy", "faiss-cpu", "torch", "sqlalchemy"}
    hidden = [
        module
        for module, owners in packages_distributions().items()
        if brought.isdisjoint(map(canonicalize_name, owners))
        and module not in {"linkwise", *sys.stdlib_module_names}
    ]
    left_out = re.search(r"LEFT_OUT = (.*)", (ROOT / "light/hatch_build.py").read_text())[1]
    hidden += [f"linkwise.{name}" for name in re.findall(r"[\w.]+", left_out.replace("/", "."))]
    metadata = f"Name: linkwise-light\nVersion: {LIGHT['version']}\n"
    folder = tmp_path_factory.mktemp("light")
    write_files(folder, {"linkwise_light-0.dist-info/METADATA": metadata})

    def run(*arguments, code=0):
        command = [sys.executable, "-c", COMMAND, " ".join(hidden), *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True)
        assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    return run


def test_it_asks_for_the_same_versions_as_the_whole():
    def lines(project):
        return {*project["dependencies"]}.union(*project["optional-dependencies"].values())

    assert lines(LIGHT) <= lines(WHOLE)
    assert (LIGHT["version"], LIGHT["scripts"]) == (WHOLE["version"], WHOLE["scripts"])


def test_its_commands(light, remote, tmp_path):
    pages = {
        "a.md": "---\nteam: x\n---\n# Kiln\nIt fires the glaze.",
        "b.html": "<h1>Glaze</h1><p>Café <a href='a.md'>kiln</a>".encode("cp1252"),
    }
    where = ("--collection", remote.collection)
    assert "2 created" in light("import", write_files(tmp_path, pages), *where)
    remote.feedback("a.md", "b.html", "accept", anchor="glaze")
    assert "fires the [glaze](b.html)" in light("apply", tmp_path, "--dry-run", *where)
    assert light("mcp", *where) == ""


def test_a_check_with_repairs_and_missing_links(light, tmp_path):
    found = light("check", write_files(tmp_path, POTTERY | {"a.md": "[Clay](cley.md)"}), code=1)
    assert "cley.md -> clay.md" in found
    assert '"salt glaze" could lead to salt-glaze.md' in found


def test_a_command_of_the_service_names_the_whole_install(light):
    for command in ("serve", "migrate"):
        assert "pip install ." in light(command, code=1)
