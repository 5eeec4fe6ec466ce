"""What fails a reader of the built site is reported, and what cannot be judged is said."""

import pytest

from tests.support.checking import Checked

DOCUSAURUS = "export default {url: 'https://pots.example', baseUrl: '/', %s}"
STARLIGHT = """import starlight from '@astrojs/starlight';
export default defineConfig({integrations: [starlight({%s})]})"""
SPHINX = {"conf.py": "project = 'x'"}


def found(root, files, *options, within="."):
    return {f["text"]: f["problem"] for f in Checked(root, files).broken(*options, within=within)}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "![x](here.png) ![x](gone.png)"),
        ("a.md", "[![x](gone.png)](here.png)"),
        ("a.md", "![x][p]\n\n[p]: gone.png"),
        ("a.md", '<img alt="x" src="gone.png"> `<img src="code.png">`'),
        ("a.md", '<img src="here.png" srcset="here.png?w=1 1x, gone.png 2x">'),
        ("a.md", '<video poster="here.png">\n<source src="gone.png">\n</video>'),
        ("a.html", '<p>x</p><video poster="gone.png" src="here.png"></video>'),
        ("a.html", '<picture><source srcset="gone.png 9w,here.png"><img src="data:,"></picture>'),
        ("a.rst", ".. image:: here.png\n\n.. figure:: gone.png\n\n   Words"),
        ("a.rst", ":download:`Get <gone.png>`"),
    ],
)
def test_a_picture_that_is_not_there(tmp_path, name, source):
    [finding] = Checked(tmp_path, {name: source, "here.png": ""}).broken()
    assert (finding["text"], finding["problem"]) == ("gone.png", "no such file")
    assert source.split("\n")[finding["line"] - 1][finding["column"] - 1 :].startswith("gone.png")


@pytest.mark.parametrize(
    ("files", "page", "works", "fails"),
    [
        (
            {"mkdocs.yml": "", "docs/m.png": ""},
            "docs/a.md",
            "![](m.png) <img src=../m.png>",
            "<img src=m.png>",
        ),
        ({"mkdocs.yml": "", "docs/b.md": ""}, "docs/a.md", "[x](../b/) [x](b.md)", "[x](b/)"),
        ({"mkdocs.yml": "", "docs/b.md": ""}, "docs/a.md", "[x](/b/)", "[x](/b.md)"),
        ({"mkdocs.yml": "", "docs/b.md": ""}, "docs/a.md", "[x](../b)", '<a href="b.md">x</a>'),
        ({"_config.yml": "", "b.md": ""}, "_posts/2020-01-02-a.md", "[x](/b)", "[x](../b.md)"),
        ({"book.toml": "", "src/b.md": ""}, "src/a.md", "[x](b.html) [x](b)", "[x](b/)"),
        ({"hugo.toml": "", "content/b.md": ""}, "content/a.md", "[x](/b/)", "[x](b.md)"),
        (
            {"hugo.toml": "", "content/a/m.png": "", "static/i/s.png": ""},
            *("content/a/index.md", '![](m.png) {{< figure src="/i/s.png" >}}', "![](/i/m.png)"),
        ),
        (
            {"_config.yml": "", "b.md": ""},
            *(
                "a.md",
                "[x](b.md) [x]({{ '/b.html' | relative_url }})",
                "[x]({{ '/b.md' | relative_url }})",
            ),
        ),
        (
            {"docusaurus.config.js": DOCUSAURUS % "", "docs/m.png": "", "static/s.png": ""},
            *(
                "docs/a.md",
                "![](./m.png) ![](/s.png) ![](@site/static/s.png)",
                '<img src="./m.png" />',
            ),
        ),
        (
            {".vitepress/config.js": "", "g/b.md": "", "m.png": "", "public/s.png": ""},
            *("a.md", '[x](g/b) [x](/g/b.md) <img src="./m.png"> ![](/s.png)', "[x](/g/b/)"),
        ),
        (
            {"astro.config.mjs": STARLIGHT % "", "src/content/docs/b.md": "", "src/m.png": ""},
            *(
                "src/content/docs/a.md",
                "[x](/b/#_top) ![](../../m.png) ![](~/m.png)",
                "[x](./b.md)",
            ),
        ),
        (
            SPHINX | {"i/m.png": "", "_static/s.png": ""},
            *(
                "g/a.rst",
                ".. image:: /i/m.*\n\n.. image:: ../_static/s.png",
                ".. image:: /_static/m.png",
            ),
        ),
    ],
)
def test_an_address_is_followed_as_in_the_built_site(tmp_path, files, page, works, fails):
    site = Checked(tmp_path, files | {page: f"{works}\n\n{fails}"})
    [finding] = site.broken("--strict")
    assert finding["line"] == works.count("\n") + 3
    if finding["certain"]:
        assert site.broken("--fix", "--strict") == []


