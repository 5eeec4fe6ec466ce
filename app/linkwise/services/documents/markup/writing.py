"""Writing links into a draft, by the code that `apply` uses. Nothing is stored."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from linkwise.errors import InvalidInputError
from linkwise.folders.linking.draft import DraftFolder, DraftStyles
from linkwise.folders.linking.link import Link, TargetPage
from linkwise.folders.linking.moving import readdressed
from linkwise.folders.linking.page_edit import PageEdit
from linkwise.folders.linking.placing import NOT_THERE, Placed, place
from linkwise.folders.linking.plain_edit import ADDRESS, PlainEdit
from linkwise.ids import DocumentId
from linkwise.index.filters import Filter
from linkwise.readers.markup import WrittenLink
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.source_map import SourceMap
from linkwise.readers.sites.editing import Change, in_saved, with_changes, with_plain_line_ends
from linkwise.records import stated_names
from linkwise.services.backend import Backend
from linkwise.services.documents.admission import redacted
from linkwise.services.documents.inputs import Format, Text
from linkwise.services.documents.limits import check_count
from linkwise.services.documents.markup.reading import parse
from linkwise.services.documents.markup.targets import Targets
from linkwise.services.documents.sections import Fragment, Offset
from linkwise.services.documents.stored import require_admitted
from linkwise.store.collections import get_collection

_LONGEST = 256 * 1024
_MOST_LINKS = 50
# The draft is read again after each link, to see that nothing else has changed.
_MOST_READ = 2_000_000
_SLOWNESS = {"rst": 8}
_PRESENT = "the draft links there already"


class WantedLink(BaseModel):
    model_config = ConfigDict(extra="forbid")

    target: DocumentId
    anchor: Text | None = Field(
        None, max_length=1000, description="The words to link. Absent takes the target's name"
    )
    start: Offset | None = Field(None, description="Where `anchor` stands in `text`, as it is sent")
    fragment: Fragment | None = Field(None, description="The id of the target's heading")
    see_also: bool = Field(False, description='In place of `anchor`: list it under "See also"')


class LinksForDraft(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [
                {
                    "text": "Check the backups first.",
                    "format": "markdown",
                    "links": [{"target": "runbooks/backups", "anchor": "the backups"}],
                }
            ]
        },
    )

    text: Text = Field(max_length=_LONGEST)
    format: Literal["markdown", "html", "rst", "text"]
    path: DocumentId | None = Field(
        None, description="The id that it has or will have. Addresses are relative to it"
    )
    links: list[WantedLink] = Field([], max_length=_MOST_LINKS)
    moved_from: DocumentId | Literal[""] | None = Field(
        None,
        description="In place of `links`: its former `path`, or empty if it had none. Its links to "
        "stored documents are addressed anew",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.links and self.moved_from is not None:
            raise ValueError("give `links` or `moved_from`, not both")
        return self


class TextEdit(BaseModel):
    start: int
    end: int
    text: str


class WrittenInDraft(BaseModel):
    target: str
    anchor: str | None = Field(description='Null for one that is listed under "See also"')
    fragment: str | None


class SkippedInDraft(BaseModel):
    target: str
    anchor: str | None
    reason: str


class LinkedDraft(BaseModel):
    text: str = Field(description="The draft, changed only by its links")
    edits: list[TextEdit] = Field(description="The same changes to the text as sent, in order")
    written: list[WrittenInDraft] = []
    skipped: list[SkippedInDraft] = []


def write_links(
    backend: Backend, collection: str, draft: LinksForDraft, reach: Filter | None
) -> LinkedDraft:
    """Documents outside `reach` are as if they were not stored."""
    most = _MOST_READ // _SLOWNESS.get(draft.format, 1) // max(len(draft.text), 1)
    if len(draft.links) > (most := max(most, 1)):
        detail = f"links: a draft of this length takes {most} at a time, not {len(draft.links)}"
        raise InvalidInputError(detail, code="limit_exceeded")
    pages = _target_pages(backend, collection, draft.links, reach)
    id, former = (draft.path or "").lstrip("/"), (draft.moved_from or "").lstrip("/")
    targets = Targets(backend.database, collection, reach=reach)
    text = with_plain_line_ends(draft.text)
    places, own = _read(backend, text, draft.format)
    targets.learn([link._replace(page=page) for link in own for page in {id, former}])
    folder = DraftFolder(id, text, draft.format, places, targets.resolve)
    styles = DraftStyles(folder)
    if draft.moved_from is not None:
        return _changed(draft.text, readdressed(folder, styles, id, former))

    edit = (PlainEdit if draft.format == "text" else PageEdit)(folder, styles, id)
    links, results = [], list[tuple[Link, Placed | str | None]]()
    for each in draft.links:
        link = Link(id, each.target, each.anchor, None, None, each.fragment or "")
        if each.see_also or each.start is None or not each.anchor:
            links.append(link._replace(anchor=None, see_also=True) if each.see_also else link)
        elif span := edit.span_at(
            with_plain_line_ends(each.anchor), each.start - draft.text.count("\r\n", 0, each.start)
        ):
            links.append(link._replace(anchor=edit.text[slice(*span)], start=span[0]))
        else:
            results.append((link, NOT_THERE))
    results += place(edit, links, lambda link: pages[link.target], "See also")
    reply = _changed(draft.text, edit.changes)
    for link, result in results:
        if isinstance(result, Placed):
            fields = {"anchor": result.anchor, "fragment": result.fragment or None}
            reply.written.append(WrittenInDraft(target=link.target, **fields))
        else:
            reason = result or _PRESENT
            reply.skipped.append(
                SkippedInDraft(target=link.target, anchor=link.anchor, reason=reason)
            )
    return reply


def _read(
    backend: Backend, text: str, format: Format
) -> tuple[SourceMap | None, list[WrittenLink]]:
    if format != "text":
        markup = parse(text, format, "", backend.settings)
        return markup.places, markup.wanted
    links = [WrittenLink("", Reference(url, ""), "") for url in set(ADDRESS.findall(text))]
    check_count("links", links, backend.settings)
    return None, links


def _target_pages(
    backend: Backend, collection: str, links: Iterable[WantedLink], reach: Filter | None
) -> dict[str, TargetPage]:
    pages: dict[str, TargetPage] = {}
    with backend.database.reading() as connection:
        collection_id = get_collection(connection, collection).id
        for link in links:
            stored = require_admitted(connection, collection_id, link.target, reach)
            [shown] = redacted(connection, collection_id, [stored], backend.caller)
            titles = [" ".join(shown.title.split()) or shown.id, *stated_names(shown.metadata)]
            headings = {section["id"]: section["title"] for section in shown.sections}
            page = pages.setdefault(link.target, TargetPage(shown.id, titles, headings))
            if link.fragment and not shown.sections:  # it came without, so none can be ruled out
                pages[link.target] = page._replace(headings={**page.headings, link.fragment: ""})
    return pages


def _changed(text: str, changes: Iterable[Change]) -> LinkedDraft:
    ordered = list(in_saved(text, changes))
    edits = [TextEdit(start=start, end=end, text=new) for start, end, new in ordered]
    return LinkedDraft(text=with_changes(text, ordered), edits=edits)
