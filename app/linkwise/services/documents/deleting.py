"""Deleting documents, withdrawn ones too, by id or by filter."""

from collections.abc import Iterable, Iterator, Sequence

from linkwise.index.filters import Filter
from linkwise.services.backend import Backend
from linkwise.services.documents.admission import matching
from linkwise.services.documents.kept_verdicts import review_kept_verdicts
from linkwise.services.documents.stored import no_such_document
from linkwise.store.bulk import batches
from linkwise.store.documents import Document, scan_documents
from linkwise.store.editing import Editor, editing
from linkwise.store.withdrawn import remove_withdrawn, scan_withdrawn


def delete_document(backend: Backend, collection: str, id: str) -> None:
    """Delete by id. Were an alias taken, a repeated request could delete a renamed page's heir."""
    if not delete_by_id(backend, collection, [id]):
        raise no_such_document(id)


def delete_by_id(backend: Backend, collection: str, ids: Sequence[str]) -> int:
    """A batch at a time: sorting a million ids, or making a set of them, stalls other requests."""

    def found(editor: Editor) -> Iterator[Document]:
        seen: set[str] = set()
        for batch in batches(ids):
            loaded = editor.load({*batch} - seen)
            seen.update(loaded)
            yield from loaded.values()

    with editing(backend.database, collection) as editor:
        return _delete(editor, found(editor), ids)


def delete_by_filter(backend: Backend, collection: str, filter: Filter) -> int:
    with editing(backend.database, collection) as editor:
        stored = scan_documents(editor.connection, editor.collection_id)
        withdrawn = matching(scan_withdrawn(editor.connection, editor.collection_id), filter)
        return _delete(editor, matching(stored, filter), (each.id for each in withdrawn))


def _delete(editor: Editor, doomed: Iterable[Document], withdrawn: Iterable[str]) -> int:
    deleted = 0
    judged: list[Document] = []
    for batch in batches(doomed):
        editor.remove(batch)
        deleted += len(batch)
        judged += [document for document in batch if document.accepted or document.rejected]
    for ids in batches(withdrawn):
        deleted += remove_withdrawn(editor.connection, editor.collection_id, ids)
    _pass_on_verdicts(editor, judged)
    review_kept_verdicts(editor)
    return deleted


def _pass_on_verdicts(editor: Editor, deleted: list[Document]) -> None:
    """A renamed document inherits the feedback given under its former id, unless it has its own."""
    heir_ids = editor.resolve(document.id for document in deleted)
    stored = editor.load(heir_ids.values())
    heirs = dict(stored)
    for former in deleted:
        if heir := heirs.get(heir_ids.get(former.id, "")):
            decided = {heir.id, *heir.aliases, *heir.accepted, *heir.rejected}
            accepted = [name for name in former.accepted if name not in decided]
            anchors = {name: former.anchors[name] for name in accepted if name in former.anchors}
            reviewers = {name: by for name, by in former.reviewers.items() if name not in decided}
            verdicts = {name: each for name, each in former.verdicts.items() if name not in decided}
            heirs[heir.id] = heir._replace(
                verdicts=verdicts | heir.verdicts,
                reviewers=reviewers | heir.reviewers,
                anchors=anchors | heir.anchors,
                accepted=heir.accepted + accepted,
                rejected=heir.rejected + [name for name in former.rejected if name not in decided],
            )
    editor.save((stored[id], heir) for id, heir in heirs.items())
