"""Each real generator builds a site, and judges what is read from its sources."""

import os
import subprocess
from pathlib import Path

import pytest

from benchmarks.check.builds import build
from tests.generators.comparison import compare
from tests.support.files import write_files
from tests.support.sites import documents_of, open_site
from tests.support.unpublished import BUILT, cases, numbered

pytestmark = pytest.mark.generators
SITES = Path(__file__).parent / "sites"
COMMANDS = {
    "hugo": "hugo --destination",
    "jekyll": "jekyll build --destination",
    "mkdocs": "mkdocs build --site-dir",
    "sphinx": "sphinx-build -D html_copy_source=0 .",
    "mdbook": "mdbook build --dest-dir",
}


@pytest.mark.parametrize("name", ["mkdocs", "sphinx", "hugo", "hugo:blackfriday", "mdbook"])
def test_links_and_heading_ids_are_the_generators(tmp_path, pytestconfig, name):
    name, _, kind_of_id = name.partition(":")
    text = (SITES / f"{name}.txt").read_text()
    text = text.replace("@@HEADINGS@@", (SITES / "headings.md").read_text())
    files = dict(part.split("\n", 1) for part in text.split("==> ")[1:])
    if kind_of_id:
        files["hugo.toml"] += f'[markup.goldmark.parser]\nautoIDType = "{kind_of_id}"\n'
    folder = open_site(tmp_path / "site", files)
    tools = pytestconfig.rootpath / ".generators/bin"
    result = compare(folder, build(folder.site, tmp_path / "out", tools))
    differences = {
        "not built": result.unbuilt,
        "not read": result.unread,
        "missed": (result.links.built - result.links.read)
        | (result.headings.built - result.headings.read),
        "wrong": (result.links.read - result.links.built)
        | (result.headings.read - result.headings.built),
    }
    assert not any(differences.values()), str(differences)
    assert len(result.links.built) > 20 and len(result.headings.built) > 15


@pytest.mark.parametrize("name", cases(BUILT))
def test_the_pages_read_are_those_built(tmp_path, pytestconfig, name):
    files, words = numbered(cases(BUILT)[name])
    home, out = write_files(tmp_path / "site", files), tmp_path / "out"
    read = documents_of(open_site(home))
    tools = [str(pytestconfig.rootpath / ".generators" / each) for each in ("bin", "conda/bin")]
    done = subprocess.run(
        [*COMMANDS[name.partition(":")[0]].split(), out],
        cwd=home,
        env=os.environ | {"PATH": os.pathsep.join([*tools, os.environ["PATH"]])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    built = "".join(file.read_text() for kind in ("html", "txt") for file in out.rglob(f"*.{kind}"))
    assert read.keys() == {id for id, word in words.items() if word in built}
