"""Withdrawing documents: every reader sees a deletion, but an upsert brings them back whole."""

from collections.abc import Iterable

from linkwise.services.backend import Backend
from linkwise.services.documents.kept_verdicts import review_kept_verdicts, set_verdicts_aside
from linkwise.store import withdrawn
from linkwise.store.bulk import batches
from linkwise.store.documents import batches_by_size, with_texts
from linkwise.store.editing import Editor, editing

_BYTES_AT_ONCE = 4 * 1024 * 1024


def withdraw_documents(backend: Backend, collection: str, ids: Iterable[str]) -> int:
    """Returns how many were stored. Like a deletion, it takes no alias."""
    with editing(backend.database, collection) as editor:
        connection, collection_id = editor.connection, editor.collection_id
        leaving = {id for batch in batches(ids) for id in editor.load(batch)}
        if leaving:
            set_verdicts_aside(editor, leaving)
        stored = (each for batch in batches(leaving) for each in editor.load(batch).values())
        for documents in batches_by_size(stored, _BYTES_AT_ONCE):
            whole = with_texts(connection, collection_id, documents)
            withdrawn.add_withdrawn(connection, collection_id, whole)
            editor.remove(documents)
    return len(leaving)


def bring_back(editor: Editor, ids: Iterable[str]) -> set[str]:
    """Stores the withdrawn ones among `ids` again, as they were, and returns their ids."""
    connection, collection_id = editor.connection, editor.collection_id
    returning = withdrawn.withdrawn_among(connection, collection_id, ids)
    for id in returning:
        document, text = withdrawn.read_withdrawn(connection, collection_id, id)
        editor.save([(None, document)], {id: text})
    if returning:
        withdrawn.remove_withdrawn(connection, collection_id, returning)
        review_kept_verdicts(editor)
    return returning
