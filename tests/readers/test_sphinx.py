import pytest

from linkwise.errors import InvalidInputError
from linkwise.readers.sites.resolution import Leads
from tests.support.sites import documents_of, open_site

KILN = "Kiln\n====\n\n.. _firing:\n\nSlow firing\n-----------\n"


@pytest.mark.parametrize("config", [{}, {"conf.py": "project = 'Pots'"}])
def test_roles_show_their_targets_titles(tmp_path, config):
    source = (
        ":audience: staff\n\nPots\n====\n\n.. a comment\n\nSee :doc:`g/kiln`, *or* :ref:`firing`"
        " and :doc:`soon <new>`.\n\nCare\n----\n\n.. note:: Press :kbd:`X`.\n\n"
        ".. raw:: html\n\n   <b>"
    )
    files = config | {"index.rst": source, "g/kiln.rst": KILN}
    assert documents_of(open_site(tmp_path, files))["index.rst"] == {
        "id": "index.rst",
        "title": "Pots",
        "text": "See Kiln, or Slow firing and soon.\n\nCare\n\nPress X.",
        "links": ["g/kiln.rst", "new.rst"],
        "anchors": {"g/kiln.rst": "Kiln", "new.rst": "soon"},
        "fragments": {"g/kiln.rst": ["firing"]},
        "sections": [{"id": "care", "title": "Care", "level": 2, "start": 36}],
        "metadata": {"audience": "staff"},
        "link_spans": [
            {"target": "g/kiln.rst", "fragment": None, "start": 4, "end": 8},
            {"target": "g/kiln.rst", "fragment": "firing", "start": 13, "end": 24},
            {"target": "new.rst", "fragment": None, "start": 29, "end": 33},
        ],
        "unlinkable": [3, 8, 9, 25, 28, 33, 34, 42, 47, 49],
    }


def test_links_and_words_are_found_in_the_source(tmp_path):
    source = "Pots\n====\n\n* Use the\n  hot kiln, ``the kiln`` or :ref:`this\n  one <gone>`.\n"
    folder = open_site(tmp_path, {"a.rst": source})
    page, positions = folder.parse("a.rst", source), folder.map("a.rst", source)
    assert page.text == "- Use the hot kiln, the kiln or this one."
    assert source[slice(*positions.span(6, 18))] == "the\n  hot kiln"
    assert positions.span(20, 28) is None
    assert source[slice(*positions.references[0])] == ":ref:`this\n  one <gone>`"
    assert folder.resolve("a.rst", page.references[0]) == (Leads.NOWHERE, "", "gone")


def test_nothing_is_run_or_read_from_outside(tmp_path):
    secret = tmp_path / "secret.txt"
    source = f".. include:: ../secret.txt\n\n.. csv-table::\n   :file: {secret}\n\n"
    source += "|a|\n\n.. |a| replace:: x |a|"
    files = {"secret.txt": "hidden", "docs/a.txt": source}
    files["docs/conf.py"] = "project = 'P'\nsource_suffix = '.txt'\nraise SystemExit"
    assert documents_of(open_site(tmp_path, files, within="docs"))["a.txt"]["text"] == "x"


def test_deep_nesting_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="nested too deeply"):
        documents_of(open_site(tmp_path, {"a.rst": "* " * 2000 + "x"}))


def test_built_html_leaves_out_its_indexes(tmp_path):
    page = '<div role=main><section id=a><h1>A</h1><a href="b/#x">b</a><a href="search.html">s</a>'
    files = {"searchindex.js": "", "_static/x.css": "", "search.html": "", "_sources/a.txt": ""}
    pages = documents_of(open_site(tmp_path, files | {"a.html": page, "b/index.html": ""}))
    assert {id: page["links"] for id, page in pages.items()} == {
        "a.html": ["b/index.html"],
        "b/index.html": [],
    }


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ([":lines: 1,3", ":caption: kiln.py"], "kiln.py\nCONE = 6\ndef fire():"),
        ([":start-after: begin", ":end-before: finish"], "def fire():\n    heat()"),
        ([":start-at: def", ":end-at: heat"], "def fire():\n    heat()"),
        ([":pyobject: fire"], "def fire():\n    heat()"),
    ],
)
def test_included_code_is_text(tmp_path, options, text):
    files = {
        "conf.py": "extensions = ['myst_parser']",
        "kiln.py": "CONE = 6\n# begin here\ndef fire():\n    heat()\n# finish\nKEY = 1\n",
        "a.rst": "\n   ".join([".. literalinclude:: kiln.py", *options]),
        "b.md": "\n".join(["```{literalinclude} kiln.py", *options, "```"]),
    }
    assert [page["text"] for page in documents_of(open_site(tmp_path, files)).values()] == [
        text
    ] * 2


@pytest.mark.parametrize(
    ("suffix", "include"), [("rst", ".. include:: {}\n\n"), ("md", "```{{include}} {}\n```\n\n")]
)
def test_includes_nest_but_not_without_end(tmp_path, suffix, include):
    files = {f"{n}.inc": include.format(f"{n + 1}.inc") for n in range(6)} | {"6.inc": "Kiln"}
    files |= {"conf.py": "extensions = ['myst_parser']", f"a.{suffix}": include.format("0.inc")}
    folder = open_site(tmp_path, files | {f"b.{suffix}": include.format(f"b.{suffix}") * 20})
    assert folder.read(tmp_path / f"a.{suffix}")["text"] == "Kiln"
    with pytest.raises(InvalidInputError, match="its includes come to over"):
        folder.read(tmp_path / f"b.{suffix}")
