"""Suggest links among documents in memory, by the prior: no store, no models and no training."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from linkwise.index.building import build_base
from linkwise.index.corpus import Corpus
from linkwise.ranking.query import StoredQuery
from linkwise.ranking.suggest.anchors import Span
from linkwise.ranking.suggest.mentions import Mentions, Phrase
from linkwise.ranking.suggest.occurrences import names_in_query
from linkwise.ranking.suggest.placing import Placer
from linkwise.ranking.suggest.suggester import Suggester
from linkwise.records import Record
from linkwise.text.analyser import Analyser

WORTH_A_LOOK = 0.03
"""Low, as a page that nothing links to yet seldom scores more, however plainly it is named."""


class AnchoredLink(NamedTuple):
    source: str
    target: str
    score: float
    anchor: Span
    fragment: str | None


class _Scored(NamedTuple):
    score: float
    source: str
    target: str
    row: int
    phrases: list[Phrase]


def anchored_links(
    documents: Iterable[Mapping[str, Any]],
    min_score: float = WORTH_A_LOOK,
    *,
    language: str = "english",
    sources: Collection[str] | None = None,
    targets: Collection[str] = (),
    place: Callable[[str, Span], Span | None] = lambda source, anchor: anchor,
    mapper: Callable[[Callable[[str], Any], list[str]], Iterable[Any]] = map,
) -> Iterator[AnchoredLink]:
    """The missing links that their source plainly names, best first. No two overlap.

    `documents` have the fields of `POST /documents`. Given `sources`, only the links from those or
    to `targets` are found. `place` takes a source's id and a span of its `text`, and finds that in
    its markup, if a link may go there. It is called only as links are taken. `mapper` may share
    the sources out among processes.
    """
    written = {d["id"]: (Record.of(d), d.get("text", "")) for d in documents}
    view = build_base(Corpus.read(written.values(), Analyser.for_language(language)))
    catalogue = view.catalogue
    wanted = [row for id in targets if (row := catalogue.row(id)) is not None]

    def scored(source: str) -> Iterator[_Scored]:
        is_source, row = sources is None or source in sources, catalogue.row(source)
        if row is None or not (is_source or wanted):
            return
        query = StoredQuery(view, row)
        named = Mentions(view, names_in_query(query))
        rows = np.setdiff1d(named.surely_named, [row, *view.graph.rejected_targets(row)])
        rows = rows if is_source else np.intersect1d(rows, wanted)
        if not len(rows):  # which spares most of the work
            return
        scores = Suggester(query, with_backlinks=True, named=named).scores_of(rows)
        for score, target in zip(scores.tolist(), rows.tolist(), strict=True):
            if score >= min_score:
                yield _Scored(score, source, catalogue.id(target), row, named.phrases(target))

    found = [link for links in mapper(lambda id: [*scored(id)], [*written]) for link in links]
    taken = defaultdict[str, list[Span]](list)
    for score, source, target, row, phrases in sorted(found, key=lambda k: (-k.score, k[1:3])):
        placer = Placer(StoredQuery(view, row), written[source][1], partial(place, source))
        anchor, fragment = placer.on_name(phrases, catalogue.row(target))
        if anchor and not any(a.start < anchor.end and anchor.start < a.end for a in taken[source]):
            taken[source].append(anchor)
            yield AnchoredLink(source, target, score, anchor, fragment)
