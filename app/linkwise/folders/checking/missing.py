"""The links that a folder's pages could gain, by the ranking that the service starts with."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from linkwise.folders.checking.baseline import Baseline
from linkwise.folders.checking.change import Change
from linkwise.folders.checking.findings import Finding, Result, position
from linkwise.folders.checking.ignoring import Ignoring
from linkwise.folders.checking.pages import Pages
from linkwise.folders.linking.applier import Applier
from linkwise.folders.linking.link import Link
from linkwise.ranking.suggest.anchors import Span
from linkwise.ranking.suggest.standalone import WORTH_A_LOOK, anchored_links
from linkwise.readers.document import is_id


def add_missing(
    result: Result, pages: Pages, change: Change | None, known: Baseline, broken: Sequence[Finding]
) -> None:
    config, ignoring, folder = pages.config, Ignoring(pages), pages.folder
    published = set(filter(is_id, pages.published))
    if change and change.touched.isdisjoint(published):
        return
    read = {id: page for id in pages.checked if id in published and (page := pages.page(id))}
    documents = {id: folder.document(id, page) for id, page in read.items()}
    for finding in broken:  # the link is there, and only needs its repair
        if finding.target and is_id(finding.target) and finding.file in documents:
            documents[finding.file]["links"].append(finding.target)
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
        )
        for edition in editions.values()
        if len(edition) > 1
    )
    applier = Applier(folder, None)
    for source, target, score, anchor in heapq.merge(*ranked, key=lambda link: -link.score):
        words, start = in_text[source, anchor.start], anchor.start
        link = Link(source, target, words.text, words.start, score)
        at = position(pages.source(source), start)
        finding = Finding("missing", source, start, *at, anchor.text, target, score, link=link)
        if applier.is_unfit(source, target):
            continue
        if ignoring.covers(finding):
            result.ignored += 1
        elif known.take(finding):
            result.known += 1
        elif len(result.missing) < config.max_missing:
            result.missing.append(finding)
        else:
            result.more_missing = True
            break
