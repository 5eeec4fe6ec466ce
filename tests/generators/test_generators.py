"""Each real generator builds a site, and judges what is read from its sources."""

from pathlib import Path

import pytest

from benchmarks.sites.builds import build
from benchmarks.sites.comparison import compare
from tests.support.sites import open_site

pytestmark = pytest.mark.generators
SITES = Path(__file__).parent / "sites"


@pytest.mark.parametrize("name", ["mkdocs", "sphinx", "hugo", "mdbook"])
def test_links_and_heading_ids_are_the_generators(tmp_path, pytestconfig, name):
    text = (SITES / f"{name}.txt").read_text()
    text = text.replace("@@HEADINGS@@", (SITES / "headings.md").read_text())
    files = dict(part.split("\n", 1) for part in text.split("==> ")[1:])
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
