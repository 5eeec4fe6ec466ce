"""GELD's variance: how widely a document's words and links spread around its position."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from linkwise.arrays import Floats
from linkwise.index.vectors import GELD_ENCODER, total_variance
from linkwise.index.view import View
from linkwise.ranking.pages import Ranked, rank_all
from linkwise.services.backend import Backend
from linkwise.services.queries.encoded import encoded_space
from linkwise.services.queries.ranked import Provenance, Ranking, ResultPage, hits, trained
from linkwise.services.queries.spaces import choose_model, stored_embedding
from linkwise.services.queries.subjects import Waiting, read_subject, stored_row

VarianceModel = Literal["auto", "geld", "geld-encoder"]
_GELD = "geld"


@dataclass
class Variance(Provenance):
    """The numbers are null for a document with no position."""

    id: Annotated[str, Field(examples=["runbooks/failover"])]
    total: Annotated[float | None, Field(examples=[1.4])]
    percentile: Annotated[
        float | None, Field(description="From 0 to 100, within the collection", examples=[62.5])
    ]
    text: Annotated[
        float | None, Field(description="The words' share of the total", examples=[0.9])
    ]
    links: Annotated[float | None, Field(description="The links' share", examples=[0.5])]
    dimensions: Annotated[list[float] | None, Field(examples=[[0.8, 0.6]])]


def document_variance(
    backend: Backend, collection: str, name: str, model: VarianceModel = "auto"
) -> Variance:
    live = backend.views.current(collection)
    view, subject = live.view, read_subject(backend, live, name)
    id = subject.id if isinstance(subject, Waiting) else view.catalogue.id(stored_row(live, name))
    chosen, variances = _variances(view, model)
    embedding = stored_embedding(backend, live, choose_model(backend, live, chosen), [id])
    text, links = embedding.text_variance, embedding.link_variance
    assert text is not None and links is not None
    total = float(total_variance(embedding)[0])
    if np.isnan(total):
        return Variance(chosen, live.version, live.pending, id, None, None, None, None, None)
    totals = variances[live.admitted.mask & view.spaces[chosen].placed]
    midrank = (np.count_nonzero(totals < total) + np.count_nonzero(totals <= total)) / 2
    return Variance(
        chosen,
        live.version,
        live.pending,
        id,
        total,
        percentile=float(100 * midrank / max(len(totals), 1)),
        text=float(text.sum(dtype=np.float64)),
        links=float(links.sum(dtype=np.float64)),
        dimensions=np.add(text[0], links[0], dtype=np.float64).tolist(),
    )


def rank_by_variance(
    backend: Backend,
    collection: str,
    page: ResultPage,
    order: Literal["desc", "asc"],
    model: VarianceModel = "auto",
) -> Ranking:
    live = backend.views.current(collection)
    view = live.view
    chosen, variances = _variances(view, model)
    eligible = view.select(page.filter).mask & view.spaces[chosen].placed
    if page.min_score is not None:
        eligible &= variances >= page.min_score
    rows = eligible.nonzero()[0]
    sign = 1 if order == "desc" else -1
    ranked, scores = rank_all(rows, sign * variances[rows], view.catalogue, page.end)
    return Ranking(
        chosen, live.version, live.pending, hits(live, page.cut(Ranked(ranked, sign * scores)))
    )


def _variances(view: View, model: VarianceModel) -> tuple[str, Floats]:
    """The model's name, and by row the totals."""
    if model == GELD_ENCODER:
        return model, encoded_space(view, model).total_variances
    trained(view.version, _GELD)
    assert view.variances is not None
    return _GELD, view.variances
