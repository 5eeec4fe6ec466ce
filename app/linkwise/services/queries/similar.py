"""Nearest documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkwise.ranking.pages import Scorer
from linkwise.ranking.query import ExampleQuery, Query
from linkwise.ranking.similar.blend import by_blend, by_vector
from linkwise.services.backend import Backend
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.drafts import Draft
from linkwise.services.queries.encoded import vector_of
from linkwise.services.queries.ranked import AUTO, Ranking, ResultPage, hits, page_of
from linkwise.services.queries.subjects import query_about, stored_row


@dataclass(frozen=True)
class Examples:
    positive: Sequence[str]
    negative: Sequence[str] = ()


def similar(
    backend: Backend,
    collection: str,
    subject: str | Draft | Examples,
    page: ResultPage,
    *,
    model: str,
    include_linked: bool,
) -> Ranking:
    live = backend.views.current(collection).showing(page.fields)
    if isinstance(subject, Examples):
        query: Query = _by_example(live, subject)
    else:
        query = query_about(backend, live, subject)
    scorer = by_blend(query) if model == AUTO else by_model(query, model)
    hidden = () if include_linked else (query.neighbours,)
    selection = live.view.select(page.filter).without(query.own_rows, *hidden)
    return Ranking(
        model, live.version, live.pending, hits(live, page_of(scorer, selection, live, page))
    )


def by_model(query: Query, model: str) -> Scorer:
    vector = vector_of(query, model)
    return by_vector(query.view.spaces[model], vector)


def _by_example(live: Live, examples: Examples) -> ExampleQuery:
    positive, negative = (
        np.array(sorted({stored_row(live, name) for name in names}), np.int32)
        for names in (examples.positive, examples.negative)
    )
    return ExampleQuery(live.view, positive, negative)
