"""Adding and removing single links, and verdicts on suggested ones."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from linkwise.errors import InvalidInputError
from linkwise.ids import DocumentId
from linkwise.services.backend import Backend
from linkwise.services.documents.bulk_rows import CheckedRows, ReadRows, in_row
from linkwise.services.documents.inputs import LinkInput, settle, validate
from linkwise.services.documents.stored import require_document
from linkwise.settings import Settings
from linkwise.store.documents import names_of
from linkwise.store.editing import Editor, editing
from linkwise.validation import shorten


class Linked(BaseModel):
    created: int
    unchanged: int = Field(description="Rows that repeat a link, or link a document to itself")


class Feedback(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [{"source": "runbooks/failover", "target": "glossary", "verdict": "accept"}]
        },
    )

    source: DocumentId
    target: DocumentId
    verdict: Literal["accept", "reject", "clear"] = Field(
        description="`accept` adds the link, `reject` stops the suggestion, `clear` undoes either"
    )


def add_links(backend: Backend, collection: str, read: ReadRows) -> Linked:
    """Stores all rows or none."""
    settings = backend.settings
    rows = CheckedRows(
        read, partial(validate, LinkInput), lambda link: len(link.anchor or ""), settings
    )
    total = sum(1 for _ in rows.check())
    with editing(backend.database, collection, create=True) as editor:
        created = sum(_add_batch(editor, batch, settings) for batch in rows.batches())
    return Linked(created=created, unchanged=total - created)


def _add_batch(editor: Editor, rows: Sequence[tuple[int, LinkInput]], settings: Settings) -> int:
    source_ids = editor.resolve(link.source for _, link in rows)
    by_source: dict[str, list[tuple[int, LinkInput]]] = {}
    for number, link in rows:
        if link.source not in source_ids:
            detail = f"source: there is no document {shorten(link.source)!r}"
            raise in_row(number, InvalidInputError(detail, code="source_not_found"))
        by_source.setdefault(source_ids[link.source], []).append((number, link))
    edits = []
    for id, stored in editor.load(by_source).items():
        links = [link for _, link in by_source[id] if link.target not in (id, link.source)]
        revised = stored._replace(
            links=list(dict.fromkeys(stored.links + [link.target for link in links])),
            anchors=stored.anchors | {link.target: link.anchor for link in links if link.anchor},
        )
        try:
            edits.append((stored, settle(revised, settings)))
        except InvalidInputError as error:
            raise in_row(by_source[id][-1][0], error) from None
    editor.save(edits)
    return sum(len(new.targets) - len(old.targets) for old, new in edits)


def remove_link(backend: Backend, collection: str, source: str, target: str) -> None:
    """Removes the link however it was made, and under whichever of the target's names."""
    with editing(backend.database, collection) as editor:
        stored = require_document(editor.connection, editor.collection_id, source)
        names = _synonyms(editor, target)
        revised = stored._replace(
            links=_without(stored.links, names), accepted=_without(stored.accepted, names)
        )
        editor.save([(stored, settle(revised, backend.settings))])


def record_feedback(backend: Backend, collection: str, feedback: Feedback) -> None:
    """A verdict replaces the last one on that pair. Links that came with the document stay."""
    with editing(backend.database, collection) as editor:
        stored = require_document(editor.connection, editor.collection_id, feedback.source)
        names = _synonyms(editor, feedback.target)
        verdicts = {"accept": stored.accepted, "reject": stored.rejected}
        if feedback.verdict != "clear":
            require_document(editor.connection, editor.collection_id, feedback.target)
            if stored.id in names:
                raise InvalidInputError("target: is the source itself")
        for verdict, listed in verdicts.items():
            if verdict != feedback.verdict:
                verdicts[verdict] = _without(listed, names)
            elif names.isdisjoint(listed):
                verdicts[verdict] = [*listed, feedback.target]
        revised = stored._replace(accepted=verdicts["accept"], rejected=verdicts["reject"])
        editor.save([(stored, settle(revised, backend.settings))])


def _synonyms(editor: Editor, name: str) -> set[str]:
    """Every name that stands for the same document as this one."""
    found = editor.load(editor.resolve([name]).values())
    if not found:
        return {name}
    return names_of(editor.connection, editor.collection_id, found.popitem()[1])


def _without(listed: list[str], names: set[str]) -> list[str]:
    return [name for name in listed if name not in names]
