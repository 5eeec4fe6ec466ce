"""Verdicts are taken out of their source while either end is withdrawn, and put back after."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Literal

import orjson

from linkwise.store.bulk import batches
from linkwise.store.documents import Document, scan_documents
from linkwise.store.editing import Editor
from linkwise.store.withdrawn import (
    KeptVerdict,
    read_kept_verdicts,
    replace_kept_verdicts,
    withdrawn_among,
)


def set_verdicts_aside(editor: Editor, leaving: Collection[str]) -> None:
    """Takes out every verdict from or on the documents that are about to be withdrawn."""
    connection, collection_id = editor.connection, editor.collection_id
    kept: list[KeptVerdict] = []
    for sources in batches(scan_documents(connection, collection_id, judged=True)):
        ids = editor.resolve(name for each in sources for name in each.accepted + each.rejected)
        edits = []
        for source in sources:
            taken = [
                given
                for given in _verdicts_of(source)
                if source.id in leaving or ids.get(given.target) in leaving
            ]
            kept += [each._replace(target=ids.get(each.target, each.target)) for each in taken]
            edits.append((source, _without(source, {each.target for each in taken})))
        editor.save(edits)
    if kept:
        old = read_kept_verdicts(connection, collection_id)
        replace_kept_verdicts(connection, collection_id, old, old + kept)


def review_kept_verdicts(editor: Editor) -> None:
    """Brings them up to date, after documents were renamed, deleted or brought back.

    A verdict follows a renamed end, goes with a deleted source, and returns to its source once
    neither end is withdrawn.
    """
    connection, collection_id = editor.connection, editor.collection_id
    if not (old := read_kept_verdicts(connection, collection_id)):
        return
    ends = {name for each in old for name in (each.source, each.target)}
    withdrawn = withdrawn_among(connection, collection_id, ends)
    ids = editor.resolve(ends - withdrawn) | {id: id for id in withdrawn}
    waiting: list[KeptVerdict] = []
    due: defaultdict[str, list[KeptVerdict]] = defaultdict(list)
    for each in old:
        source, target = ids.get(each.source), ids.get(each.target, each.target)
        if source is not None and source != target:
            is_due = source not in withdrawn and target not in withdrawn
            (due[source] if is_due else waiting).append(each._replace(source=source, target=target))
    replace_kept_verdicts(connection, collection_id, old, waiting)
    for batch in batches(due):
        editor.save((each, _with(each, due[id])) for id, each in editor.load(batch).items())


def _verdicts_of(source: Document) -> Iterator[KeptVerdict]:
    def kept(name: str, verdict: Literal["accepted", "rejected"]) -> KeptVerdict:
        anchor = source.anchors.get(name) if verdict == "accepted" else None
        details = orjson.dumps(source.verdicts.get(name, {})).decode()
        return KeptVerdict(source.id, name, verdict, anchor, source.reviewers.get(name), details)

    # In this order, so that an acceptance wins where both name one target, as in `GET /feedback`.
    yield from (kept(name, "rejected") for name in source.rejected)
    yield from (kept(name, "accepted") for name in source.accepted)


def _without(source: Document, names: set[str]) -> Document:
    if not names:
        return source
    unlinked = names.difference(source.links)
    return source._replace(
        accepted=[name for name in source.accepted if name not in names],
        rejected=[name for name in source.rejected if name not in names],
        reviewers={name: by for name, by in source.reviewers.items() if name not in names},
        verdicts={name: each for name, each in source.verdicts.items() if name not in names},
        anchors={name: words for name, words in source.anchors.items() if name not in unlinked},
    )


def _with(source: Document, verdicts: Iterable[KeptVerdict]) -> Document:
    """A verdict that the source was given in the meantime wins."""
    decided = {*source.accepted, *source.rejected}
    new = {each.target: each for each in verdicts if each.target not in decided}.values()
    details = {each.target: held for each in new if (held := orjson.loads(each.details))}
    return source._replace(
        verdicts=source.verdicts | details,
        accepted=source.accepted + [each.target for each in new if each.verdict == "accepted"],
        rejected=source.rejected + [each.target for each in new if each.verdict == "rejected"],
        reviewers=source.reviewers | {each.target: each.reviewer for each in new if each.reviewer},
        anchors={each.target: each.anchor for each in new if each.anchor} | source.anchors,
    )
