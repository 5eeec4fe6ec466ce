import pytest

from tests.support.checking import Checked

INSTALL = "# Installation\n\n## On Linux\n\nUse the package.\n\n## Upgrade the server\n\nRun it.\n"


def test_a_finding_points_at_the_address(tmp_path):
    site = Checked(
        tmp_path,
        {
            "a.md": "\ufeff---\r\ntitle: A\r\n---\r\n\r\n😀 é [set](old/install.md#on-linux).\r\n",
            "guide/install.md": INSTALL,
        },
    )
    [finding] = site.broken()
    assert finding.pop("score") > 0.9
    assert finding == {
        "kind": "broken",
        "file": "a.md",
        "line": 5,
        "column": 11,
        "fragment": None,
        "text": "old/install.md#on-linux",
        "target": "guide/install.md",
        "replacement": "guide/install.md#on-linux",
        "problem": "no such page",
        "reason": "moved",
        "certain": True,
    }


@pytest.mark.parametrize(
    ("written", "replacement", "certain"),
    [
        ("guide/instal.md", "guide/install.md", True),
        ("guide/Install.md", "guide/install.md", True),
        ("install.md", "guide/install.md", True),
        ("./setup/install.md?tab=1#on-linux", "./guide/install.md?tab=1#on-linux", True),
        ("guide/installation.md", "guide/install.md", False),
        ("guide/install.md#on-linx", "guide/install.md#on-linux", True),
        ("guide/instal.md#on-linx", "guide/install.md#on-linux", True),
        ("guide/install.md#upgrade", "guide/install.md#upgrade-the-server", False),
        ("part1.md#upgrade-the-server", "guide/install.md#upgrade-the-server", False),
        ("pictures/map.png", "files/map.png", True),
        ("guide/install.md#licence", None, False),
        ("billing.md", None, False),
        ("part2.md", None, False),
        ("#nowhere", None, False),
    ],
)
def test_the_likely_repair(tmp_path, written, replacement, certain):
    files = {"guide/install.md": INSTALL, "part1.md": "# One", "files/map.png": b""}
    files["index.md"] = "[one](part1.md) [a](a.md)"
    [finding] = Checked(tmp_path, files | {"a.md": f"See [this]({written})."}).broken()
    assert (finding["replacement"], finding["certain"]) == (replacement, certain)
    assert (finding["target"] is None) == (replacement is None)


def test_an_old_namesake_is_no_certain_heir_beside_a_renamed_page(tmp_path):
    files = {"a.md": "[Play](posts/play.md), [play](notes/play.md)", "notes/play.md": "# Play"}
    [finding] = Checked(tmp_path, files).broken()
    assert (finding["target"], finding["certain"]) == ("notes/play.md", True)
    [finding] = Checked(tmp_path, {"posts/new-play.md": "# Games"}).broken()
    assert not finding["certain"]


def test_two_files_of_one_name_are_told_apart_by_their_headings_or_left(tmp_path):
    links = "[a](old/setup.md#windows) and [b](gone/setup.md)"
    files = {"a.md": links, "x/setup.md": "## Linux", "y/setup.md": "## Windows"}
    first, second = Checked(tmp_path, files).broken()
    assert first["target"] == "y/setup.md"
    assert not second["certain"]


def test_a_moved_pages_own_links_are_repaired_together(tmp_path):
    files = {f"{folder}/{name}.md": "" for folder in "xy" for name in ("intro", "faq")}
    files |= {"y/only.md": "", "new/a.md": "[1](intro.md) [2](faq.md) [3](only.md)"}
    assert Checked(tmp_path, files).repairs() == {
        f"{name}.md": f"../y/{name}.md" for name in ("intro", "faq", "only")
    }


def test_links_that_work_are_not_reported(tmp_path):
    links = (
        "b.md b b.html ./b.md#Über-uns b.md#uber-uns b.md#own b.md#L10 # #top sub/ sub LICENSE "
        "my%20file.pdf my%20file.pdf#page=2 .github/x.md https://example.com/gone.md "
        "mailto:a@example.com ../../issues /b.md {{url}}/x.md b.md#:~:text=us"
    )
    text = " ".join(f"[x]({link})" for link in links.split())
    text += "\n\n`[x](gone.md)` <!-- [x](gone.md) -->\n\n```\n[x](gone.md) [[gone]]\n```\n"
    files = dict.fromkeys(["sub/code.py", "LICENSE", "my file.pdf", ".github/x.md"], "")
    files |= {"a.md": text, "b.md": '## Über uns\n<a name="own"></a>'}
    assert Checked(tmp_path, files).broken("--strict") == []


