"""Two suggestions for one page may offer the same words, and a reviewer may accept both."""

import pytest

from linkwise.folders.linking.applier import Applier
from linkwise.folders.linking.link import Link
from tests.support.sites import open_site

FILES = {"kiln.md": "# Kiln\n", "shelf.md": "# Shelves\n"}
KILN, SHELF = Link("a.md", "kiln.md", "kiln shelf", 9), Link("a.md", "shelf.md", "shelf", 14)


def written(root, text, *runs, heading="See also"):
    for links in runs:
        folder = open_site(root, FILES | {"a.md": text})
        outcome = Applier(folder, heading).run(links, dry_run=False)
        text = (root / "a.md").read_text()
    return text, [reason for _, reason in outcome.skipped]


@pytest.mark.parametrize("runs", [[[SHELF, KILN]], [[KILN], [KILN, SHELF]], [[SHELF, KILN]] * 2])
@pytest.mark.parametrize(
    ("rest", "after"),
    [
        ("\n", "\n\n## See also\n\n- [Shelves](shelf.md)\n"),
        (" Shelves warp.", " [Shelves](shelf.md) warp."),
    ],
)
def test_both_are_written(tmp_path, runs, rest, after):
    expected = "Wash the [kiln shelf](kiln.md)." + after
    assert written(tmp_path, "Wash the kiln shelf." + rest, *runs) == (expected, [])


def test_words_in_the_authors_own_link_keep_that_link(tmp_path):
    text, reasons = written(tmp_path, "A [shelf](x.md).\n", [Link("a.md", "shelf.md", "shelf")])
    assert (text, reasons) == ("A [shelf](x.md).\n\n## See also\n\n- [Shelves](shelf.md)\n", [])


def test_without_a_list_the_second_is_told_why(tmp_path):
    text, (reason,) = written(tmp_path, "Wash the kiln shelf.", [KILN, SHELF], heading=None)
    assert text == "Wash the [kiln shelf](kiln.md)."
    assert reason.startswith("another link has its words")


def test_an_unreviewed_suggestion_is_never_listed(tmp_path):
    text, reasons = written(tmp_path, "Wash the kiln shelf.", [KILN, SHELF._replace(score=0.9)])
    assert (text, len(reasons)) == ("Wash the [kiln shelf](kiln.md).", 1)
