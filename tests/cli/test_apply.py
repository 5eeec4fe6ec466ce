import html
import os
import re
import subprocess
from itertools import combinations_with_replacement
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwise.folders.linking.applier import Applier
from linkwise.folders.linking.diff import unified
from linkwise.folders.linking.link import Link
from linkwise.readers.pages.layout import plain_lines
from linkwise.records import is_linkable
from tests.support.files import write_files
from tests.support.sites import documents_of, open_site

TARGETS = {"g/kiln.md": "# The Kiln\n", "g/clay.md": "# Clay\n"}


def apply(root, files, *links, heading="See also", dry_run=False):
    return Applier(open_site(root, files), heading).run([Link(*x) for x in links], dry_run=dry_run)


@pytest.mark.parametrize(
    ("config", "other", "written"),
    [
        ("", "", "[an oven](g/kiln.md)"),
        ("", "[c](./g/clay.md)", "[an oven](./g/kiln.md)"),
        ("", "[c](/g/clay)", "[an oven](/g/kiln)"),
        ("", "[[clay]]", "[[kiln|an oven]]"),
        (".obsidian/app.json", "", "[[kiln|an oven]]"),
        ("dendron.yml", "", "[[an oven|kiln]]"),
        ("mkdocs.yml", "[c](../g/clay/)", "[an oven](../g/kiln/)"),
        ("book.toml", "[c](g/clay.html)", "[an oven](g/kiln.html)"),
        ("hugo.toml", "", '[an oven]({{< ref "/g/kiln.md" >}})'),
        ("hugo.toml", '[c]({{< relref "g/clay" >}})', '[an oven]({{< relref "g/kiln" >}})'),
        ("_config.yml", "", "[an oven]({% link g/kiln.md %})"),
        (
            "_config.yml",
            "[c]({{ '/g/clay.html' | relative_url }})",
            "[an oven]({{ '/g/kiln.html' | relative_url }})",
        ),
    ],
)
def test_a_link_takes_the_sites_style(tmp_path, config, other, written):
    files = TARGETS | {"a.md": "Heat an oven.", "other.md": other, config or "x.png": ""}
    apply(tmp_path, files, ("a.md", "g/kiln.md", "an oven"))
    assert (tmp_path / "a.md").read_text() == f"Heat {written}."


