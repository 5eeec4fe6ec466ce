"""One site's row of the table."""

from statistics import fmean

from benchmarks.history.baseline import titles_then_tfidf
from benchmarks.history.paragraphs import Marks, marks_of, written_links
from benchmarks.history.replay import replay
from benchmarks.history.sites import Site
from benchmarks.history.trained import Trained, similar, suggested
from benchmarks.views import indexed
from linkwise_worker.fitting.fitter import Fitter

Marked = dict[str, list[bool]]
"""By column: whether each link was served right."""

POOLED = ("heading", "top")
"""A site has few such links, so the mean is over links and not over sites."""


def untrained(site: Site) -> Marked:
    """In this process, so with whichever prior is in place."""
    view = indexed(list(site.documents.values()))[1]
    marks = [marks_of(written) for written in written_links(site, view)]
    return {
        "old page": site.found(suggested(view)),
        "baseline": site.found(titles_then_tfidf(site)),
        **{
            name: [own[at] for own in marks if own[at] is not None]
            for at, name in enumerate(Marks._fields)
        },
    }


def trained(site: Site, fitter: Fitter) -> Marked:
    first = Trained.on(site.documents.values(), fitter)
    found = {"trained": suggested(first.view), "similar": similar(first.view)}
    return {name: site.found(ranking) for name, ranking in found.items()} | replay(site, first)


def summary(sites: list[Marked], column: str) -> float | None:
    lists = [site[column] for site in sites if site[column]]
    if column in POOLED:
        lists = [[mark for own in lists for mark in own]] if lists else []
    return fmean(map(fmean, lists)) if lists else None
