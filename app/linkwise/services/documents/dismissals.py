"""Dismissing one of the audit's findings, and taking that back."""

from typing import Literal

from pydantic import BaseModel, Field

from linkwise.errors import InvalidInputError
from linkwise.ids import DocumentId
from linkwise.services.backend import Backend
from linkwise.services.documents.stored import require_document
from linkwise.store.dismissals import Dismissal, add_dismissal, remove_dismissals
from linkwise.store.editing import Editor, editing

AuditKind = Literal["orphans", "dangling", "duplicates", "unfocused", "odd-links"]

_OF_ONE_DOCUMENT = ("orphans", "unfocused")


class FindingName(BaseModel):
    """A finding's `kind`, with its `id`, or its `source` and `target`."""

    kind: AuditKind
    id: DocumentId | None = Field(None, description="Of a finding about one document")
    source: DocumentId | None = Field(None, description="With `target`, of one about a pair")
    target: DocumentId | None = None

    def ends(self) -> tuple[str, str]:
        if self.kind in _OF_ONE_DOCUMENT:
            if not self.id or self.source or self.target:
                raise InvalidInputError(f"A finding among {self.kind} is named by `id` alone")
            return self.id, self.id
        if self.id or not (self.source and self.target):
            raise InvalidInputError(
                f"A finding among {self.kind} is named by `source` and `target` alone"
            )
        return self.source, self.target


def dismiss(backend: Backend, collection: str, finding: FindingName) -> None:
    """Dismiss a finding. It need not be listed, so a page can be excused before it is reported."""
    source, target = finding.ends()
    with editing(backend.database, collection) as editor:
        connection, collection_id = editor.connection, editor.collection_id
        source = require_document(connection, collection_id, source).id
        if finding.kind != "dangling":
            target = require_document(connection, collection_id, target).id
        _forget(editor, finding.kind, source, target)
        add_dismissal(connection, collection_id, Dismissal(finding.kind, source, target))


def undo_dismissal(backend: Backend, collection: str, finding: FindingName) -> None:
    ends = finding.ends()
    with editing(backend.database, collection) as editor:
        _forget(editor, finding.kind, *ends)


def _forget(editor: Editor, kind: AuditKind, source: str, target: str) -> None:
    """Under every name that the two have had."""
    sources, targets = editor.names_of(source), editor.names_of(target)
    remove_dismissals(editor.connection, editor.collection_id, kind, sources, targets)
    if kind == "duplicates":
        remove_dismissals(editor.connection, editor.collection_id, kind, targets, sources)
