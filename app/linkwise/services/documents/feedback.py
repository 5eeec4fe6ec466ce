"""Recording a verdict on a suggested link."""

from functools import partial
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from linkwise.errors import ConflictError, InvalidInputError
from linkwise.ids import DocumentId
from linkwise.services.backend import Backend
from linkwise.services.documents.anchors import checked_start
from linkwise.services.documents.inputs import Text
from linkwise.services.documents.revising import distinct, settle
from linkwise.services.documents.sections import Fragment, Offset, VerdictId
from linkwise.services.documents.stored import require_admitted
from linkwise.services.documents.verdicts import GivenVerdict, standing_verdict
from linkwise.store.documents import Document, VerdictDetails
from linkwise.store.editing import Editor, editing
from linkwise.store.receipts import is_repeated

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
    start: Offset | None = Field(None, description="Where `anchor` stands in the source's `text`")
    see_also: bool | None = Field(
        None, description='In place of `anchor`: list the link under "See also"'
    )
    fragment: Fragment | None = Field(
        None, description="The id of the target's heading, or null for its top. Kept like `anchor`"
    )
    expected: Literal["accept", "reject", "clear"] | None = Field(
        None, description="The pair's present verdict, `clear` for none. If it has another: a 409"
    )
    replaces: VerdictId | None = Field(
        None, description="The `id` of the pair's present verdict. If it has another: a 409"
    )
    id: VerdictId | None = Field(
        None, description="A random name for this write. Sent again, it changes nothing"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        has_words = bool((self.anchor or "").strip())
        if self.start is not None and not has_words:
            raise ValueError("`start` is the place of `anchor`, so it needs one")
        if self.see_also and has_words:
            raise ValueError("give `anchor` or `see_also`, not both")
        return self


class Recorded(Feedback):
    standing: Annotated[
        GivenVerdict | None,
        Field(description="For a request with an `id`: the pair's verdict now, or null for none"),
    ] = None


def record_feedback(backend: Backend, collection: str, feedback: Feedback) -> Recorded:
    """A verdict replaces the last one on that pair. Links that came with the document stay."""
    caller = backend.caller
    with editing(backend.database, collection) as editor:
        connection, collection_id = editor.connection, editor.collection_id
        require = partial(require_admitted, connection, collection_id)
        stored = require(feedback.source, caller.filter)
        names = editor.names_of(feedback.target)
        if feedback.verdict != "clear" or caller.filter is not None:
            require(feedback.target, caller.filter)
        if feedback.verdict != "clear" and stored.id in names:
            raise InvalidInputError("target: is the source itself")
        standing = standing_verdict(connection, collection_id, stored, names)
        write = feedback.source, feedback.target, feedback.verdict
        if not (feedback.id and is_repeated(connection, collection_id, *write, feedback.id)):
            _check_expected(feedback, standing)
            details = _details(editor, stored, feedback, standing)
            revised = _judged(stored, names, feedback, details, caller.name)
            editor.save([(stored, revised := settle(revised, backend.settings))])
            standing = standing_verdict(connection, collection_id, revised, names)
    echo = feedback.model_dump(exclude_none=True)
    return Recorded(**echo, standing=standing) if feedback.id else Recorded(**echo)


def _check_expected(feedback: Feedback, standing: GivenVerdict | None) -> None:
    verdict, id = (standing.verdict, standing.id) if standing else ("clear", None)
    if feedback.expected not in (None, verdict) or feedback.replaces not in (None, id):
        error = ConflictError(
            f"This link has already been {_STATES[verdict]}", code=f"already_{_STATES[verdict]}"
        )
        error.members = {"standing": standing.model_dump() if standing else None}
        raise error


def _details(
    editor: Editor, source: Document, feedback: Feedback, standing: GivenVerdict | None
) -> VerdictDetails:
    """Those of the new verdict. An acceptance keeps what the request is silent on."""
    details = VerdictDetails(id=feedback.id) if feedback.id else VerdictDetails()
    if feedback.verdict != "accept":
        return details
    if feedback.see_also:
        details["see_also"] = True
    elif feedback.anchor is None and standing:
        if standing.start is not None:
            details["start"] = standing.start
        if standing.lost:
            details["lost"] = True
        if standing.see_also and feedback.see_also is None:
            details["see_also"] = True
    elif feedback.anchor and feedback.start is not None:
        details["start"] = checked_start(editor, source, feedback.anchor, feedback.start)
    is_kept = standing and "fragment" not in feedback.model_fields_set
    if fragment := standing.fragment if standing and is_kept else feedback.fragment:
        details["fragment"] = fragment
    # `anchors` cannot hold them where the source links to the target already, on other words.
    words = standing.anchor if standing and feedback.anchor is None else feedback.anchor
    if details.keys() - {"id"}:
        details["anchor"] = words if words and words.strip() and not feedback.see_also else ""
    return details


def _judged(
    source: Document, names: set[str], feedback: Feedback, details: VerdictDetails, by: str | None
) -> Document:
    lists = {"accept": source.accepted, "reject": source.rejected}
    for verdict, listed in lists.items():
        if verdict != feedback.verdict:
            lists[verdict] = distinct(listed, *names)
        elif names.isdisjoint(listed):
            lists[verdict] = [*listed, feedback.target]
    anchors = dict(source.anchors)
    words = "" if feedback.see_also else feedback.anchor
    for name in names.intersection(lists["accept"]):
        # A link that the document has already keeps its own words. A blank anchor removes any.
        if words is not None and not (name in anchors and name in source.links):
            anchors.pop(name, None)
            anchors |= {name: words} if words.strip() else {}
    reviewers = {name: each for name, each in source.reviewers.items() if name not in names}
    verdicts = {name: each for name, each in source.verdicts.items() if name not in names}
    return source._replace(
        accepted=lists["accept"],
        rejected=lists["reject"],
        anchors=anchors,
        reviewers=reviewers | (dict.fromkeys(names, by) if by else {}),
        verdicts=verdicts | (dict.fromkeys(names, details) if details else {}),
    )
