"""Links that one document, or a draft, lacks."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from linkwise.arrays import Ints
from linkwise.arrays.ragged import NO_ROWS
from linkwise.index.selection import Selection
from linkwise.ranking.pages import Ranked
from linkwise.ranking.query import Query
from linkwise.ranking.suggest.reasons import Reason
from linkwise.ranking.suggest.suggester import Suggester
from linkwise.services.backend import Backend
from linkwise.services.queries.drafts import Draft, ReadDraft
from linkwise.services.queries.ranked import (
    AUTO,
    Hit,
    Provenance,
    ResultPage,
    SectionName,
    hits,
    page_of,
)
from linkwise.services.queries.reasons import Explanation, Fragment, explanation, sections_of
from linkwise.services.queries.similar import by_model
from linkwise.services.queries.subjects import Waiting, query_about, read_subject

Direction = Literal["out", "in"]


class SuggestedHit(Hit):
    section: Annotated[SectionName | None, Field(description="Its part that matches best")]
    fragment: Fragment


class ExplainedHit(Explanation, SuggestedHit):
    pass


@dataclass
class Suggestions(Provenance):
    calibrated: Annotated[bool, Field(description="Whether each score is a probability")]
    results: Annotated[
        list[ExplainedHit] | list[SuggestedHit], Field(description="Best first, ties by id")
    ]


def suggest_links(
    backend: Backend,
    collection: str,
    subject: str | Draft,
    page: ResultPage,
    *,
    model: str,
    direction: Direction,
    include_linked: bool,
    include_backlinks: bool,
    explain: bool,
) -> Suggestions:
    live = backend.views.current(collection).showing(page.fields)
    subject = read_subject(backend, live, subject)
    query = query_about(backend, live, subject)
    outgoing, incoming, rejected = _ties(query, subject, direction)
    ahead, behind = (outgoing, incoming) if direction == "out" else (incoming, outgoing)
    linked = [] if include_linked else [ahead] if include_backlinks else [ahead, behind]
    selection = live.view.select(page.filter).without(query.own_rows, rejected, *linked)

    suggester = Suggester(
        query,
        direction,
        with_backlinks=include_linked or include_backlinks,
        draft=subject.text if isinstance(subject, Draft) else "",
        place=subject.place if isinstance(subject, ReadDraft) and direction == "out" else None,
    )
    scorer = suggester.score if model == AUTO else by_model(query, model)
    ranked = page_of(scorer, selection, live, page)
    found: list[SuggestedHit] = [
        {**hit, "section": section, "fragment": fragment}
        for hit, section, fragment in zip(
            hits(live, ranked),
            sections_of(ranked.rows, query),
            suggester.fragments(ranked.rows),
            strict=True,
        )
    ]
    results: list[ExplainedHit] | list[SuggestedHit] = found
    if explain:
        reasons = _reasons(subject, suggester, ranked, selection, direction)
        results = [
            ExplainedHit(**hit, **explanation(live.view, reason))
            for hit, reason in zip(found, reasons, strict=True)
        ]
    return Suggestions(model, live.version, live.pending, model == AUTO, results)


def _ties(query: Query, subject: str | Draft, direction: Direction) -> tuple[Ints, Ints, Ints]:
    """The rows that it links to, that link to it, and that a rejection keeps from it."""
    if isinstance(subject, Waiting):
        return query.outgoing, *subject.kept_apart(query.view, direction)
    if not len(query.own_rows):
        return query.outgoing, query.incoming, NO_ROWS
    graph = query.view.graph
    rejected = graph.rejected_targets if direction == "out" else graph.rejecting_sources
    return query.outgoing, query.incoming, rejected(int(query.own_rows[0]))


def _reasons(
    subject: str | Draft,
    suggester: Suggester,
    ranked: Ranked,
    selection: Selection,
    direction: Direction,
) -> list[Reason]:
    reasons = suggester.explain(ranked.rows, selection)
    if not isinstance(subject, ReadDraft) or direction == "in":
        return reasons
    return [
        replace(reason, sentence=reason.sentence and subject.locate(reason.sentence))
        for reason in reasons
    ]