@pytest.mark.parametrize(
    ("name", "before", "anchor", "after"),
    [
        ("a.md", "Kilns, kiln.py, a Kiln.", "kiln", "Kilns, kiln.py, a [Kiln](k.md)."),
        ("a.md", "A hot\nkiln", "hot kiln", "A [hot\nkiln](k.md)"),
        ("a.md", "!!! note\n    A kiln", "kiln", "!!! note\n    A [kiln](k.md)"),
        ("a.md", "[[x]] a kiln", "kiln", "[[x]] a [[k|kiln]]"),
        ("a.md", "a|b\n-|-\n[[x]]|kiln", "kiln", "a|b\n-|-\n[[x]]|[[k\\|kiln]]"),
        ("a.md", "窯で焼く", "焼く", "窯で[焼く](k.md)"),
        ("a.md", "In the oven", None, "In the [oven](k.md)"),
        ("a.rst", "A ``kiln``, a kiln.", "kiln", "A ``kiln``, a :doc:`kiln <k>`."),
        ("a.rst", "窯で焼くこと", "焼く", "窯で\\ :doc:`焼く <k>`\\ こと"),
        (
            "a.html",
            "<p title=A&amp;B>A&amp;B",
            "A&B",
            '<p title=A&amp;B><a href="k.html">A&amp;B</a>',
        ),
        ("a.md", "# A\nText", None, "# A\nText\n\n## See also\n\n- [K \\[2\\]](k.md)\n"),
        (
            "a.md",
            "## See Also\n* x\n  y\n\n## Z\n",
            None,
            "## See Also\n* x\n  y\n* [K \\[2\\]](k.md)\n\n## Z\n",
        ),
        ("a.rst", "A\n===\nB\n~~~\n", None, None),
        (
            "a.html",
            "<main><p>x</p></main><footer></footer>",
            None,
            '<main><p>x</p><h2>See also</h2>\n<ul>\n<li><a href="k.html">K [2]</a></li>\n</ul>\n'
            "</main><footer></footer>",
        ),
    ],
)
def test_where_a_link_goes(tmp_path, name, before, anchor, after):
    target = "k" + name[1:]
    titled = {
        "k.md": "---\naliases: [Oven]\n---\n# K [2]",
        "k.rst": "K\n===",
        "k.html": "<h1>K [2]",
    }
    files = {name: before, target: titled[target], "conf.py": "project = 'P'" * (name == "a.rst")}
    outcome = apply(tmp_path, files, (name, target, anchor))
    assert not outcome.skipped
    assert (tmp_path / name).read_text() == (
        after or before + "\nSee also\n~~~~~~~~\n\n- :doc:`K <k>`\n"
    )


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "---\ntags: kiln\n---\n## kiln\n`kiln` ![kiln](x.png) <!-- kiln -->"),
        (
            "a.md",
            "```\nkiln\n```\n\n    kiln\n\n<code>kiln</code> https://x.example/kiln $a kiln b$",
        ),
        ("a.md", '{{< figure title="kiln" >}} {% include kiln %} {{ kiln }} %% kiln %% #kiln'),
        (
            "a.rst",
            "A\n===\n\nkiln\n----\n\n::\n\n  kiln\n\n.. kiln\n\n==== =\nkiln b\n==== =\n\n*kiln*",
        ),
        (
            "a.html",
            "---\nx: kiln\n---\n<h2>kiln</h2><pre>kiln</pre><a>kiln</a><script>kiln</script>",
        ),
    ],
)
def test_where_none_goes(tmp_path, name, source):
    outcome = apply(tmp_path, TARGETS | {name: source}, (name, "g/kiln.md", "kiln"))
    assert "where no link may go" in outcome.skipped[0][1]
    assert (tmp_path / name).read_text() == source


def test_each_skip_has_its_reason(tmp_path):
    files = TARGETS | {"a.md": "Edited\n```\nopen", "b.txt": "kiln"}
    root = write_files(tmp_path / "site", files)
    (root / "out.md").symlink_to(write_files(tmp_path, {"out.md": "kiln"}) / "out.md")
    (root / "twin.md").symlink_to(root / "a.md")
    reasons = {
        ("a.md", "g/kiln.md", "kiln"): "no longer in the page",
        ("a.md", "g/clay.md", None): "open block of code",
        ("a.md", "gone.md", "Edited"): "target is not a page",
        ("b.txt", "g/kiln.md", "kiln"): "only Markdown",
        ("../out.md", "g/kiln.md", "kiln"): "source is not a page",
        ("out.md", "g/kiln.md", "kiln"): "source is not a page",
        ("twin.md", "g/kiln.md", "Edited"): "symbolic link",
    }
    skipped = {link[:3]: reason for link, reason in apply(root, {}, *reasons).skipped}
    assert {link: reason for link, reason in reasons.items() if reason not in skipped[link]} == {}
    assert (tmp_path / "out.md").read_text() == "kiln"
    assert "no anchor" in apply(root, {}, ("g/clay.md", "a.md"), heading=None).skipped[0][1]