@pytest.mark.parametrize(
    "files",
    [
        {"mkdocs.yml": "exclude_docs: b.md", "docs/a.md": "[x](b.md)", "docs/b.md": ""},
        {"mkdocs.yml": "", "docs/index.md": "[x](../b.md)", "b.md": ""},
        {
            "hugo.toml": "",
            "content/a.md": '[x]({{< ref "b" >}})',
            "content/b.md": "+++\ndraft = true\n+++",
        },
        {"book.toml": "", "src/SUMMARY.md": "[A](a.md)", "src/a.md": "[x](b.md)", "src/b.md": ""},
    ],
)
def test_a_link_to_a_page_that_the_build_leaves_out(tmp_path, files):
    assert [*found(tmp_path, files).values()] == ["not published"]


def test_a_label_with_no_definition(tmp_path):
    text = (
        "See [the kiln][gone], [`glaze`][] and [clay][Here].\n\n[here]: a.md\n\n"
        "Not m[i][j], [1][2], [a-z][0-9], [Core][UI], `[a b][c]` or \\[a b\\]\\[c\\].\n\n"
        "    [a b][code]\n"
    )
    files = {"a.md": text, "b.rst": "Top\n===\n\n`The wheel`_, `Top`_ and x_.\n\n.. _x: a.md"}
    assert found(tmp_path, files) == dict.fromkeys(
        ["gone", "`glaze`", "The wheel"], "no such definition"
    )


@pytest.mark.parametrize(
    ("files", "file", "line", "text"),
    [
        (
            {
                "mkdocs.yml": "nav:\n- a.md\n- G:\n  - B: g/gone.md\n- https://x.example/c.md",
                "docs/a.md": "",
            },
            "mkdocs.yml",
            4,
            "g/gone.md",
        ),
        (
            {
                "mkdocs.yml": "plugins: [awesome-nav]",
                "docs/g/.nav.yml": "nav: [a.md, gone.md, '*.md']",
                "docs/g/a.md": "",
            },
            "docs/g/.nav.yml",
            1,
            "gone.md",
        ),
        (
            {
                "docusaurus.config.js": DOCUSAURUS
                % "presets: [['classic', {docs: {sidebarPath: require.resolve('./side.js')}}]]"
            }
            | {
                "side.js": "module.exports = {d: ['g/own', {type: 'category', label: 'L',\n"
                "items: [{type: 'doc', id: 'gone'}]}]}"
            }
            | {"docs/1-g/a.md": "---\nid: own\n---\n"},
            *("side.js", 2, "gone"),
        ),
        (
            {
                ".vitepress/config.ts": "import {side} from './side'\n"
                "export default {themeConfig: {sidebar: side()}}"
            }
            | {
                ".vitepress/side.ts": "export function side() { return "
                "[{base: '/g/my-', items: [{link: 'a'},\n{link: 'gone'}]}] }"
            }
            | {"g/my-a.md": ""},
            *(".vitepress/side.ts", 2, "gone"),
        ),
        (
            {
                "astro.config.mjs": STARLIGHT
                % "sidebar: [{label: 'G', items: ['g/a', {slug: 'g/gone'}]}]",
                "src/content/docs/g/a.md": "",
            },
            "astro.config.mjs",
            2,
            "g/gone",
        ),
        (
            {
                "hugo.toml": "[[menu.main]]\npageRef = '/a'\n[[menu.main]]\npageRef = '/gone'",
                "content/a.md": "",
            },
            "hugo.toml",
            4,
            "/gone",
        ),
        (
            {
                "_config.yml": "",
                "_data/navigation.yml": "- url: /a.html\n- url: /gone/",
                "a.md": "",
            },
            "_data/navigation.yml",
            2,
            "/gone/",
        ),
        (
            SPHINX | {"index.rst": ".. toctree::\n   :hidden:\n\n   a\n   gone\n", "a.rst": ""},
            "index.rst",
            5,
            "gone",
        ),
        (
            {
                ".vitepress/config.js": "",
                "index.md": "---\nhero:\n  actions:\n  - link: /gone\n---\n",
            },
            "index.md",
            4,
            "/gone",
        ),
    ],
)
def test_an_entry_of_the_navigation_for_no_page(tmp_path, files, file, line, text):
    [finding] = Checked(tmp_path, files).broken()
    assert (finding["file"], finding["line"], finding["text"]) == (file, line, text)


