import pytest

from tests.support.checking import Checked, prose

SETUP = f"# Setup\n\n## Linux\n\n{prose('linux')}\n\n## Windows\n\n{prose('windows')}\n"


@pytest.fixture
def site(tmp_path):
    files = {
        "docs/index.md": "[go](setup.md) and [this](setup.md#linux)\n\n[old](never.md)\n",
        "docs/setup.md": f"{SETUP}\n[back](index.md)\n",
        "docs/other.md": f"# Other\n\n{prose('other')}\n\n[top](../README.md)",
        "README.md": "Hello",
    }
    return Checked(tmp_path, files).commit()


@pytest.mark.parametrize("state", ["on disk", "staged", "committed"])
def test_history_follows_a_file_to_any_name(site, state):
    site.move("docs/setup.md", "docs/z/q7.md")
    site.write({"docs/z/q7.md": site.read("docs/z/q7.md") + "\nOne more line.\n"})
    site.write({"docs/y/setup.md": "# Setup\n\n## Linux\n\nA stranger of the same name."})
    if state == "staged":
        site.git("add", "-A")
    elif state == "committed":
        site.commit()

    assert site.repairs(within="docs") == {
        "setup.md": "z/q7.md",
        "setup.md#linux": "z/q7.md#linux",
        "never.md": None,
        "index.md": "../index.md",
    }
    assert list(site.repairs("--fix", within="docs")) == ["never.md"]


def test_history_follows_several_moves_and_a_renamed_heading(site):
    site.move("docs/setup.md", "docs/one.md")
    site.commit()
    site.write({"docs/one.md": site.read("docs/one.md").replace("## Linux", "## Debian")})
    site.commit()
    site.move("docs/one.md", "docs/two.md")
    site.commit()
    [_, finding, _] = site.broken(within="docs")
    assert (finding["replacement"], finding["certain"]) == ("two.md#debian", True)


def test_history_follows_a_section_to_another_page(site):
    section = f"## Linux\n\n{prose('linux')}\n\n"
    site.write({"docs/setup.md": SETUP.replace(section, ""), "docs/unix.md": f"# Unix\n{section}"})
    finding = site.broken(within="docs")[0]
    assert (finding["replacement"], finding["certain"]) == ("unix.md#linux", True)


def test_a_deleted_pages_namesake_is_never_certain(site):
    site.write({"docs/api/setup.md": "# Setup\n\n## Linux\n\nAnother subject."})
    site.commit().git("rm", "docs/setup.md")
    findings = site.broken("--fix", within="docs")
    assert [finding["certain"] for finding in findings] == [False] * 3


def test_a_change_answers_for_its_files_and_for_what_it_breaks(site):
    site.git("checkout", "-b", "work")
    site.write({"docs/setup.md": SETUP.replace("## Linux", "## Debian") + "[x](typo.md)"})
    site.commit().git("checkout", "main")
    site.write({"docs/index.md": site.read("docs/index.md") + "\nLater, on main.\n"})
    site.commit().git("checkout", "work")
    site.write({"docs/untracked.md": "[x](gone.md)"})
    site.git("rm", "README.md")

    found = site.broken("--changed-since", "main", within="docs")

    assert [(finding["file"], finding["text"]) for finding in found] == [
        ("index.md", "setup.md#linux"),
        ("other.md", "../README.md"),
        ("setup.md", "typo.md"),
        ("untracked.md", "gone.md"),
    ]


def test_old_faults_do_not_fail_a_change(site):
    site.write({"docs/other.md": "Fine."})
    assert site.broken("--changed-since", "HEAD", within="docs") == []


def test_a_change_to_the_generators_config_is_seen(tmp_path):
    config = "plugins:\n- redirects:\n    redirect_maps:\n      old.md: new.md\n"
    files = {"mkdocs.yml": config, "docs/a.md": "[x](old.md) [y](never.md)", "docs/new.md": ""}
    site = Checked(tmp_path, files).commit()
    site.write({"mkdocs.yml": "site_name: x"})
    assert list(site.repairs("--changed-since", "HEAD", within="docs")) == ["old.md"]


def test_before_the_first_commit_every_page_is_new(tmp_path):
    site = Checked(tmp_path, {"a.md": "[x](gone.md)"})
    site.git("init")
    site.git("add", "-A")
    assert list(site.repairs("--changed-since", "HEAD")) == ["gone.md"]


def test_what_git_ignores_is_neither_checked_nor_missed(tmp_path):
    files = {".gitignore": "venv/\napi/\n", "venv/a.md": "[x](gone.md)", "a.md": "[x](api/b.md)"}
    report = Checked(tmp_path, files).commit().report()
    assert (report["findings"], report["pages"], report["unverified"]) == ([], 1, 1)


@pytest.mark.parametrize("ref", ["nope", "--output=x"])
def test_an_unknown_commit_is_no_pass(site, ref):
    result = site.run(f"--changed-since={ref}")
    assert result.exit_code == 2
    assert f"git knows no commit {ref!r}" in result.stderr


def test_a_change_needs_a_repository(tmp_path):
    result = Checked(tmp_path, {"a.md": ""}).run("--changed-since", "main")
    assert result.exit_code == 2
    assert "needs a git repository" in result.stderr
