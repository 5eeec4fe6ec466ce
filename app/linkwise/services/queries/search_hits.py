"""Show why each result of a search is there: its section, snippet and highlights."""

from typing import Annotated, Any, Literal

import numpy as np
from orjson import Fragment
from pydantic import Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.ranking.pages import Ranked
from linkwise.ranking.search.scoring import Search
from linkwise.services.queries.ranked import Hit, SectionName

_TELLING_SHARE = 0.5  # of a query; where a page's words match less, the encoder chooses its passage


class Highlights(TypedDict):
    """The start and end of each matched word, in code points."""

    title: Annotated[list[tuple[int, int]], Field(examples=[[[0, 7]]])]
    snippet: Annotated[list[tuple[int, int]], Field(examples=[[[23, 29]]])]


class SearchHit(Hit):
    snippet: Annotated[
        str,
        Field(
            description="Plain text from the passage that matches best",
            examples=["…then check the latest backup."],
        ),
    ]
    section: Annotated[SectionName | None, Field(description="The one that holds that passage")]
    highlights: Highlights
    matched: Annotated[
        Literal["words", "meaning"], Field(description="`meaning`: only its vector brought it")
    ]


def search_hits(search: Search, ranked: Ranked) -> list[SearchHit]:
    if not len(ranked.rows):
        return []
    reading, places = search.reading_of(ranked.rows)
    catalogue = search.view.catalogue
    found: list[SearchHit] = []
    offsets = [-1] * len(places)
    if by_passage := search.by_passage:
        known = search.words.known_share
        for at, offset in enumerate(by_passage.best_offsets(search.vector, ranked.rows).tolist()):
            if offset and known * reading.share_held(places[at]) < _TELLING_SHARE:
                offsets[at] = offset
    for row, (id, title, metadata), score, place, offset in zip(
        ranked.rows.tolist(),
        catalogue.shown(ranked.rows),
        ranked.scores.tolist(),
        places,
        offsets,
        strict=True,
    ):
        snippet, section, in_title, in_snippet = reading.shown(place, title, offset)
        hit: Any = {
            "id": id,
            "title": title,
            "score": score,
            "metadata": metadata,
            "snippet": snippet,
            "section": section and Fragment(section),
            "highlights": {"title": in_title, "snippet": in_snippet},
            "matched": "meaning"
            if search.space and not search.word_scores(np.array([row]))[0]
            else "words",
        }
        found.append(hit)
    return found
