"""The links that a folder's pages could gain, by the ranking that the service starts with."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, starmap
from pathlib import PurePosixPath
from typing import Any

from linkwise.folders.checking.baseline import Baseline
from linkwise.folders.checking.change import Change
from linkwise.folders.checking.findings import Finding, Result, position
from linkwise.folders.checking.ignoring import Ignoring
from linkwise.folders.checking.pages import Pages
from linkwise.folders.forks import forked_map
from linkwise.folders.linking.applier import Applier
from linkwise.folders.linking.link import Link
from linkwise.ranking.suggest.anchors import Span
from linkwise.ranking.suggest.standalone import WORTH_A_LOOK, anchored_links
from linkwise.readers.document import Target, as_document, is_id
from linkwise.readers.sites.resolution import STORED


def add_missing(result: Result, pages: Pages, ranked: Iterable[Finding], known: Baseline) -> None:
    ignoring, applier = Ignoring(pages), Applier(pages.folder, None)
    # Such a link is there, and only needs its repair.
    broken = {(finding.file, finding.target) for finding in result.broken}
    for finding in ranked:
        ends = finding.file, finding.target or ""
        if ends in broken or applier.is_unfit(*ends):
            continue
        if ignoring.covers(finding):
            result.ignored += 1
        elif known.take(finding):
            result.known += 1
        elif len(result.missing) < pages.config.max_missing:
            result.missing.append(finding)
        else:
            result.more_missing = True
            break


def missing_links(pages: Pages, change: Change | None) -> Iterator[Finding]:
    """The best first. They are ranked at once, and each finds its words only as it is taken."""
    config, folder, published = pages.config, pages.folder, set(filter(is_id, pages.published))
    if change and change.touched.isdisjoint(published):
        return iter(())
    documents = {
        id: _document(pages, id) for id in pages.checked if id in published and pages.page(id)
    }
    # Each language and version is ranked alone, so that its names mean its own pages.
    editions = defaultdict[str, list[dict[str, Any]]](list)
    for id, document in documents.items():
        editions[folder.editions[id]].append(document)
    in_text: dict[tuple[str, int], Span] = {}

    def place(id: str, anchor: Span) -> Span | None:
        source_map = pages.map(id) if any(map(str.isalpha, anchor.text)) else None
        if span := source_map and source_map.span(anchor.start, anchor.end):
            in_text[id, span[0]] = anchor
            return Span.within(pages.source(id), *span)
        return None

    ranked = (
        anchored_links(
            edition,
            WORTH_A_LOOK if config.min_score is None else config.min_score,
            language=config.language,
            sources=change.touched if change else None,
            targets=change.new_pages if change else (),
            place=place,
            mapper=forked_map,
        )
        for edition in editions.values()
        if len(edition) > 1
    )

    def finding(
        source: str, target: str, score: float, anchor: Span, fragment: str | None
    ) -> Finding:
        words, start = in_text[source, anchor.start], anchor.start
        link = Link(source, target, words.text, words.start, score, fragment or "")
        at = position(pages.source(source), start)
        return Finding("missing", source, start, *at, anchor.text, target, score, link=link)

    merged = heapq.merge(*ranked, key=lambda link: -link.score)
    return starmap(finding, chain([*islice(merged, 1)], merged))


def _document(pages: Pages, id: str) -> dict[str, Any]:
    page, aliases = pages.page(id), pages.folder.listing.aliases.get(id, ())
    assert page
    stored = (k for k in pages.links(id) if k.found.leads in STORED and k.found.id)
    targets = {link.reference: Target(*link.found[1:]) for link in stored}
    return as_document(id, page, targets.get, title=PurePosixPath(id).stem, aliases=aliases)
