"""The links that a folder's pages could gain, by the ranking that the service starts with."""

from linkwise.cli.checking.change import Change
from linkwise.cli.checking.findings import Finding, Result, position
from linkwise.cli.checking.ignoring import Ignoring
from linkwise.cli.checking.pages import Pages
from linkwise.ranking.suggest.spots import Span
from linkwise.ranking.suggest.standalone import anchored_links


def add_missing(result: Result, pages: Pages, change: Change | None) -> None:
    config, ignoring = pages.config, Ignoring(pages)
    published = set(pages.published)
    read = {id: page for id in pages.checked if id in published and (page := pages.page(id))}
    sources = [id for id in read if not change or change.new_pages or id in change.touched]
    if not sources:
        return
    documents = {id: pages.folder.document(id, page) for id, page in read.items()}
    for finding in result.broken:  # the link is there, and only needs its repair
        if finding.target and finding.file in documents:
            documents[finding.file]["links"].append(finding.target)

    def place(id: str, anchor: Span) -> Span | None:
        source_map = pages.map(id)
        span = source_map.span(anchor.start, anchor.end) if source_map else None
        return span and Span.within(pages.source(id), *span)

    min_score = 0.1 if config.min_score is None else config.min_score
    findings = []
    for source, target, score, anchor in anchored_links(
        documents.values(), min_score, language=config.language, sources=sources, place=place
    ):
        if not change or source in change.touched or target in change.new_pages:
            line, column = position(pages.source(source), anchor.start)
            finding = Finding(
                "missing", source, anchor.start, line, column, anchor.text, target, score
            )
            if ignoring.covers(finding):
                result.ignored += 1
            else:
                findings.append(finding)
    result.missing = findings[: config.max_missing]
    result.more_missing = len(findings) - len(result.missing)
