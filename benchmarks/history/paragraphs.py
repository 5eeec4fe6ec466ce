"""The paragraphs in which a site's editors wrote links, and how well we would have served them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from benchmarks.history.sites import TOP, LaterLink, Site
from linkwise.index.filters import parse_filter
from linkwise.index.selection import Selection
from linkwise.index.view import View
from linkwise.ranking.pages import rank
from linkwise.ranking.query import DraftQuery
from linkwise.ranking.suggest.suggester import Suggester

FEWEST_WORDS = 8


@dataclass(frozen=True)
class Written:
    link: LaterLink
    query: DraftQuery
    """Its paragraph, as a draft of plain text."""
    selection: Selection
    """Without its source, and the other pages that this links to."""
    row: int
    part: int | None
    """0 for the target's top, then its sections. None for a heading that the old page lacks."""


class Marks(NamedTuple):
    first: bool
    three: bool
    anchor: bool
    heading: bool | None
    top: bool | None


def written_links(site: Site, view: View) -> Iterator[Written]:
    for link in site.later:
        source, row = site.documents.get(link.source), view.catalogue.row(link.target)
        if source is None or row is None or len(link.passage.split()) < FEWEST_WORDS:
            continue
        beside = (
            k.target for k in site.later if (k.source, k.passage) == (link.source, link.passage)
        )
        others = {link.source, *source["links"], *beside} - {link.target}
        selection = view.select(parse_filter({"$id": {"$nin": sorted(others)}}, 2))
        query = DraftQuery.of_text(view, "", link.passage, (), selection)
        yield Written(link, query, selection, row, part_of(view, row, link.fragment))


def part_of(view: View, row: int, fragment: str) -> int | None:
    ids = ["", *(section.id for section in view.catalogue.sections(row))]
    return ids.index(fragment) if fragment in ids else None


def overlap(ours: str, theirs: str) -> float:
    """The share of their words that both have."""
    first, second = (set(re.findall(r"\w+", text.lower())) for text in (ours, theirs))
    return len(first & second) / max(len(first | second), 1)


def marks_of(written: Written) -> Marks:
    link, selection = written.link, written.selection
    suggester = Suggester(written.query, draft=link.passage)
    rows = rank(suggester.score, selection, written.query.view.catalogue, TOP).rows
    anchor = fragment = None
    if len(hit := rows[rows == written.row]):
        anchor, fragment = suggester.explain(hit, selection)[0].anchor, suggester.fragments(hit)[0]
    return Marks(
        first=written.row in rows[:1],
        three=written.row in rows[:3],
        anchor=anchor is not None and overlap(anchor.text, link.words) >= 0.5,
        # A link to the first heading is as good as one to the top.
        heading=fragment == link.fragment if (written.part or 0) > 1 else None,
        top=not fragment if written.part == 0 and len(hit) else None,
    )