def test_no_link_is_written_that_the_build_would_break(tmp_path):
    book = {"book.toml": "", "src/kiln.md": "", "src/part.md": "kiln"}
    book["src/g/a.md"] = "A readme. {{#include ../part.md}}"
    files = {"README.md": "kiln"} | {f"book/{id}": text for id, text in book.items()}
    links = [(id, "book/src/kiln.md", "kiln") for id in ("README.md", "book/src/part.md")]
    outcome = apply(tmp_path, files, *links, ("book/src/g/a.md", "README.md", "readme"))
    (_, included), (_, unbuilt) = outcome.skipped
    assert "within another page" in included and "no page of the built site" in unbuilt
    assert (tmp_path / "README.md").read_text() == "[kiln](book/src/kiln.md)"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_the_diff_and_the_write_keep_every_other_byte(tmp_path, encoding):
    text = "---\r\nb:  'é'\r\n---\r\nCafé \r\n\r\n\tcode\r\n\r\nA {}  "
    files = TARGETS | {'my "é" page.md': text.format("kiln").encode(encoding)}
    links = [('my "é" page.md', "g/kiln.md", "kiln"), ('my "é" page.md', "g/clay.md")]
    after = text.format("[kiln](g/kiln.md)") + "\r\n\r\n## See also\r\n\r\n- [Clay](g/clay.md)\r\n"
    patched, written = tmp_path / "repository/docs", write_files(tmp_path / "written", files)
    subprocess.run(["git", "init", "-q", patched.parent], check=True)
    diff = b"".join(unified(apply(patched, files, *links, dry_run=True).edits, patched))
    subprocess.run(["git", "apply"], input=diff, cwd=patched.parent, check=True)
    (written / links[0][0]).chmod(0o751)
    apply(written, {}, *links)
    assert (written / links[0][0]).stat().st_mode & 0o777 == 0o751
    assert {(root / links[0][0]).read_bytes() for root in (patched, written)} == {
        after.encode(encoding)
    }


WORDS = ["kiln", "wet clay", "Kiln", "é", " ", " ", "\n", "\n\n", ".", "|", "&amp;", "*", "_", "\\"]
MARKUP = {
    ".md": [
        *("`", "```\n", "# ", "- ", "> ", "    ", "[", "]", "!", "[[", "]]", "[x](other.md)", "$"),
        *("<!--", "-->", "<b>", "<div>", "{{< x ", " >}}", "\n|-|-|\n", "!!! note\n", "[r]: u\n"),
        "\n## See also\n",
    ],
    ".rst": ["``", "`", "::\n\n  ", "\n=====\n", "* ", ".. ", ".. note:: ", "  ", ":doc:`other`"],
    ".html": [
        "<p>",
        "</p>",
        "<a href=other.html>",
        "</a>",
        "<!--",
        "-->",
        "<pre>",
        "<td>",
        "<i x='",
    ],
}


@pytest.mark.parametrize("suffix", MARKUP)
@settings(max_examples=80)
@given(data=st.data())
def test_the_text_stays_and_the_links_are_the_old_and_the_new(tmp_path_factory, suffix, data):
    source = "".join(data.draw(st.lists(st.sampled_from(WORDS * 2 + MARKUP[suffix]), max_size=30)))
    heading = data.draw(st.sampled_from([None, "See also"]))
    root, page = tmp_path_factory.mktemp("site"), "a" + suffix
    files = {name + suffix: "" for name in ("k", "g/c", "zzz", "other")}
    before = documents_of(open_site(root, files | {page: f"A {source} kiln"}))[page]
    anchors = {"k": "kiln", "g/c": "wet clay", "zzz": None}
    links = [(page, name + suffix, anchor) for name, anchor in anchors.items()]
    outcome = apply(root, {}, *links, heading=heading)
    after = documents_of(open_site(root))[page]
    lines = plain_lines(after["text"])
    if any(applied.anchor is None for applied in outcome.applied):
        lines.remove("zzz")
        lines = lines[:-1] if len(after["sections"]) > len(before["sections"]) else lines
    assert lines == plain_lines(before["text"]) and after["title"] == before["title"]
    applied = [each.link.target for each in outcome.applied]
    assert sorted(after["links"]) == sorted(before["links"] + applied)
    saved = (root / page).read_bytes()
    assert not apply(root, {}, *links, heading=heading).applied
    assert (root / page).read_bytes() == saved


