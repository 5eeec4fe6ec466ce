"""The baseline, the job summary, and adding links with no service."""

import json
import os

import pytest
from typer.testing import CliRunner

from linkwise.cli.main import app
from tests.support.checking import POTTERY, Checked, prose

TWO_MISSING = POTTERY | {"wheel.md": POTTERY["wheel.md"] + "\nLater it takes a salt glaze.\n"}


@pytest.fixture
def known(tmp_path):
    return str(tmp_path / "known.json")


def test_only_new_findings_fail_a_site_with_a_baseline(tmp_path, known):
    site = Checked(
        tmp_path / "site", TWO_MISSING | {"a.md": f"{prose('old')} [x](gone.md)"}
    ).commit()
    assert site.run("--baseline", known, "--write-baseline", "--max-missing", "1").exit_code == 0
    site.write({id: f"New lines.\n\n{site.read(id)}" for id in ("a.md", "kiln.md")})
    site.commit().move("a.md", "b.md")
    report = site.report("--baseline", known)
    assert (report["findings"], report["known"]) == ([], 3)

    site.write({"b.md": site.read("b.md") + "\n\n[again](gone.md)", "c.md": "[x](gone.md)"})
    assert [(f["file"], f["line"]) for f in site.broken("--baseline", known)] == [
        ("b.md", 5),
        ("c.md", 1),
    ]


def test_the_config_names_the_baseline_and_a_run_tells_when_it_is_stale(tmp_path):
    files = {".linkwise.toml": "[check]\nbaseline = 'known.json'", "docs/a.md": "[x](gone.md)"}
    site = Checked(tmp_path, files)
    site.run("--write-baseline", within="docs")
    assert json.loads(site.read("known.json")) == {
        "findings": [{"kind": "broken", "file": "a.md", "text": "gone.md"}]
    }
    site.write({"known.json": site.read("known.json").replace("\n", "\r\n").encode("utf-16")})
    assert site.broken(within="docs") == []
    site.write({"docs/a.md": ""})
    assert "1 broken link no longer found" in site.run(within="docs").stderr


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (None, [], "--write-baseline makes it"),
        ("<<<<<<< HEAD", [], "is no baseline"),
        ("# My notes", ["--write-baseline"], "is no baseline"),
        (None, ["--write-baseline", "--add"], "takes no --changed-since or --add"),
        (None, ["--yes"], "--yes goes with --add"),
    ],
)
def test_a_bad_baseline_is_no_pass_and_is_not_overwritten(tmp_path, known, content, options, cause):
    site = Checked(tmp_path, {"a.md": ""} | ({"known.json": content} if content else {}))
    result = site.run("--baseline", known, *options)
    assert result.exit_code == 2 and cause in result.stderr
    assert not content or site.read("known.json") == content


def test_the_job_summary_has_every_finding_as_text(tmp_path, monkeypatch):
    links = "\n".join(f"[x](gone{number}.md)" for number in range(12)) + "\n[x](<a|*b*.md>)"
    site = Checked(tmp_path, {"docs/a.md": links, "summary": "Earlier\n", ".git/x": ""})
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    site.run("--format", "github", "--strict", within="docs")
    lines = site.read("summary").splitlines()
    assert lines[0] == "Earlier" and "| docs/a.md:12 | no such page: gone11.md |" in lines
    assert r"| docs/a.md:13 | no such page: a\|\*b\*.md |" in lines


@pytest.mark.parametrize(
    ("answers", "taken"),
    [
        ("y\nn\n", [0]),
        ("\nwhat\nYES\n", [1]),
        ("a\n", [0, 1]),
        ("y\nq\n", [0]),
        ("y\n", [0]),
        ("", []),
    ],
)
def test_an_editor_chooses_the_links_to_add(tmp_path, answers, taken):
    site = Checked(tmp_path, TWO_MISSING)
    offered = [finding["file"] for finding in site.missing()]
    arguments = ["check", str(tmp_path), "--add", "--format", "json"]
    result = CliRunner().invoke(app, arguments, input=answers, catch_exceptions=False)
    linked = {id for id in offered if "[salt glaze](salt-glaze.md)" in site.read(id)}
    assert len(offered) == 2 and linked == {offered[number] for number in taken}
    assert {finding["file"] for finding in json.loads(result.stdout)["added"]} == linked
    assert "[salt glaze]" in result.stderr and "Salt glaze (salt-glaze.md)" in result.stderr


def test_a_large_folder_reads_the_same_on_several_cores(tmp_path, monkeypatch):
    files = {f"src/p{n}.md": f"{prose(f'topic{n}x')} [next](p{n + 1}.md)" for n in range(210)}
    files |= {f"src/{id}": text for id, text in POTTERY.items()} | {"book.toml": ""}
    files |= {"src/a.md": "{{#include g/part.md}}", "src/g/part.md": "[x](p1.md)"}
    site, reports = Checked(tmp_path, files | {"src/bad.md": "---\na: b: c\n---\n"}), []
    for cores in ({0}, {0, 1, 2}):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, cores=cores: cores, raising=False)
        reports.append(site.report())
    assert reports[0] == reports[1] and len(reports[0]["skipped"]) == reports[0]["unverified"] == 1
    assert [finding["text"] for finding in reports[0]["findings"]] == ["p210.md", "salt glaze"]


def test_yes_takes_those_that_are_shown(tmp_path):
    site = Checked(tmp_path, TWO_MISSING)
    report = site.report("--add", "--yes", "--max-missing", "1")
    assert (len(report["added"]), len(report["findings"])) == (1, 1)


@pytest.mark.parametrize(
    ("config", "here", "there"),
    [
        ({}, "{}", "de/{}"),
        ({}, "en/{}", "it/{}"),
        ({}, "v1.2/{}", "v2.0/{}"),
        (
            {"hugo.toml": "[languages.en]\n[languages.xx]\ncontentDir = 'other'"},
            "content/{}",
            "other/{}",
        ),
        (
            {"docusaurus.config.js": "", "versions.json": '["old"]'},
            "docs/{}",
            "versioned_docs/version-old/{}",
        ),
        ({".vitepress/config.js": "export default {locales: {root: {}, xx: {}}}"}, "{}", "xx/{}"),
    ],
)
def test_a_missing_link_stays_in_its_language_and_version(tmp_path, config, here, there):
    own = {here.format(id): text for id, text in POTTERY.items() if "salt" not in id}
    site = Checked(
        tmp_path, config | own | {there.format(id): text for id, text in POTTERY.items()}
    )
    assert [(f["file"], f["target"]) for f in site.missing()] == [
        (there.format("kiln.md"), there.format("salt-glaze.md"))
    ]