def test_a_change_answers_for_the_entry_of_a_page_that_it_moves(tmp_path):
    files = {"mkdocs.yml": "nav: [a.md, never.md, b.md]", "docs/a.md": "# A", "docs/b.md": ""}
    site = Checked(tmp_path, files).commit()
    site.move("docs/a.md", "docs/g/a.md")
    [finding] = site.broken("--changed-since", "HEAD", "--fix", within="docs")
    assert (finding["file"], finding["replacement"]) == ("../mkdocs.yml", "g/a.md")


def test_a_change_that_removes_a_label_is_told_though_other_projects_have_labels(tmp_path):
    files = {
        "conf.py": "extensions = ['sphinx.ext.intersphinx']",
        "a.rst": ":ref:`heat` :ref:`far`",
    }
    site = Checked(tmp_path, files | {"b.rst": ".. _heat:\n\nB\n==="}).commit()
    site.write({"b.rst": "B\n==="})
    assert site.report()["unverified"] == 2
    assert list(site.repairs("--changed-since", "HEAD")) == ["heat"]


@pytest.mark.parametrize(
    "config",
    [
        "module.exports = {presets: [['classic', {docs: "
        "{edit: ({p}) => { if (p) { return `${p}` } }, path: '../text'}}]]}",
        "const docs = {path: ['..', 'x'][9] ?? '', ...{path: `../${'te' + 'xt'}`}} // path: 'no'\n"
        "export default async function make() { return {presets: [['classic', {docs}]]} }",
        "import options from './options.js'\n"
        "const config: Config = {plugins: [false && 'x', "
        "['@docusaurus/plugin-content-docs', options satisfies O]].filter(Boolean)}\n"
        "export default config",
    ],
)
@pytest.mark.parametrize("within", [".", "text"])
def test_a_config_is_read_as_a_program(tmp_path, config, within):
    files = {"website/docusaurus.config.ts": config, ".git/x": "", "text/r/b.md": ""}
    files["website/options.js"] = "module.exports = {path: path.resolve(__dirname, '../text')}"
    files |= {
        "text/g/a.md": "[x](r/b.md) [y](./own) [z](gone.md)",
        "text/g/c.md": "---\nid: own\n---\n",
    }
    files["text/draft.md"] = "---\ndraft: true\n---\n[x](secret.md)"
    assert list(found(tmp_path, files, within=within)) == ["gone.md"]


@pytest.mark.parametrize(
    "config",
    [
        "const a0 = [1];"
        + "".join(f"const a{n + 1} = [...a{n}, ...a{n}];" for n in range(40))
        + "export default {a: a40}",
        "const a = b, b = a; export default {a}",
        "function f() { return [f(), f()] }; export default {a: f()}",
        "}{ (",
    ],
)
def test_a_config_that_cannot_be_worked_out_is_no_pass(tmp_path, config):
    result = Checked(tmp_path, {".vitepress/config.js": config, "a.md": ""}).run()
    assert result.exit_code == 2 and "config.js" in result.stderr


