"""One site's column of the table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

from benchmarks.history.baseline import titles_then_tfidf
from benchmarks.history.replay import replay
from benchmarks.history.sites import TOP, Site
from benchmarks.history.trained import Trained, similar, suggested, suggestions
from benchmarks.views import indexed
from linkwise.index.view import View
from linkwise_worker.fitting.fitter import Fitter

Column = dict[str, float | str]

_LABELS = {
    "trained": "`/suggest-links`",
    "untrained": "`/suggest-links`, before training",
    "unlinked": "The same, with the site's links removed",
    "similar": "`/similar`",
    "baseline": "Titles mentioned, then TF-IDF",
    "control": "Replay: with half of the later links",
    "feedback": "Replay: with the same as feedback",
}
_CONFIDENT = 0.1
_RELATED = 5


def recalls(site: Site, found: Mapping[str, Sequence[bool]]) -> Column:
    column: Column = {"Later links": str(len(site.later))}
    for method in (method for method in _LABELS if method in found):
        column[_LABELS[method]] = fmean(found[method])
        for label, kind in (("Named links", True), ("Unnamed links", False)):
            if method == "trained":
                hits = zip(site.later, found[method], strict=True)
                column[label] = fmean([hit for link, hit in hits if link.named == kind] or [0])
    return column


def measured(site: Site, fitter: Fitter) -> tuple[Column, Trained]:
    """In this process, so with whichever prior is in place."""
    documents = list(site.documents.values())
    trained = Trained.on(documents, fitter)
    untrained = indexed(documents, None)[1]
    unlinked = indexed([d | {"links": [], "anchors": {}} for d in documents], None)[1]

    def without_links(source: str) -> list[str]:
        return list(suggestions(unlinked, source, TOP + len(site.documents[source]["links"])))

    found = {
        "trained": site.found(suggested(trained.view)),
        "untrained": site.found(suggested(untrained)),
        "unlinked": site.found(without_links),
        "similar": site.found(similar(trained.view)),
        "baseline": site.found(titles_then_tfidf(site)),
    }
    related = similar(trained.view)
    lists = Counter(id for source in site.documents for id in related(source)[:_RELATED])
    column = recalls(site, found | replay(site, trained)) | {
        "Most top-five lists of `/similar` that one page is in": max(lists.values())
        / len(documents),
        f"Scores from {_CONFIDENT}: mean → added (number)": _promise(site, trained.view),
        "The same, before training": _promise(site, untrained),
    }
    return column, trained


def _promise(site: Site, view: View) -> str:
    added = {(link.source, link.target) for link in site.later}
    scored = [
        (score, (source, target) in added)
        for source in site.documents
        for target, score in suggestions(view, source).items()
        if score >= _CONFIDENT
    ]
    if not scored:
        return "none"
    promised, kept = map(fmean, zip(*scored, strict=True))
    return f"{promised:.2f} → {kept:.2f} ({len(scored):,})"