@pytest.mark.parametrize(
    ("config", "page", "target", "link", "repaired"),
    [
        (
            "mkdocs.yml",
            "docs/a.md",
            "docs/new/setup.md",
            "[x](../old/setup/)",
            "[x](../new/setup/)",
        ),
        ("book.toml", "src/a.md", "src/new/setup.md", "[x](setup.html)", "[x](new/setup.html)"),
        (
            "hugo.toml",
            "content/a.md",
            "content/new/setup.md",
            "[x](/new/setpu/)",
            "[x](/new/setup/)",
        ),
        (
            "hugo.toml",
            "content/a.md",
            "content/new/setup.md",
            '[x]({{< ref "/old/setup.md" >}}#part)',
            '[x]({{< ref "/new/setup.md" >}}#part)',
        ),
        (
            "_config.yml",
            "a.md",
            "new/setup.md",
            "[x]({% link old/setup.md %})",
            "[x]({% link new/setup.md %})",
        ),
        (".obsidian/app", "a.md", "new/setup.md", "[[setpu#Part|setpu]]", "[[setup#Part|setpu]]"),
        (".obsidian/app", "a.md", "new/setup.md", "[[setup#Prat]]", "[[setup#Part]]"),
        ("dendron.yml", "a.md", "setup.md", "[[setpu|setpu#part]]", "[[setpu|setup#part]]"),
        ("-", "a.md", "new/setup.md", '---\nup: "[[setpu]]"\n---', '---\nup: "[[setup]]"\n---'),
        ("-", "a.md", "my new/setup.md", "[setup.md](setup.md)", "[setup.md](my%20new/setup.md)"),
        (
            "-",
            "a.md",
            "new/setup.md",
            "[x][S] and [s]\n\n[s]: <setup.md> 'Title'",
            "[x][S] and [s]\n\n[s]: <new/setup.md> 'Title'",
        ),
        (
            "-",
            "a.html",
            "new/setup.html",
            "<a href='setup.html?a=1&amp;b'>setup.html</a>",
            "<a href='new/setup.html?a=1&amp;b'>setup.html</a>",
        ),
        ("conf.py", "a.rst", "new/setup.rst", ":doc:`Set <setup>`", ":doc:`Set <new/setup>`"),
        ("conf.py", "a.rst", "new/setup.rst", ":ref:`the-prat`", ":ref:`the-part`"),
        (
            "conf.py",
            "a.rst",
            "new/setup.rst",
            ".. toctree::\n\n   setup\n",
            ".. toctree::\n\n   new/setup\n",
        ),
    ],
)
def test_a_fix_keeps_the_links_style(tmp_path, config, page, target, link, repaired):
    content = ".. _the-part:\n\nPart\n====\n" if target.endswith("rst") else "## Part\n"
    settings = "project = 'x'" if config == "conf.py" else ""
    site = Checked(tmp_path, {config: settings, page: link, target: content})
    assert len(site.broken()) == 1

    report = site.report("--fix", "--max-missing", "0")

    assert site.read(page) == repaired
    assert (len(report["fixed"]), report["findings"]) == (1, [])


def test_a_fix_leaves_doubtful_repairs_and_every_other_byte(tmp_path):
    before = "café\r\n[a](instal.md) [b](installation.md) `instal.md`\r\n"
    site = Checked(tmp_path, {"a.md": before.encode("cp1252"), "install.md": INSTALL})
    after = before.replace("(instal.md)", "(install.md)")
    for _ in range(2):
        [left] = site.broken("--fix")
        assert (tmp_path / "a.md").read_bytes() == after.encode("cp1252")
        assert (left["text"], left["column"]) == ("installation.md", 21)


def test_an_included_link_is_reported_where_it_is_included_and_not_fixed(tmp_path):
    page = "Hello\n\n{{#include ../part.inc}}\n"
    files = {"book.toml": "", "part.inc": "[x](instal.md)", "src/a.md": page, "src/install.md": ""}
    site = Checked(tmp_path, files)
    [finding] = site.broken("--fix")
    assert (finding["line"], finding["target"], finding["certain"]) == (3, "src/install.md", False)
    assert site.read("src/a.md") == page


def test_a_books_contents_are_checked(tmp_path):
    files = {"book.toml": "", "src/SUMMARY.md": "- [A](a.md)", "src/new/a.md": "# A"}
    assert Checked(tmp_path, files).repairs() == {"a.md": "new/a.md"}