@pytest.mark.parametrize(
    ("files", "within", "said", "unverified"),
    [
        (
            {"eleventy.config.js": "", "src/a.md": "[1](/b/) [2](/old/b/)", "src/b.md": ""},
            "src",
            "built by Eleventy",
            2,
        ),
        (
            {"package.json": '{"@11ty/eleventy": "3"}', "a.md": "[1](../b/)", "b.md": ""},
            ".",
            "built by Eleventy",
            1,
        ),
        (
            {"apps/d/.vitepress/config.js": "", "apps/d/a.md": "[1](/g/b)", "apps/d/g/b.md": ""},
            ".",
            "apps/d is a VitePress site",
            1,
        ),
        (
            {
                "docusaurus.config.js": DOCUSAURUS
                % "presets: [['classic', {docs: {path: find()}}]]",
                "x/a.md": "[1](/docs/b)",
            },
            ".",
            "`path` in docusaurus.config.js",
            1,
        ),
        (
            {
                "w/docusaurus.config.js": DOCUSAURUS
                % "presets: [['classic', {docs: {path: '../d'}}]]",
                "w/blog/a.md": "[1](/docs/b)",
                "d/b.md": "",
            },
            "w",
            "pages in ../d lie outside",
            0,
        ),
        ({"mkdocs.yml": "", "docs/a.md": "", "notes/b.md": ""}, ".", "such as notes/b.md", 0),
        (
            {"hugo.toml": "", "content/a.md": "[1](/b/)", "content/b.adoc": ""},
            ".",
            "such as content/b.adoc",
            1,
        ),
        ({"a.md": "", "b.md": "---\na: b: c\n---\n"}, ".", "1 file could not be read", 0),
        ({"_config.yml": "", "a.md": "[1]({{ page.next }})"}, ".", "1 link could not be judged", 1),
    ],
)
def test_a_pass_says_what_it_could_not_judge(tmp_path, files, within, said, unverified):
    site = Checked(tmp_path, files | {".git/x": ""})
    result = site.run("--fix", within=within)
    assert result.exit_code == 0 and said in result.stdout + result.stderr
    assert site.report(within=within)["unverified"] == unverified


def test_a_page_linked_from_outside_the_folder_is_not_passed_in_silence(tmp_path):
    site = Checked(tmp_path, {"README.md": "", "docs/a.md": "[x](index.md)"})
    (tmp_path / "docs/index.md").symlink_to("../README.md")
    report = site.report(within="docs")
    assert (report["findings"], [each["file"] for each in report["skipped"]]) == ([], ["index.md"])


@pytest.mark.parametrize(
    ("config", "script"),
    [
        ("plugins: [{gen-files: {scripts: [make.py]}}]", "open('flags.md'); Path('api', name)"),
        ("hooks: [make.py]", "def on_files(files): files.append(File('flags.md'))"),
    ],
)
def test_pages_that_a_script_makes_are_counted_and_the_others_reported(tmp_path, config, script):
    links = "[1](flags.md) [2](api/pot.md#x) [3](gone.md)"
    files = {"mkdocs.yml": f"{config}\nnav: [flags.md]", "make.py": script, "docs/a.md": links}
    report = Checked(tmp_path, files | {"docs/old/flags.md": ""}).report("--fix")
    assert ([f["text"] for f in report["findings"]], report["unverified"]) == (["gone.md"], 3)


@pytest.mark.parametrize(
    ("files", "page", "fragments"),
    [
        ({"mkdocs.yml": ""}, "docs/a.md", "__tabbed_1_2 __codelineno-0-3 __figure-caption_1 fn:1"),
        ({"_config.yml": ""}, "a.md", "markdown-toc fnref:1"),
        ({"hugo.toml": ""}, "content/a.md", "TableOfContents hl-0-2"),
        (
            {"docusaurus.config.js": "", "docs/_p.mdx": "## In a part"},
            "docs/a.md",
            "in-a-part user-content-fn-1",
        ),
    ],
)
def test_ids_that_extensions_make_are_there(tmp_path, files, page, fragments):
    links = " ".join(f"[x](#{fragment})" for fragment in [*fragments.split(), "never-written"])
    assert list(found(tmp_path, files | {page: f"import P from './_p.mdx';\n\n{links}"})) == [
        "#never-written"
    ]


def test_a_hosts_rule_for_a_whole_folder_hides_nothing(tmp_path):
    files = {"hugo.toml": "", "static/_redirects": "/d/* /d/v/:splat", "content/d/v/b.md": ""}
    assert list(found(tmp_path, files | {"content/a.md": "[1](/d/b/) [2](/d/gone/)"})) == [
        "/d/gone/"
    ]
