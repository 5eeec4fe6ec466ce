"""The passages that answer a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated

from pydantic import Field

from linkwise.ranking.search.listing import Part
from linkwise.ranking.search.passages import best_passages
from linkwise.records import Section
from linkwise.services.backend import Backend
from linkwise.services.queries.ranked import AUTO, Hit, Provenance, ResultPage, SectionName
from linkwise.services.queries.search_start import Notes, Wording, count_search, start_searches


class Passage(Hit):
    """`id`, `title` and `metadata` are its document's."""

    headings: Annotated[
        list[str],
        Field(description="The titles above it, outermost first", examples=[["Restoring"]]),
    ]
    section: Annotated[SectionName | None, Field(description="The one that it stands in")]
    text: Annotated[str, Field(examples=["Stop the standby first."])]
    start: Annotated[int, Field(description="In the document's `text`", examples=[120])]
    end: Annotated[int, Field(examples=[143])]


@dataclass
class Passages(Provenance):
    results: Annotated[list[Passage], Field(description="Best first. None overlaps another")]
    corrected: Annotated[
        str | None, Field(description="The query as respelt, if it was", examples=[None])
    ]
    notes: Notes


def find_passages(
    backend: Backend,
    collection: str,
    wording: Wording,
    page: ResultPage,
    per_document: int,
) -> Passages:
    live = backend.views.current(collection).showing(page.fields)
    (search,) = start_searches(backend, [live], wording, page.filter)
    index, catalogue = live.search, live.view.catalogue
    results: list[Passage] = []
    sections_of = cache(catalogue.sections)
    for row, number, score in best_passages(search, page.limit, per_document):
        start, written, place = index.passage(row, number)
        text = written.strip()
        start += written.index(text)
        trail = _trail(sections_of(row)[: place + 1]) if place >= 0 else []
        results.append(
            {
                "id": catalogue.id(row),
                "title": catalogue.title(row),
                "score": score,
                "metadata": live.metadata(row),
                "headings": [section.title for section in trail],
                "section": SectionName(trail[-1].id, trail[-1].title) if trail else None,
                "text": text,
                "start": start,
                "end": start + len(text),
            }
        )
    count_search(backend, [live], [Part(search)], wording, is_first_page=True)
    return Passages(
        AUTO, live.version, live.unsearchable, results, search.corrected(), search.notes
    )


def _trail(sections: Sequence[Section]) -> list[Section]:
    """The last section, after those that it lies within."""
    trail = [sections[-1]]
    for section in reversed(sections):
        if section.level < trail[0].level:
            trail.insert(0, section)
    return trail
