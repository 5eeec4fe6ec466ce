"""A page that its generator does not publish is left out, and said to be."""

import pytest

from linkwise.errors import InvalidInputError
from linkwise.readers.sites.listing import OUTSIDE, UNLISTED, UNPUBLISHED
from tests.support.sites import documents_of, open_site
from tests.support.unpublished import BUILT, OUT, UNBUILT, cases, hugo, kept, numbered, out

SITES = cases(BUILT, UNBUILT)


@pytest.mark.parametrize("name", SITES)
def test_the_pages_left_out_are_those_not_published(tmp_path, name):
    files, words = numbered(SITES[name])
    folder = open_site(tmp_path, files)
    reasons = folder.listing.left_out
    held = {id for id in reasons if reasons[id] in (UNPUBLISHED, OUTSIDE, UNLISTED)}
    assert held == {id for id in words if OUT in files[id]}
    assert documents_of(folder).keys() == words.keys() - held


def test_a_section_above_the_folder_holds_its_pages_back(tmp_path):
    files = hugo("", {"hr/_index.md": kept("cascade: {draft: true}"), "hr/pay/a.md": out()})
    assert open_site(tmp_path, files, within="content/hr/pay").listing.left_out == {
        "a.md": UNPUBLISHED
    }


def test_files_beside_a_sites_own_folder_are_read(tmp_path):
    files = {"README.md": "A", "docs/conf.py": "project = 'Pots'", "docs/index.rst": "B"}
    assert list(documents_of(open_site(tmp_path, files))) == ["README.md", "docs/index.rst"]


@pytest.mark.parametrize(
    "files",
    [
        {"_config.yml": "defaults: [{scope: {path: hr}, values: {access: staff, team: all}}]"},
        {"hugo.toml": "", "hr/_index.md": kept("cascade: {access: staff, team: all}")},
        {"mkdocs.yml": "plugins: [meta]", "hr/.meta.yml": "access: staff\nteam: all\ntitle: No"},
    ],
)
def test_a_page_has_the_metadata_that_it_inherits(tmp_path, files):
    pages = documents_of(open_site(tmp_path, files | {"hr/a.md": kept("team: hr"), "b.md": kept()}))
    assert pages["hr/a.md"]["metadata"] == {"access": "staff", "team": "hr"}
    assert pages["b.md"]["metadata"] == {}


@pytest.mark.parametrize(
    ("config", "above", "page"),
    [("hugo.toml", "hr/_index.md", "hr/a.md"), ("dendron.yml", "hr.md", "hr.a.md")],
)
def test_a_page_below_an_unreadable_one_is_refused(tmp_path, config, above, page):
    folder = open_site(tmp_path, {config: "", above: kept("a: b: c"), page: kept()})
    with pytest.raises(InvalidInputError, match=rf"depends on .*{above}.*line 3"):
        folder.read(tmp_path / page)


def test_jekylls_defaults_give_addresses(tmp_path):
    config = "collections_dir: all\ncollections: {guides: {output: true}}\n"
    config += "defaults: [{scope: {type: posts}, values: {permalink: '/blog/:title/'}}]"
    targets = {"all/_posts/2024-03-01-hello.md": kept(), "all/_guides/setup.md": kept()}
    files = {"_config.yml": config, "a.md": "[1](/blog/hello/) [2](/guides/setup.html)"}
    assert documents_of(open_site(tmp_path, files | targets))["a.md"]["links"] == list(targets)


def test_an_html_source_has_front_matter_and_templates(tmp_path):
    source = kept("access: staff") + "<p>{% if a %}Kiln{% endif %}{% comment %}Pay{% endcomment %}"
    page = documents_of(open_site(tmp_path, {"_config.yml": "", "a.html": source}))["a.html"]
    assert (page["title"], page["text"]) == ("T", "Published\n\nKiln")
    assert page["metadata"] == {"access": "staff"}


@pytest.mark.parametrize(
    ("config", "cause"),
    [("defaults: [" + "{}," * 1001 + "]", "1,000 rules"), ("source: " + "x" * 300, "too long")],
    ids=["rules", "name"],
)
def test_a_config_past_the_limits_is_named(tmp_path, config, cause):
    with pytest.raises(InvalidInputError, match=rf"_config\.yml: .*{cause}"):
        open_site(tmp_path, {"_config.yml": config})


def test_a_pattern_cannot_take_for_ever_and_a_bad_one_is_named(tmp_path):
    name = "a" * 200 + ".md"
    assert list(documents_of(open_site(tmp_path, hugo("ignoreFiles: '(a+)+b'", {name: ""}))))
    with pytest.raises(InvalidInputError, match=r"hugo\.yaml: the pattern .*\[a.* is not valid"):
        open_site(tmp_path, hugo("ignoreFiles: '[a'", {}))
