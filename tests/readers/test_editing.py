import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwise.errors import InvalidInputError
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites.addresses import address
from linkwise.readers.sites.editing import plan_edit
from tests.support.sites import open_site

LINES = st.lists(st.tuples(st.text("aé ", min_size=1), st.sampled_from(["\n", "\r\n", "\r"])))
SAVED_AS = st.sampled_from(
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("", "cp1252")]
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(LINES, LINES, SAVED_AS)
def test_an_edit_keeps_every_other_byte(tmp_path_factory, before, after, saved_as):
    mark, encoding = saved_as
    head, tail = ("".join(map("".join, lines)) for lines in (before, after))
    path = tmp_path_factory.mktemp("site") / "a.md"
    path.write_bytes(f"{mark}{head}OLD{tail}".encode(encoding))
    path.chmod(0o640)
    folder = open_site(path.parent)
    source = folder.source(path)

    start = source.index("OLD")
    plan_edit(folder, path, source, [(start, start + 3, "newer")]).write()

    assert path.read_bytes() == f"{mark}{head}newer{tail}".encode(encoding)
    assert path.stat().st_mode & 0o777 == 0o640
    assert list(path.parent.iterdir()) == [path]


def test_new_lines_end_as_the_files_do(tmp_path):
    folder = open_site(tmp_path, {"a.md": b"one\r\ntwo\r\n"})
    edit = plan_edit(folder, tmp_path / "a.md", "one\ntwo\n", [(8, 8, "three\n")])
    assert edit.after == b"one\r\ntwo\r\nthree\r\n"


def test_a_file_that_changed_meanwhile_is_left_alone(tmp_path):
    folder, path = open_site(tmp_path, {"a.md": "one"}), tmp_path / "a.md"
    edit = plan_edit(folder, path, "one", [(0, 1, "O")])
    path.write_text("two")
    for attempt in (edit.write, lambda: plan_edit(folder, path, "one", [])):
        with pytest.raises(InvalidInputError, match="has changed"):
            attempt()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["two"]


def test_text_that_the_encoding_lacks_is_refused(tmp_path):
    folder = open_site(tmp_path, {"a.md": "café".encode("cp1252")})
    with pytest.raises(InvalidInputError, match="cannot be saved as windows-1252"):
        plan_edit(folder, tmp_path / "a.md", "café", [(0, 0, "日本")])


@pytest.mark.parametrize(
    ("site", "like", "written"),
    [
        ("plain", Reference("x.md", ""), "../b/new%20page.md"),
        ("plain", Reference("x", ""), "../b/new%20page"),
        ("plain", Reference("/x.html", ""), "/b/new%20page.html"),
        ("plain", Reference("x", "", is_wikilink=True), "new page"),
        ("plain", Reference("y/x", "", is_wikilink=True), "b/new page"),
        ("mkdocs", Reference("../x/", ""), "../../b/new%20page/"),
        ("mdbook", Reference("x.html#part", ""), "../b/new%20page.html"),
        ("hugo", Reference("/x/", ""), "/b/new-page/"),
        ("hugo", Reference("/x.md", "", role="ref"), "/b/new page.md"),
        ("jekyll", Reference("x.md", "", role="link"), "b/new page.md"),
    ],
)
def test_an_address_takes_the_style_of_another_link(tmp_path, site, like, written):
    folder = open_site(tmp_path, {"a/page.md": "", "b/new page.md": ""}, site=site)
    assert address(folder, "a/page.md", "b/new page.md", like) == written
