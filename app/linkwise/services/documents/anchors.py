"""The place of an accepted link's words: checked when it is given, and kept through edits."""

from collections.abc import Mapping, Sequence

from linkwise.errors import InvalidInputError
from linkwise.folders.linking.anchors import occurrences
from linkwise.folders.linking.following import followed
from linkwise.store.documents import Document, VerdictDetails, with_texts
from linkwise.store.editing import Edit, Editor
from linkwise.validation import shorten


def checked_start(editor: Editor, source: Document, anchor: str, start: int) -> int:
    """Words that occur once are found wherever they stand: the text may be newer than `start`."""
    [(_, text)] = with_texts(editor.connection, editor.collection_id, [source])
    if span := followed(anchor, start, text, text):
        return span[0]
    detail = f"start: the source's text does not have {shorten(anchor)!r} at {start}"
    raise InvalidInputError(f"{detail}; it may have changed", code="anchor_not_at_start")


def with_anchors_followed(
    editor: Editor, edits: Sequence[Edit], texts: Mapping[str, str]
) -> list[Edit]:
    """The edits, with each `start` that they carry over moved into the document's new text."""
    rewritten = [
        old for old, new in edits if old and new.verdicts and old.text_hash != new.text_hash
    ]
    revised = {new.id: new for _, new in edits}
    for old, text in with_texts(editor.connection, editor.collection_id, rewritten):
        new = revised[old.id]
        moved = {
            name: _followed(details, text, texts[old.id])
            for name, details in new.verdicts.items()
            if details == old.verdicts.get(name)
        }
        revised[old.id] = new._replace(verdicts=new.verdicts | moved)
    return [(old, revised[new.id]) for old, new in edits]


def _followed(details: VerdictDetails, old: str, new: str) -> VerdictDetails:
    if "start" not in details or not (words := details.get("anchor")):
        return details
    moved = details.copy()
    if span := followed(words, moved.pop("start"), old, new):
        moved["start"] = span[0]
    elif occurrences(new, words):
        moved["lost"] = True
    return moved