def test_from_a_verdict_to_the_file_and_back(linkwise, remote, tmp_path):
    files = TARGETS | {"a.md": "# A\n\nFire it in the kiln.\n", "b.md": "# B\n\nWedge the clay.\n"}
    root = write_files(tmp_path, files)
    linkwise("import", root, "--prefix", "w/")
    remote.feedback("w/a.md", "w/g/kiln.md", "accept", anchor="the kiln")
    remote.feedback("w/a.md", "w/b.md", "reject")
    write_files(root, {"a.md": "# A\n\nNew words.\n\nFire it in the kiln.\n"})
    diff = linkwise("apply", root, "--prefix", "w/", "--dry-run")
    assert "+Fire it in [the kiln](g/kiln.md)." in diff and "[" not in (root / "a.md").read_text()
    assert linkwise("apply", root, "--prefix", "w/", "--json")["applied"] == [
        {
            "source": "w/a.md",
            "target": "w/g/kiln.md",
            "anchor": "the kiln",
            "fragment": None,
            "line": 5,
            "score": None,
        }
    ]
    assert "Wrote 0 links into 0 files; 1 already there" in linkwise(
        "apply", root, "--prefix", "w/"
    )
    linkwise("import", root, "--prefix", "w/")
    assert not list(remote.verdicts(verdict="accept", written=False))
    write_files(root, {os.fsdecode(b"caf\xe9.md"): "A name that no id can have"})
    linkwise("apply", root, "--prefix", "w/", "--min-score", "1")
    assert (root / "b.md").read_text() == files["b.md"]
    linkwise("apply", root, "--prefix", "w/", "--min-score", "0")
    assert (root / "b.md").read_text() == "# B\n\nWedge the [clay](g/clay.md).\n"


@pytest.mark.parametrize("edit", ["removes", "renames the target"])
def test_a_link_that_an_editor_takes_out_is_not_written_again(linkwise, remote, tmp_path, edit):
    plain = "# A\n\nFire it in the kiln.\n"
    root = write_files(tmp_path, TARGETS | {"a.md": plain})
    linkwise("import", root)
    remote.feedback("a.md", "g/kiln.md", "accept", anchor="the kiln")
    linkwise("import", root)
    linkwise("apply", root)
    linkwise("import", root)
    if edit == "renames the target":
        (root / "g/kiln.md").rename(root / "g/oven.md")
        plain = (root / "a.md").read_text().replace("g/kiln", "g/oven")
    write_files(root, {"a.md": plain})

    linkwise("import", root, "--prune")
    linkwise("apply", root)

    assert (root / "a.md").read_text() == plain
    verdict = "accept" if edit == "renames the target" else "reject"
    assert [each["verdict"] for each in remote.verdicts()] == [verdict]


def test_the_recipe_for_a_cms(remote):
    recipe = {}
    page = (Path(__file__).parents[2] / "docs/recipes.md").read_text()
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[-1], recipe)
    bodies = {"/g/firing": "<p>Heat it slowly.</p>", "/kiln": "<p>An oven.</p>"}
    remote.upsert(
        {"id": id, "title": f"<{id}>", "text": body, "format": "html"}
        for id, body in bodies.items()
    )
    remote.feedback("/g/firing", "/kiln", "accept")
    recipe["write_accepted"](remote, SimpleNamespace(body=bodies.get, save=bodies.__setitem__))
    assert '<a href="/kiln">&lt;/kiln&gt;</a>' in bodies["/g/firing"]
    assert not list(remote.verdicts(verdict="accept", written=False))
    assert remote.get("/g/firing")["title"] == "</g/firing>"


COOLING = {"g/kiln.md": "# The Kiln\n\n## Slow cooling\n", "g/clay.md": "# Clay\n"}
SPHINX = {"conf.py": "project = 'P'", "k.rst": "K\n===\n\n{}Slow cooling\n------------\n"}


@pytest.mark.parametrize(
    ("config", "other", "written"),
    [
        ("", "", "[cools](g/kiln.md#slow-cooling)"),
        (".obsidian/app.json", "", "[[kiln#Slow cooling|cools]]"),
        ("dendron.yml", "", "[[cools|kiln#slow-cooling]]"),
        ("mkdocs.yml", "[c](../g/clay/)", "[cools](../g/kiln/#slow-cooling)"),
        ("hugo.toml", "", '[cools]({{< ref "/g/kiln.md#slow-cooling" >}})'),
        ("_config.yml", "", "[cools]({% link g/kiln.md %}#slow-cooling)"),
    ],
)
def test_a_link_to_a_heading_takes_the_sites_style(tmp_path, config, other, written):
    files = COOLING | {"a.md": "It cools, and cools.", "other.md": other, config or "x.png": ""}
    link = ("a.md", "g/kiln.md", "cools", 3, None, "slow-cooling")
    apply(tmp_path, files, link)
    assert apply(tmp_path, {}, link).present == 1
    assert (tmp_path / "a.md").read_text() == f"It {written}, and cools."


