"""Suggest links among documents in memory, by the prior: no store, no models and no training."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from linkwise.index.base import build_base
from linkwise.index.corpus import Corpus
from linkwise.ranking.query import StoredQuery
from linkwise.ranking.suggest.mentions import Mentions
from linkwise.ranking.suggest.sightings import names_in_query
from linkwise.ranking.suggest.spots import Span, Spots
from linkwise.ranking.suggest.suggester import Suggester
from linkwise.records import Record
from linkwise.text.analyser import Analyser

WORTH_A_LOOK = 0.15


class AnchoredLink(NamedTuple):
    source: str
    target: str
    score: float
    anchor: Span


def anchored_links(
    documents: Iterable[Mapping[str, Any]],
    min_score: float = WORTH_A_LOOK,
    *,
    language: str = "english",
    sources: Iterable[str] | None = None,
    place: Callable[[str, Span], Span | None] = lambda source, anchor: anchor,
) -> list[AnchoredLink]:
    """The missing links that their source plainly names, best first. No two overlap.

    `documents` have the fields of `POST /documents`. `place` takes a source's id and a span of its
    `text`, and finds that in its markup, if a link may go there.
    """
    written = {d["id"]: (Record.of(d), d.get("text", "")) for d in documents}
    view = build_base(Corpus.read(written.values(), Analyser.for_language(language)))
    catalogue = view.catalogue

    def links_from(source: str, row: int) -> Iterator[AnchoredLink]:
        query = StoredQuery(view, row)
        named = Mentions(view, names_in_query(query))
        targets = np.setdiff1d(named.surely_named, [row, *view.graph.rejected_targets(row)])
        if not len(targets):  # which spares most of the work
            return
        scores = Suggester(query, with_backlinks=True, named=named).scores_of(targets)
        spots, taken = Spots(query, written[source][1], partial(place, source)), list[Span]()
        for score, target in sorted(zip(scores.tolist(), targets.tolist(), strict=True))[::-1]:
            anchor = spots.anchor(named.anchor_tokens(target)) if score >= min_score else None
            if anchor and not any(a.start < anchor.end and anchor.start < a.end for a in taken):
                taken.append(anchor)
                yield AnchoredLink(source, catalogue.id(target), score, anchor)

    rows = {id: catalogue.row(id) for id in (written if sources is None else sources)}
    found = [link for id, row in rows.items() if row is not None for link in links_from(id, row)]
    return sorted(found, key=lambda link: (-link.score, link.source, link.target))
