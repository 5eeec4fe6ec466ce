"""Wikilinks whose target has not come yet. Each is stored as `[[its folded name]]`."""

from collections.abc import Mapping

from linkwise.ids import check_id
from linkwise.readers.sites.note_names import NoteNames, fold_name, names_of
from linkwise.store.bulk import batches
from linkwise.store.documents import Document
from linkwise.store.editing import Editor
from linkwise.store.naming import any_link_starts_with, links_to, named_since


def waiting_name(name: str) -> str | None:
    try:
        return check_id(f"[[{fold_name(name)}]]")
    except ValueError:
        return None


def connect_waiting(editor: Editor, since: int | None) -> None:
    """Point them at this edit's documents, and at others written after the revision `since`."""
    connection, collection_id = editor.connection, editor.collection_id
    if not any_link_starts_with(connection, collection_id, "[["):
        return
    since = editor.last_revision if since is None else since
    names = NoteNames()
    waiting: dict[str, set[str]] = {}
    for batch in batches(named_since(connection, collection_id, since)):
        offers = [(each, [f"[[{name}]]" for name in names_of(*each)]) for each in batch]
        links = links_to(connection, collection_id, (name for _, own in offers for name in own))
        for name, source in links:
            waiting.setdefault(source, set()).add(name)
        wanted = {name for name, _ in links}
        for document, own in offers:
            if not wanted.isdisjoint(own):
                names.add(*document)
    for sources in batches(waiting):
        edits = []
        for id, stored in editor.load(sources).items():
            targets = {name: names.best(id, name[2:-2]) or name for name in waiting[id]}
            edits.append((stored, _retargeted(stored, targets)))
        editor.save(edits)


def _retargeted(document: Document, targets: Mapping[str, str]) -> Document:
    links = dict.fromkeys(targets.get(name, name) for name in document.links)
    links.pop(document.id, None)
    anchors: dict[str, str] = {}
    for name, anchor in document.anchors.items():
        anchors.setdefault(targets.get(name, name), anchor)
    fragments: dict[str, list[str]] = {}
    for name, ids in document.fragments.items():
        target = targets.get(name, name)
        fragments[target] = list(dict.fromkeys(fragments.get(target, []) + ids))
    anchors.pop(document.id, None)
    fragments.pop(document.id, None)
    spans = [span.copy() for span in document.link_spans]
    for span in spans:
        span["target"] = targets.get(span["target"], span["target"])
    spans = [span for span in spans if span["target"] in links]
    return document._replace(
        links=list(links), anchors=anchors, fragments=fragments, link_spans=spans
    )