@pytest.mark.parametrize(
    ("label", "written"), [(".. _cool:\n\n", ":ref:`cools <cool>`"), ("", ":doc:`cools <k>`")]
)
def test_sphinx_reaches_a_heading_by_its_label_or_leads_to_the_top(tmp_path, label, written):
    files = SPHINX | {"k.rst": SPHINX["k.rst"].format(label), "a.rst": "It cools, and cools."}
    link = ("a.rst", "k.rst", "cools", 3, None, "slow-cooling")
    apply(tmp_path, files, link)
    assert apply(tmp_path, {}, link).present == 1
    assert (tmp_path / "a.rst").read_text() == f"It {written}, and cools."


def test_a_heading_that_is_gone_gives_a_link_to_the_top(tmp_path):
    outcome = apply(
        tmp_path, COOLING | {"a.md": "It cools."}, ("a.md", "g/kiln.md", "cools", 3, None, "x")
    )
    assert (tmp_path / "a.md").read_text() == "It [cools](g/kiln.md)."
    assert outcome.applied[0].fragment == ""


@pytest.mark.parametrize("imported_again", [False, True])
def test_what_was_accepted_is_what_is_written(linkwise, remote, tmp_path, imported_again):
    home, kiln = "Our oven at home bakes bread.\n\n", "The [kiln](g/kiln.md) is an oven for clay.\n"
    root = write_files(tmp_path, COOLING | {"a.md": home + kiln, "b.md": home + kiln})
    linkwise("import", root)
    start = remote.get("a.md")["text"].rindex("oven")
    for source in ("a.md", "b.md"):
        remote.feedback(source, "g/kiln.md", "accept", "oven", start=start, fragment="slow-cooling")
    remote.feedback("a.md", "g/clay.md", "accept", see_also=True)
    edited = f"An oven is hot. {home}{kiln}"
    write_files(root, {"a.md": edited, "b.md": home + "[Kilns](g/kiln.md) are hot.\n"})
    if imported_again:
        linkwise("import", root)

    assert "no longer in the sentence" in linkwise("apply", root)

    linked = edited.replace("oven for", "[oven](g/kiln.md#slow-cooling) for")
    assert (root / "a.md").read_text() == linked + "\n## See also\n\n- [Clay](g/clay.md)\n"
    linkwise("import", root)
    assert [each["source"] for each in remote.verdicts(written=False)] == ["b.md"]


def test_an_import_stores_the_places_of_links(linkwise, remote, tmp_path):
    files = {"a.md": "[the kiln](kiln.md) and [cooling](kiln.md#cooling)", "kiln.md": "# K"}
    linkwise("import", write_files(tmp_path, files), "--prefix", "w/")
    assert remote.get("w/a.md")["link_spans"] == [
        {"target": "w/kiln.md", "fragment": None, "start": 0, "end": 8},
        {"target": "w/kiln.md", "fragment": "cooling", "start": 13, "end": 20},
    ]


@pytest.mark.parametrize("suffix", MARKUP)
@settings(max_examples=80)
@given(data=st.data())
def test_what_an_import_stores_as_linkable_is_the_authors_own_words(tmp_path_factory, suffix, data):
    source = "".join(data.draw(st.lists(st.sampled_from(WORDS * 2 + MARKUP[suffix]), max_size=30)))
    page, source = "a" + suffix, f"A {source} kiln"
    folder = open_site(tmp_path_factory.mktemp("site"), {page: source})
    document, places = documents_of(folder)[page], folder.map(page, source)
    text, words = document["text"], [*re.finditer(r"\w+", document["text"])]
    for first, last in combinations_with_replacement(words, 2):
        start, end = first.start(), last.end()
        span = places.span(start, end)
        assert bool(span) == is_linkable(text, document["unlinkable"], start, end)
        if span:
            written, shown = html.unescape(source[slice(*span)]), html.unescape(text[start:end])
            assert written.replace("\\", "").split() == shown.replace("\\", "").split()
