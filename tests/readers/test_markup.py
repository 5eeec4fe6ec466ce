import pytest

from linkwise.readers.markup import Markup


def document(markup, stored):
    return markup.document(lambda wanted: next((id for id in wanted.ids if id in stored), None))


@pytest.mark.parametrize(
    ("id", "link", "stored", "links"),
    [
        ("g/a.md", "../b.md#Top", [], ["b.md"]),
        ("g/a.md", "../b/", ["g/b.md"], ["g/b.md"]),
        ("g/a", "b", ["g/b"], ["g/b"]),
        ("g/a.md", "../../b.md", [], []),
        ("g/a.md", "chart.png", [], []),
        ("https://cms.example/g/a", "b", [], ["https://cms.example/g/b"]),
        ("https://cms.example/g/a", "https://other.example/b", [], []),
    ],
)
def test_links_resolve_against_the_id(id, link, stored, links):
    for source, format in ((f"[x]({link})", "markdown"), (f'<a href="{link}">x</a>', "html")):
        assert document(Markup(source, format, id), stored)["links"] == links


def test_a_span_of_the_text_is_found_in_the_markup():
    source = "---\naliases: [Oven]\n---\n# Kiln\n\nA `glaze`, *the glaze* and [[Clay#Red]]."
    markup = Markup(source, "markdown", "")
    stated = document(markup, [])
    assert (stated["title"], stated["text"]) == ("Kiln", "A glaze, the glaze and Clay.")
    assert markup.span(2, 7) is None
    assert source[slice(*markup.span(9, 18))] == "the glaze"
    assert (stated["aliases"], stated["fragments"]) == (["Oven"], {"Clay.md": ["red"]})
