"""Changing some of a document's fields, its id among them."""

from typing import Any

from linkwise.errors import InvalidInputError
from linkwise.services.backend import Backend
from linkwise.services.documents.anchors import with_anchors_followed
from linkwise.services.documents.inputs import PLACES, DocumentPatch, validate_document
from linkwise.services.documents.kept_verdicts import review_kept_verdicts
from linkwise.services.documents.limits import check_depth, check_text
from linkwise.services.documents.markup.reading import parse_document
from linkwise.services.documents.markup.targets import Targets
from linkwise.services.documents.markup.waiting import connect_waiting
from linkwise.services.documents.ownership import still_owned
from linkwise.services.documents.renaming import rename, require_free
from linkwise.services.documents.revising import NOTHING_STORED, distinct, revise, with_verdicts_of
from linkwise.services.documents.stored import LinkedDocument, describe, require_document, to_export
from linkwise.store.collections import get_collection
from linkwise.store.documents import Document, with_texts
from linkwise.store.editing import editing


def patch_document(
    backend: Backend, collection: str, name: str, patch: DocumentPatch
) -> LinkedDocument:
    settings = backend.settings
    changes = {field: getattr(patch, field) for field in patch.model_fields_set - {"format"}}
    if changes.pop("id", name) is None:
        raise InvalidInputError("id: cannot be removed")
    check_depth(patch.metadata or {}, settings)  # before `_merge` recurses into it
    targets = Targets(backend.database, collection)
    read = _read(backend, collection, name, patch, targets) if patch.has_markup else None
    with editing(backend.database, collection) as editor:
        stored = require_document(editor.connection, editor.collection_id, name)
        id = _id_after(patch, name, stored)
        if id != stored.id:
            require_free(editor, id)
        [(_, text)] = with_texts(editor.connection, editor.collection_id, [stored])
        current = to_export(stored._replace(reviewers={}, verdicts={}), text)
        if read is not None:
            current = _rewritten(current, read, changes)
        elif changes.get("text", text) != text:
            current = {name: value for name, value in current.items() if name not in PLACES}
        # A new verdict replaces the opposite one, as in an upsert.
        for field, opposite in (("accepted", "rejected"), ("rejected", "accepted")):
            current[opposite] = distinct(current[opposite], *changes.get(field) or ())
        stated_aliases = read["aliases"] if read else None
        document = validate_document(_merge(current, changes), settings, stated_aliases)
        text = document.text or ""
        revised = revise(stored.id, NOTHING_STORED, document, settings)
        revised = with_verdicts_of(stored, revised, document)
        owners = still_owned(stored.metadata_owners, stored.metadata, revised.metadata)
        revised = revised._replace(metadata_owners=owners)
        [(_, revised)] = with_anchors_followed(editor, [(stored, revised)], {stored.id: text})
        editor.save([(stored, revised)], {stored.id: text})
        if id != stored.id:
            rename(editor, revised, id, settings)
            review_kept_verdicts(editor)
        connect_waiting(editor, targets.revision)
        [saved] = editor.load([id]).values()
        return describe(editor.connection, editor.collection_id, saved, text)


def _id_after(patch: DocumentPatch, name: str, stored: Document) -> str:
    """An `id` that repeats the name in the path is no rename, even if that name is an alias."""
    return stored.id if patch.id is None or patch.id == name else patch.id


def _read(
    backend: Backend, collection: str, name: str, patch: DocumentPatch, targets: Targets
) -> dict[str, Any]:
    if patch.text is None:
        raise InvalidInputError("format: describes `text`, so the patch must have one")
    check_text("", patch.text, backend.settings)
    with backend.database.reading() as connection:
        stored = require_document(connection, get_collection(connection, collection).id, name)
    id = _id_after(patch, name, stored)
    markup = parse_document(patch, id, backend.settings)
    targets.look_up(markup.wanted)
    return markup.document(targets.find)


def _rewritten(
    current: dict[str, Any], read: dict[str, Any], changes: dict[str, Any]
) -> dict[str, Any]:
    """The document with what the markup says. Takes from `changes` what that has covered."""
    del changes["text"]
    changes.pop("sections", None)
    of_verdicts = {n: words for n, words in current["anchors"].items() if n in current["accepted"]}
    return current | {
        "title": read["title"] or current["title"],
        "text": read["text"],
        **{name: read[name] for name in PLACES},
        "links": read["links"] + (changes.pop("links", None) or []),
        "anchors": of_verdicts | read["anchors"],
        "fragments": read["fragments"],
        "metadata": current["metadata"] | read["metadata"],
    }


def _merge(target: Any, patch: Any) -> Any:
    """RFC 7396."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = _merge(merged.get(key), value)
    return merged
