"""What an editor should look at, less what has been dismissed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from linkwise.arrays import Mask
from linkwise.index.selection import Selection
from linkwise.index.view import View
from linkwise.ranking.audit import plain
from linkwise.ranking.audit.findings import Findings
from linkwise.records import Metadata
from linkwise.services.backend import Backend
from linkwise.services.cursors import Listing, Next, Place, Restarted
from linkwise.services.documents.dismissals import AuditKind
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.ranked import ResultPage
from linkwise.store.dismissals import Dismissal, read_dismissals


@dataclass
class Orphan:
    """No document links to it."""

    id: str
    title: str
    metadata: Metadata


@dataclass
class DanglingLink:
    """Its target is no document's id or alias."""

    source: str
    target: str
    source_title: str


@dataclass
class Duplicate(DanglingLink):
    """Two documents with nearly the same words. `source` is the smaller id."""

    target_title: str
    score: Annotated[float, Field(description="The share of their distinct words that both use")]


Finding = Orphan | Duplicate | DanglingLink


@dataclass
class Audit:
    counts: Annotated[
        dict[AuditKind, int], Field(examples=[{"orphans": 2, "dangling": 3, "duplicates": 1}])
    ]
    kind: AuditKind
    pending: int
    results: list[Finding]
    next: Next
    restarted: Restarted


def audit(
    backend: Backend,
    collection: str,
    kind: AuditKind,
    page: ResultPage,
    *,
    after: str | None,
    dismissed: bool,
    include_linked: bool,
) -> Audit:
    live = backend.views.current(collection)
    view = live.view
    with backend.database.reading() as connection:
        dismissals = read_dismissals(connection, live.collection.id)
    lists = _findings(live, view.select(page.filter))
    if not include_linked:
        lists["duplicates"] = plain.unlinked(view, lists["duplicates"])
    for name, found in lists.items():
        lists[name] = found.where(_are_dismissed(view, name, found, dismissals) == dismissed)
    found, listing, id = lists[kind], Listing(kind), view.catalogue.id

    def place(at: int) -> Place:
        return Place(-float(found.scores[at]), id(found.sources[at]), id(found.targets[at]))

    start, restarted = listing.start(after, len(found), place)
    shown = range(start, len(found))[page.offset : page.end]
    return Audit(
        counts={name: len(own) for name, own in lists.items()},
        kind=kind,
        pending=live.pending,
        results=[_described(view, kind, found, at) for at in shown],
        next=listing.cursor(place(shown[-1])) if shown and shown.stop < len(found) else None,
        restarted=restarted,
    )


def _findings(live: Live, selection: Selection) -> dict[AuditKind, Findings]:
    if (key := (audit, live.reach)) not in selection.cache:
        selection.cache[key] = {
            "orphans": plain.orphans(live.view, selection, live.admitted),
            "dangling": plain.dangling(live.view, selection, live.waiting),
            "duplicates": plain.duplicates(live.view, selection),
        }
    return dict(selection.cache[key])


def _are_dismissed(
    view: View, kind: AuditKind, found: Findings, dismissals: Sequence[Dismissal]
) -> Mask:
    """Names are resolved now, so a dismissal follows a renamed document."""
    target_row = view.catalogue.name_row if kind == "dangling" else view.resolve
    rows = ((view.resolve(d.source), target_row(d.target)) for d in dismissals if d.kind == kind)
    pairs = np.array([pair for pair in rows if None not in pair], np.int64).reshape(-1, 2)
    if kind == "duplicates":
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
    return found.among(*pairs.T)


def _described(view: View, kind: AuditKind, found: Findings, at: int) -> Finding:
    source, target, score = found.sources.item(at), found.targets.item(at), found.scores.item(at)
    id, title = view.catalogue.id, view.catalogue.title
    if kind == "orphans":
        return Orphan(id(source), title(source), view.catalogue.metadata(source))
    if kind == "dangling":
        return DanglingLink(id(source), id(target), title(source))
    return Duplicate(id(source), id(target), title(source), title(target), score)
