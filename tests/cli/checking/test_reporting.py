import os
import shlex
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from linkwise.cli.main import app
from tests.support.checking import POTTERY, Checked, prose


def places(findings):
    return [(f["file"], f["line"], f["column"], f["text"], f["target"]) for f in findings]


def test_a_missing_link_has_its_place_and_fails_nothing(tmp_path):
    kiln = f"---\ntitle: Kiln\n---\n`salt glaze`\n\n{prose('kiln')}\n\n"
    kiln += "> Ça **fires** salt glaze in a day.\n"
    site = Checked(tmp_path, POTTERY | {"kiln.md": kiln.replace("\n", "\r\n").encode("utf-8-sig")})
    assert places(site.missing()) == [("kiln.md", 8, 16, "salt glaze", "salt-glaze.md")]
    assert site.run().exit_code == 0
    assert site.missing("--min-score", "1") == []


def test_a_link_that_needs_a_repair_is_not_also_missing(tmp_path):
    kiln = POTTERY["kiln.md"] + "\n[More](salt-glace.md)"
    assert Checked(tmp_path, POTTERY | {"kiln.md": kiln}).missing() == []


def test_a_page_whose_name_is_not_utf8_is_checked_with_the_others(tmp_path):
    site = Checked(tmp_path, POTTERY | {os.fsdecode(b"caf\xe9.md"): "[Menu](menu.md)"})
    found = [(f["kind"], f["file"]) for f in site.report()["findings"]]
    assert found == [("broken", "caf\ufffd.md"), ("missing", "kiln.md")]


def test_a_change_hears_of_the_pages_that_should_link_to_its_new_one(tmp_path):
    site = Checked(
        tmp_path, {id: text for id, text in POTTERY.items() if "salt" not in id}
    ).commit()
    site.write(POTTERY)
    assert [f["file"] for f in site.missing("--changed-since", "HEAD")] == ["kiln.md"]
    assert site.commit().missing("--changed-since", "HEAD") == []


@pytest.mark.parametrize(
    ("name", "source", "left"),
    [
        ("a.md", "[x](x.md) <!-- linkwise-ignore -->\n[y](y.md)", ["y.md"]),
        ("a.md", "<!-- linkwise-ignore: built -->\n\n[x](x.md)\n[z](z.md)\n\n[y](y.md)", ["y.md"]),
        ("a.md", "[y](y.md) <!-- linkwise-ignore missing -->", ["y.md"]),
        ("a.md", "[y](y.md) `<!-- linkwise-ignore -->`", ["y.md"]),
        ("a.md", "```\n<!-- linkwise-ignore-file -->\n```\n[y](y.md)", ["y.md"]),
        ("a.md", "[x](x.md)\n\n<!-- linkwise-ignore-file broken -->", []),
        ("a.md", "[x] <!-- linkwise-ignore -->\n\n[x]: x.md", []),
        ("a.md", "%% linkwise-ignore-start %%\n[[x]]\n\n%% linkwise-ignore-end %%\n[[y]]", ["y"]),
        ("a.mdx", "[x](x.md) {/* linkwise-ignore */}\n\n[y](y.md)", ["y.md"]),
        ("a.rst", ".. linkwise-ignore\n\n`x <x.rst>`_\n\n`y <y.rst>`_", ["y.rst"]),
        ("a.html", "<a href=x.html>x</a><!--linkwise-ignore-->\n<a href=y.html>y</a>", ["y.html"]),
    ],
)
def test_a_comment_silences(tmp_path, name, source, left):
    assert list(Checked(tmp_path, {name: source}).repairs()) == left


def test_a_silenced_missing_link_does_not_come_back_at_its_next_mention(tmp_path):
    kiln = (
        POTTERY["kiln.md"].rstrip()
        + " <!-- linkwise-ignore -->\n\nThere is more to say of salt glaze."
    )
    report = Checked(tmp_path, POTTERY | {"kiln.md": kiln}).report()
    assert (report["findings"], report["ignored"]) == ([], 1)


@pytest.mark.parametrize(
    ("setting", "left"),
    [
        ("", ["API/x.md", "salt glaze"]),
        ("exclude = ['old']", ["salt glaze"]),
        ("max-missing = 0", ["API/x.md"]),
        ("ignore = [{text = 'api/*'}]", ["salt glaze"]),
        ("ignore = [{file = 'old/*', kind = 'missing'}]", ["API/x.md", "salt glaze"]),
        ("ignore = [{file = 'kiln.md', target = 'salt-*'}]", ["API/x.md"]),
    ],
)
def test_the_config_above_the_folder_silences(tmp_path, setting, left):
    pages = {f"docs/{id}": text for id, text in POTTERY.items()}
    config = f"[check]\r\n{setting}".encode("utf-8-sig")
    site = Checked(tmp_path, pages | {"docs/old/a.md": "[x](API/x.md)", ".linkwise.toml": config})
    assert [f["text"] for f in site.report(within="docs")["findings"]] == left


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[check]\nexlude = []", "exlude"),
        ("[check", "line 1"),
        ("[[check.ignore]]", "needs a kind"),
    ],
)
def test_a_bad_config_is_no_pass(tmp_path, config, cause):
    result = Checked(tmp_path, {"a.md": "A", ".linkwise.toml": config + "\n"}).run()
    assert result.exit_code == 2 and cause in result.stderr


def test_annotations_start_at_the_repository_and_keep_text_as_text(tmp_path):
    pages = {f"docs/{id}": text for id, text in POTTERY.items()}
    site = Checked(tmp_path, pages | {"docs/a,b.md": "[x](100%25.md)"}).commit()
    assert site.run("--format", "github", within="docs").stdout.splitlines()[:2] == [
        "::error file=docs/a%2Cb.md,line=1,col=5,endColumn=14,title=Broken link"
        "::docs/a,b.md:1:5: no such page: 100%2525.md",
        "::notice file=docs/kiln.md,line=5,col=14,endColumn=24,title=Missing link"
        '::docs/kiln.md:5:14: missing link: "salt glaze" could lead to salt-glaze.md',
    ]


def test_the_hook_stops_a_commit_that_only_deletes_a_page(tmp_path, monkeypatch):
    [hook] = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())
    site, arguments = Checked(tmp_path, POTTERY).commit(), shlex.split(hook["entry"])[1:]
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, arguments).exit_code == 0
    site.git("rm", "clay.md")
    assert hook["always_run"] and CliRunner().invoke(app, arguments).exit_code == 1
