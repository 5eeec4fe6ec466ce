"""What an editor should look at, less what has been dismissed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, NotRequired, cast

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.arrays import Mask
from linkwise.errors import InvalidInputError
from linkwise.index.selection import Selection
from linkwise.index.view import View
from linkwise.ranking.audit import plain
from linkwise.ranking.audit.findings import Findings
from linkwise.ranking.audit.odd_links import odd_links
from linkwise.ranking.audit.unfocused import unfocused_pages
from linkwise.ranking.audit.weights import MODEL
from linkwise.services.backend import Backend
from linkwise.services.cursors import Listing, Next, Place, Restarted
from linkwise.services.documents.dismissals import AuditKind
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.findings import Finding, described
from linkwise.services.queries.ranked import ResultPage, trained
from linkwise.store.dismissals import Dismissal, read_dismissals

_SCORERS: dict[AuditKind, Callable[[View], Findings]] = {
    "unfocused": unfocused_pages,
    "odd-links": odd_links,
}
USUAL_MIN_SCORE = 0.5
# In documents and links together. Scoring reads them all, once for each base.
_COUNTED_UNASKED_UP_TO, _SCORED_UP_TO = 100_000, 1_000_000

Counts = TypedDict(
    "Counts",
    {
        "orphans": int,
        "dangling": int,
        "duplicates": int,
        "unfocused": NotRequired[int],
        "odd-links": NotRequired[int],
    },
)


@dataclass
class Audit:
    counts: Annotated[Counts, Field(description="`unfocused` and `odd-links` need GELD")]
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
    if page.min_score is not None and kind in ("orphans", "dangling"):
        raise InvalidInputError(f"min_score: findings among {kind} have no score")
    live = backend.views.current(collection)
    view = live.view
    with backend.database.reading() as connection:
        dismissals = read_dismissals(connection, live.collection.id)
    selection = view.select(page.filter)
    lists = _plain_findings(live, selection) | _scored_findings(live, selection, kind)
    if not include_linked:
        lists["duplicates"] = plain.unlinked(view, lists["duplicates"])
    for name, found in lists.items():
        least = USUAL_MIN_SCORE if name in _SCORERS else 0
        if name == kind and page.min_score is not None:
            least = page.min_score
        kept = found.where(found.scores.astype(np.float64) >= least)
        lists[name] = kept.where(_are_dismissed(view, name, kept, dismissals) == dismissed)
    edition = f"{live.collection.version_key} {live.collection.base_key} {live.merged_at}"
    found, id = lists[kind], view.catalogue.id
    listing = Listing(kind, edition if kind in _SCORERS else None)

    def place(at: int) -> Place:
        return Place(-float(found.scores[at]), id(found.sources[at]), id(found.targets[at]))

    start, restarted = listing.start(after, len(found), place)
    shown = range(start, len(found))[page.offset : page.end]
    return Audit(
        counts=cast(Counts, {name: len(own) for name, own in lists.items()}),
        kind=kind,
        pending=live.pending,
        results=described(live, kind, found.where(slice(shown.start, shown.stop))),
        next=listing.cursor(place(shown[-1])) if shown and shown.stop < len(found) else None,
        restarted=restarted,
    )


def _plain_findings(live: Live, selection: Selection) -> dict[AuditKind, Findings]:
    if (key := (audit, live.reach)) not in selection.cache:
        selection.cache[key] = {
            "orphans": plain.orphans(live.view, selection, live.admitted),
            "dangling": plain.dangling(live.view, selection, live.waiting),
            "duplicates": plain.duplicates(live.view, selection),
        }
    return dict(selection.cache[key])


def _scored_findings(
    live: Live, selection: Selection, asked: AuditKind
) -> dict[AuditKind, Findings]:
    view, cache = live.view, live.view.everything.cache
    size = view.everything.count + int(view.graph.outgoing.lengths(view.everything.rows).sum())
    if asked in _SCORERS:
        trained(view.version, MODEL)
        if size > _SCORED_UP_TO:
            detail = f"kind: {asked} covers up to {_SCORED_UP_TO:,} documents and links together"
            raise InvalidInputError(detail, code="limit_exceeded")
    elif MODEL not in view.spaces or size > _COUNTED_UNASKED_UP_TO:
        return {}
    lists = {}
    for kind, score in _SCORERS.items():
        if score not in cache:
            cache[score] = score(view)
        found: Findings = cache[score]
        lists[kind] = found.where(selection.mask[found.sources] & selection.mask[found.targets])
    return lists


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
