"""An accepted link that an import saw in its file, and that the next does not, is rejected.

Other writers' `links` say less: one may have sent back the accepted links that it had read.
"""

from collections.abc import Callable, Collection, Iterable

from linkwise.services.documents.revising import distinct, settle
from linkwise.services.documents.verdicts import is_written
from linkwise.settings import Settings
from linkwise.store.documents import Document

Resolve = Callable[[Iterable[str]], dict[str, str]]


def with_removals(
    stored: Document,
    revised: Document,
    resolve: Resolve,
    settings: Settings,
    arriving: Collection[str] = (),
) -> Document:
    """The revised document, with the accepted links that its file has lost now rejected.

    `resolve` gives the ids of names. `arriving` has those that the same request stores.
    """
    if not revised.accepted or (set(stored.links).issubset(revised.links) and not stored.verdicts):
        return revised
    ids = resolve([*stored.links, *revised.links, *revised.accepted])
    if any(
        name not in ids and name not in arriving for name in distinct(revised.links, *stored.links)
    ):
        return revised  # the target may be moving to that name, and the link following it
    linked = {ids.get(name) for name in revised.links}
    removed = [
        name
        for name in revised.accepted
        if name in ids
        and is_written(stored, name, ids)
        and (ids[name] not in linked or _count(revised, name, ids) < _count(stored, name, ids))
        and not is_written(revised, name, ids)
    ]
    judged = revised._replace(
        accepted=distinct(revised.accepted, *removed),
        rejected=distinct(revised.rejected + removed),
        reviewers={name: by for name, by in revised.reviewers.items() if name not in removed},
        verdicts={name: each for name, each in revised.verdicts.items() if name not in removed},
    )
    return settle(judged, settings)


def _count(document: Document, name: str, ids: dict[str, str]) -> int:
    """Of its links to that target. A link that only leads to another heading now is still there."""
    return sum(ids.get(span["target"]) == ids[name] for span in document.link_spans)