def test_what_a_plugin_or_the_host_may_supply_is_only_counted(tmp_path):
    links = "[a](api.md#pkg.Client) [b](/blog/) [c](plain.md#pkg.Client)"
    files = {"mkdocs.yml": "", "docs/a.md": links, "docs/api.md": "::: pkg", "docs/plain.md": "x"}
    site = Checked(tmp_path, files)
    assert list(site.repairs()) == ["plain.md#pkg.Client"]
    assert site.report()["unverified"] == 2
    assert len(site.broken("--strict")) == 3


def test_a_sites_static_files_count(tmp_path):
    page = "[a](/files/a.pdf) [b](/docs/b.pdf)"
    files = {"hugo.toml": "", "content/docs/a.md": page, "static/files/a.pdf": b""}
    assert list(Checked(tmp_path, files).repairs(within="content")) == ["/docs/b.pdf"]


def test_a_folder_that_links_by_bare_names_is_taken_at_its_word(tmp_path):
    files = {f"notes/n{n}.md": f"[next](notes/n{(n + 1) % 12}.md)" for n in range(12)}
    assert Checked(tmp_path, files).broken() == []


@pytest.mark.parametrize(
    "files",
    [
        {"mkdocs.yml": "", "docs/a.md": "![x](img/favicon.ico)", "tests/odd.md": "[x](gone.md)"},
        {"mkdocs.yml": "", "docs/a.md": "", "src/x.py": "", "README.md": "[x](src/) [y](#é)\n## É"},
        {
            "mkdocs.yml": "markdown_extensions:\n- pymdownx.tabbed:\n    slugify: !!python/name:x",
            "docs/a.md": '=== "Linux"\n\n    [x](#linux)',
        },
        {"mkdocs.yml": "", "docs/a.md": "## [`Enum`][enum.Enum]\n\n[x](#enum)"},
        {
            "mkdocs.yml": "site_url: https://example.com/",
            "docs/use/setup.md": "[x](https://example.com/latest/use/setup/) [y](/v2/use/setup/)",
        },
        {
            "conf.py": "project = 'x'\nhtml_additional_pages = {'map': 'map.html'}",
            "a.rst": "`x <map.html>`_",
        },
        {"conf.py": "extensions = ['myst_parser', 'sphinx.ext.autodoc']", "a.md": "[x](a_label)"},
        {
            "hugo.toml": "",
            "themes/t/layouts/_markup/render-link.html": "{{ .Page.GetPage .Destination }}",
            "content/use/a.md": "[x](use/b/) [y]\n\n[y]: {{% url y %}}\n[z]: /use/b/",
            "content/use/b.md": "",
        },
        {"hugo.toml": "", "static/_redirects": "/a/old/* /a/b/", "content/a/b.md": "[x](/a/old/c)"},
        {"book.toml": "", "src/use/a.md": "[x](../../other-book/intro.md)"},
        {"hugo.toml": "", "layouts/all.html": '<p id="foot">', "content/a.md": "[x](#foot)"},
    ],
)
def test_what_the_build_or_the_host_makes_work_is_not_broken(tmp_path, files):
    assert Checked(tmp_path, files).repairs() == {}


def test_a_readme_beside_the_site_is_checked(tmp_path):
    files = {"mkdocs.yml": "", "docs/new/setup.md": "", "README.md": "[x](docs/setup.md)"}
    assert Checked(tmp_path, files).repairs() == {"docs/setup.md": "docs/new/setup.md"}


def test_on_a_flat_site_a_likely_repair_settles_a_link_from_the_top(tmp_path):
    files = {f"content/page{number}.md": "" for number in range(10)} | {"hugo.toml": ""}
    files |= {"content/a.md": "[x](/remote-setup/) [y](/forum/)"}
    files |= {"content/remote-setup-guide.md": "# Remote setup"}
    assert Checked(tmp_path, files).repairs() == {"/remote-setup/": "/remote-setup-guide/"}


@pytest.mark.parametrize(
    ("template", "is_broken"),
    [("<i>{{ .Get 0 }}</i>", True), ('<i id="{{ .Get 0 }}"></i>', False), ("", False)],
)
def test_only_a_shortcode_that_may_write_ids_excuses_a_fragment(tmp_path, template, is_broken):
    files = {"hugo.toml": "", "content/a.md": "{{< icon sun >}} [x](#sun)"}
    files |= {"layouts/_shortcodes/icon.html": template} if template else {}
    assert bool(Checked(tmp_path, files).broken()) is is_broken


@pytest.mark.parametrize(("text", "certain"), [("this", True), ("tool rcat", False)])
def test_a_name_that_the_links_words_repeat_is_no_certain_typo(tmp_path, text, certain):
    [finding] = Checked(tmp_path, {"a.md": f"[{text}](tool_rcat.md)", "tool_cat.md": ""}).broken()
    assert (finding["target"], finding["certain"]) == ("tool_cat.md", certain)
