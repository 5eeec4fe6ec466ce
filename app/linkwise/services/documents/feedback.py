"""Recording a verdict on a suggested link."""

from functools import partial
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from linkwise.errors import ConflictError, InvalidInputError
from linkwise.ids import DocumentId
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import Text
from linkwise.services.documents.revising import distinct, settle
from linkwise.services.documents.stored import require_admitted
from linkwise.store.documents import Document
from linkwise.store.editing import editing

_STATES = {"accept": "accepted", "reject": "rejected", "clear": "cleared"}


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
    anchor: Text | None = Field(
        None, description="With `accept`, the words to link. Absent keeps any given before"
    )
    expected: Literal["accept", "reject", "clear"] | None = Field(
        None, description="The pair's present verdict, `clear` for none. If it has another: a 409"
    )


def record_feedback(backend: Backend, collection: str, feedback: Feedback) -> None:
    """A verdict replaces the last one on that pair. Links that came with the document stay."""
    caller = backend.caller
    with editing(backend.database, collection) as editor:
        require = partial(require_admitted, editor.connection, editor.collection_id)
        stored = require(feedback.source, caller.filter)
        names = editor.names_of(feedback.target)
        verdicts = {"accept": stored.accepted, "reject": stored.rejected}
        if feedback.verdict != "clear" or caller.filter is not None:
            require(feedback.target, caller.filter)
        if feedback.verdict != "clear" and stored.id in names:
            raise InvalidInputError("target: is the source itself")
        present = next((v for v, held in verdicts.items() if not names.isdisjoint(held)), "clear")
        if feedback.expected not in (None, present):
            state = _STATES[present]
            raise ConflictError(f"This link has already been {state}", code=f"already_{state}")
        for verdict, listed in verdicts.items():
            if verdict != feedback.verdict:
                verdicts[verdict] = distinct(listed, *names)
            elif names.isdisjoint(listed):
                verdicts[verdict] = [*listed, feedback.target]
        reviewers = {name: by for name, by in stored.reviewers.items() if name not in names}
        revised = stored._replace(
            accepted=verdicts["accept"],
            rejected=verdicts["reject"],
            reviewers=reviewers | (dict.fromkeys(names, caller.name) if caller.name else {}),
        )
        if feedback.verdict == "accept" and feedback.anchor is not None:
            revised = _with_anchor(revised, names, feedback.anchor)
        editor.save([(stored, settle(revised, backend.settings))])


def _with_anchor(document: Document, names: set[str], anchor: str) -> Document:
    """A link that the document has already keeps its own words. A blank anchor removes any."""
    anchors = dict(document.anchors)
    for name in names.intersection(document.accepted):
        if name in anchors and name in document.links:
            continue
        if anchor.strip():
            anchors[name] = anchor
        else:
            anchors.pop(name, None)
    return document._replace(anchors=anchors)
