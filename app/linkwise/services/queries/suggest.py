"""Links that one document, or a draft, lacks."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from linkwise.index.selection import Selection
from linkwise.ranking.pages import Ranked
from linkwise.ranking.suggest.suggester import Suggester
from linkwise.services.backend import Backend
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.drafts import Draft, ReadDraft
from linkwise.services.queries.ranked import (
    AUTO,
    Hit,
    Provenance,
    ResultPage,
    Waiting,
    hits,
    indexed_texts,
    page_of,
    query_about,
    read_subject,
)
from linkwise.services.queries.similar import by_model

Direction = Literal["out", "in"]


@dataclass
class Evidence:
    words: Annotated[list[str], Field(description="Shared words", examples=[["backup", "standby"]])]
    neighbours: Annotated[
        list[str], Field(description="Ids of documents linked with both", examples=[["glossary"]])
    ]
    signals: Annotated[
        dict[str, float],
        Field(description="The signals that weighed most, heaviest first, each with its share"),
    ]


@dataclass
class Anchor:
    """Where the source's `text` mentions the target. Offsets count code points."""

    text: Annotated[str, Field(examples=["backups"])]
    start: Annotated[int, Field(examples=[10])]
    end: Annotated[int, Field(examples=[17])]
    context: Annotated[str, Field(examples=["Check the backups first."])]


@dataclass
class ExplainedHit(Hit):
    evidence: Evidence
    anchor: Anchor | None


@dataclass
class Suggestions(Provenance):
    calibrated: Annotated[bool, Field(description="Whether each score is a probability")]
    results: Annotated[list[ExplainedHit] | list[Hit], Field(description="Best first, ties by id")]


def suggest_links(
    backend: Backend,
    collection: str,
    subject: str | Draft,
    page: ResultPage,
    *,
    model: str,
    direction: Direction,
    include_linked: bool,
    explain: bool,
) -> Suggestions:
    live = backend.views.current(collection)
    subject = read_subject(backend, live, subject)
    query = query_about(backend, live, subject)
    hidden = [query.own_rows]
    if not include_linked:
        hidden.append(query.neighbours)
    if len(query.own_rows) and not isinstance(subject, Waiting):
        graph = live.view.graph
        rejected = graph.rejected_targets if direction == "out" else graph.rejecting_sources
        hidden.append(rejected(int(query.own_rows[0])))
    if isinstance(subject, Waiting):
        linking, turned_down = subject.kept_apart(live.view, direction)
        hidden += [turned_down] if include_linked else [turned_down, linking]
    selection = live.view.select(page.filter).without(*hidden)

    suggester = Suggester(query, direction)
    scorer = suggester.score if model == AUTO else by_model(query, model)
    ranked = page_of(scorer, selection, live, page)
    results: list[ExplainedHit] | list[Hit] = hits(live, ranked)
    if explain:
        results = _explained(backend, live, subject, suggester, ranked, selection, direction)
    calibrated = model == AUTO and suggester.calibrated
    return Suggestions(model, live.version, live.pending, calibrated, results)


def _explained(
    backend: Backend,
    live: Live,
    subject: str | Draft,
    suggester: Suggester,
    ranked: Ranked,
    selection: Selection,
    direction: Direction,
) -> list[ExplainedHit]:
    catalogue = live.view.catalogue

    def read_text(row: int | None) -> str:
        if row is not None:
            return indexed_texts(backend, live, [row]).get(row, "")
        assert isinstance(subject, Draft)
        return subject.text

    place = subject.place if isinstance(subject, ReadDraft) and direction == "out" else None
    reasons = suggester.explain(ranked.rows, selection, read_text, place)
    return [
        ExplainedHit(
            **vars(hit),
            evidence=Evidence(
                reason.words,
                sorted(map(catalogue.id, reason.neighbours.tolist())),
                dict(reason.signals),
            ),
            anchor=Anchor(a.text, a.start, a.end, a.context) if (a := reason.anchor) else None,
        )
        for hit, reason in zip(hits(live, ranked), reasons, strict=True)
    ]
