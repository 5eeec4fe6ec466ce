"""Show why each result of a search is there: its section, snippet and highlights."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from linkwise.index.words import Occurrences, Written
from linkwise.models.encoder.passages import LONGEST
from linkwise.ranking.pages import Ranked
from linkwise.ranking.search.scoring import Search
from linkwise.ranking.search.snippets import Span, highlights, snippet
from linkwise.ranking.sections import best_section, section_at
from linkwise.services.backend import Backend
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.ranked import Hit, SectionName, indexed_texts

_TEXTS_AT_ONCE = 25  # a page of a thousand long texts would not fit in memory
_TELLING_SHARE = 0.5  # of a query; where a page's words match less, its best passage is shown


@dataclass
class Highlights:
    """The start and end of each matched word, in code points."""

    title: Annotated[list[Span], Field(examples=[[[0, 7]]])]
    snippet: Annotated[list[Span], Field(examples=[[[23, 29]]])]


@dataclass
class SearchHit(Hit):
    snippet: Annotated[
        str,
        Field(
            description="Plain text from around the best match",
            examples=["…then check the latest backup."],
        ),
    ]
    section: Annotated[SectionName | None, Field(description="The one that matches best")]
    highlights: Highlights
    matched: Annotated[
        Literal["words", "meaning"], Field(description="`meaning`: only its vector brought it")
    ]


def search_hits(backend: Backend, live: Live, search: Search, ranked: Ranked) -> list[SearchHit]:
    found: list[SearchHit] = []
    for first in range(0, len(ranked.rows), _TEXTS_AT_ONCE):
        batch = slice(first, first + _TEXTS_AT_ONCE)
        found += _hits(backend, live, search, Ranked(ranked.rows[batch], ranked.scores[batch]))
    return found


def _hits(backend: Backend, live: Live, search: Search, ranked: Ranked) -> Iterator[SearchHit]:
    """A text that has changed since it was indexed gets an empty snippet."""
    view, catalogue, rows = live.view, live.view.catalogue, ranked.rows.tolist()
    texts = indexed_texts(backend, live, rows)
    for row, score, has_matched, written, passage in zip(
        rows,
        ranked.scores.tolist(),
        search.has_matched(ranked.rows).tolist(),
        Occurrences(search.words, ranked.rows).written(),
        search.passage_starts(ranked.rows),
        strict=True,
    ):
        title = catalogue.title(row)
        text = view.words.own_text(row, texts[row]) if row in texts else ""
        if passage and text and _share(search, written) < _TELLING_SHARE:
            section = section_at(view, row, passage)
            part = (passage, min(passage + LONGEST, len(text)))
        else:
            is_about_a_part = catalogue.has_sections(row) and not _is_all_in(title, written)
            terms = search.words.weighted_terms if is_about_a_part else None
            section = best_section(view, row, *terms) if terms else None
            part = (section.start, section.end) if section and text else (0, len(text))
        shown = snippet(text, written, *part)
        yield SearchHit(
            catalogue.id(row),
            title,
            score,
            catalogue.metadata(row),
            shown,
            SectionName(section.id, section.title) if section else None,
            Highlights(highlights(title, written), highlights(shown, written)),
            "words" if has_matched else "meaning",
        )


def _is_all_in(title: str, written: list[Written]) -> bool:
    return all(highlights(title, [word]) for word in written)


def _share(search: Search, written: list[Written]) -> float:
    return search.words.known_share * sum(word.weight for word in written)
