"""Show why each result of a search is there: its section, snippet, highlights and signals."""

from typing import Annotated, Any, Literal, NotRequired

from orjson import Fragment
from pydantic import Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.ranking.pages import Ranked
from linkwise.ranking.search.listing import Part
from linkwise.ranking.search.scoring import SIGNALS
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.ranked import Hit, SectionName

_TELLING_SHARE = 0.5  # of a query; where a page's words match less, the encoder chooses its passage


class Highlights(TypedDict):
    """The start and end of each matched word, in code points."""

    title: Annotated[list[tuple[int, int]], Field(examples=[[[0, 7]]])]
    snippet: Annotated[list[tuple[int, int]], Field(examples=[[[23, 29]]])]


class Signals(TypedDict):
    """The score is the sum of the others, times `boost`."""

    words: Annotated[float, Field(description="BM25F over the text and the names")]
    name: Annotated[float, Field(description="The query is the page's title, or another name")]
    passage: Annotated[float, Field(description="Its best passage's score")]
    title: Annotated[float, Field(description="The query is spelt as the title is")]
    links: Annotated[float, Field(description="The matches that link to it")]
    subject: Annotated[float, Field(description="Its likeness to a question's best matches")]
    meaning: Annotated[float, Field(description="Its vector's cosine with the query's")]
    boost: float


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
        Literal["words", "meaning", "pin"],
        Field(description="Else only its vector, or a pin, brought it"),
    ]
    missing: Annotated[list[str], Field(description="The query's words, as typed, that it lacks")]
    pinned: NotRequired[Literal[True]]
    others: NotRequired[
        Annotated[int, Field(description="With `distinct`: matches folded under it")]
    ]
    collection: NotRequired[Annotated[str, Field(description="With `collections`")]]
    signals: NotRequired[Annotated[Signals, Field(description="With `explain`")]]


def search_hits(live: Live, part: Part, ranked: Ranked, explain: bool = False) -> list[SearchHit]:
    search, rows = part.search, ranked.rows
    if not len(rows):
        return []
    reading, places = search.reading_of(rows)
    offsets = [-1] * len(places)
    if by_passage := search.by_passage:
        known = search.words.known_share
        for at, offset in enumerate(by_passage.best_offsets(search.vector, rows).tolist()):
            if offset and known * reading.share_held(places[at]) < _TELLING_SHARE:
                offsets[at] = offset
    found: list[Any] = []
    for (id, title, metadata), score, missing, place, offset in zip(
        live.shown(rows),
        ranked.scores.tolist(),
        search.words.missing(rows.tolist()),
        places,
        offsets,
        strict=True,
    ):
        snippet, section, in_title, in_snippet = reading.shown(place, title, offset)
        found.append(
            {
                "id": id,
                "title": title,
                "score": score,
                "metadata": metadata,
                "snippet": snippet,
                "section": section and Fragment(section),
                "highlights": {"title": in_title, "snippet": in_snippet},
                "matched": "words",
                "missing": missing,
            }
        )
    if search.space or len(part.pinned):
        pinned = part.pinned.tolist()
        for hit, row, by_words in zip(
            found, rows.tolist(), search.word_scores(rows).tolist(), strict=True
        ):
            if row in pinned:
                hit["pinned"] = True
            if not by_words:
                hit["matched"] = "pin" if row in pinned else "meaning"
    if explain:
        signals = search.signals_of(rows)
        for hit, values in zip(found, signals.T.tolist(), strict=True):
            hit["signals"] = dict(zip(SIGNALS, values, strict=True))
    return found
