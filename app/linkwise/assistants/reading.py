"""The tools that only read. Their docstrings are what an assistant is told."""

import posixpath
import uuid
from typing import Annotated, Any, Literal, cast

from pydantic import BaseModel, Field

from linkwise.assistants.citing import citation, clipped, numbered, quoted
from linkwise.client.replies import Document, DocumentSection, Result, WantedLink
from linkwise.client.scope import Scope
from linkwise.client.sections import find_section, section_at, section_text
from linkwise.errors import InvalidInputError, NotFoundError

Page = Annotated[str, Field(description="A page's id, as cited in brackets")]
Limit = Annotated[int, Field(ge=1, le=50)]
Offset = Annotated[int, Field(ge=0)]
Format = Literal["markdown", "html", "rst", "text"]

_TEXT_AT_ONCE = 6000
_SNIPPET = 300
_MOST_HEADINGS = 60


class DraftLink(BaseModel):
    target: Annotated[str, Field(description="`id`, or `id#section` to lead to a heading")]
    anchor: Annotated[str | None, Field(description="The draft's words to link")] = None
    start: Annotated[Offset | None, Field(description="Their offset in the draft")] = None


class ReadingTools:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._client = scope.client

    def search(
        self,
        query: Annotated[str, Field(description='Words or a question. "Quotes" make a phrase')],
        limit: Limit = 5,
        filter: Annotated[
            dict[str, Any] | None,
            Field(description='On metadata or ids: {"team": "infra"}, {"$id": {"$prefix": "hr/"}}'),
        ] = None,
    ) -> str:
        """Find the passages that answer a question, to quote. Each is cited with its page and
        its headings; read_page opens the section around it."""
        reply = self._client.passages(query, limit=limit, filter=self._scope.narrowed(filter))
        entries = [(citation(hit, hit["section"]), *quoted(hit)) for hit in reply["results"]]
        respelt = [f"Searched for: {reply['corrected']}"] if reply["corrected"] else []
        return "\n".join(respelt + numbered(entries)) if entries else "No page matches."

    def read_page(
        self,
        page: Annotated[str, Field(description="`id` or `id#section`, as cited in brackets")],
        section: Annotated[str | None, Field(description="A section's id or heading")] = None,
        offset: Annotated[Offset, Field(description="To go on where a reply ended")] = 0,
    ) -> str:
        """Read a page, or one section of it, as plain text. A long page also lists its sections."""
        document, fragment = find_page(self._scope, page)
        wanted = section or fragment
        part = find_section(document, wanted, wanted) if wanted else None
        if wanted and not part:
            known = "\n".join(_outline(document)) or "It has none."
            raise NotFoundError(f"{document['id']} has no section {clipped(wanted, 80)!r}. {known}")
        text = section_text(document, part)
        if offset and offset >= len(text):
            raise InvalidInputError(f"offset: the text has only {len(text)} characters")
        end = offset + _TEXT_AT_ONCE
        if end < len(text):
            end = max(text.rfind(mark, end - 500, end) + 1 for mark in "\n ") or end
        lines = [citation(document, part), "", text[offset:end]]
        if end < len(text):
            lines += ["", f"(Cut at {end} of {len(text)} characters. Go on with offset={end}.)"]
            lines += [] if offset or part else _outline(document)
        return "\n".join(lines)

    def related_pages(self, page: Page, limit: Limit = 5) -> str:
        """The pages nearest in subject to one, whether or not they are linked with it."""
        id = find_page(self._scope, page)[0]["id"]
        results = self._client.similar(id, limit=limit, filter=self._scope.filter)["results"]
        return "\n".join(numbered([[citation(hit)] for hit in results])) or "No page is related."

    def backlinks(self, page: Page, limit: Limit = 15, offset: Offset = 0) -> str:
        """The pages that link to one, with the words of each link."""
        target = find_page(self._scope, page)[0]
        ids = target["backlinks"]
        ids = list(self._scope.admitted(ids)) if self._scope.filter else ids
        sources = filter(None, map(self._scope.get, ids[offset : offset + limit]))
        entries = [_backlink(source, target) for source in sources]
        end = offset + limit
        more = [f"(Go on with offset={end}.)"] if end < len(ids) else []
        heading = f"Pages that link to {citation(target)}: {len(ids)}"
        return "\n".join([heading, *numbered(entries, offset), *more])

    def suggest_links(
        self,
        text: Annotated[str | None, Field(description="A draft. Nothing is stored")] = None,
        page: Annotated[
            str | None, Field(description="A stored page's id; with `text`, the draft's own")
        ] = None,
        format: Format = "markdown",
        limit: Limit = 5,
    ) -> str:
        """The links that a draft or a page lacks, with the words to link where it has any."""
        subject: str | dict[str, Any]
        if text:
            if page and self._scope.filter and not self._scope.get(page):
                # A hidden page's rejections must not show in what is left out.
                page = posixpath.join(posixpath.dirname(page), uuid.uuid4().hex)
            subject = {"text": text, "format": format, "path": page or None}
        elif page:
            subject = find_page(self._scope, page)[0]["id"]
        else:
            raise InvalidInputError("Give `text` or `page`")
        results = self._client.suggest_links(
            subject, explain=True, include_backlinks=True, limit=limit, filter=self._scope.filter
        )["results"]
        return "\n".join(numbered(list(map(_suggestion, results)))) or "No link to suggest."

    def write_links(
        self,
        text: Annotated[str, Field(description="A draft. Nothing is stored")],
        links: list[DraftLink],
        format: Format = "markdown",
        page: Annotated[str | None, Field(description="The draft's own id or path")] = None,
    ) -> str:
        """The draft with links written into it, in its own format and relative to its path. Give
        each the words and the offset that suggest_links gave."""
        wanted: list[WantedLink] = []
        for link in links:
            target, fragment = find_page(self._scope, link.target)
            fields = {"anchor": link.anchor, "start": link.start, "fragment": fragment or None}
            wanted.append(cast(WantedLink, {"target": target["id"], **fields}))
        reply = self._client.write_links(
            text, wanted, format=format, path=page or None, filter=self._scope.filter
        )
        notes = [f"Skipped [{each['target']}]: {each['reason']}" for each in reply["skipped"]]
        notes.append(f"Links written: {len(reply['written'])}. The draft follows this line.")
        return "\n".join([*notes, reply["text"]])


def find_page(scope: Scope, page: str) -> tuple[Document, str]:
    """The page and any fragment. An id may hold `#` too, so the longest that is stored wins."""
    ends = [len(page), *(at for at in range(len(page) - 1, 0, -1) if page[at] == "#")]
    for end in ends[:4]:
        if document := scope.get(page[:end]):
            return document, page[end + 1 :]
    raise NotFoundError(f"There is no page {clipped(page, 200)!r}. Find its id with search")


def _outline(document: Document) -> list[str]:
    sections = document.get("sections", [])
    top = sorted(sections, key=lambda each: each["level"])[:_MOST_HEADINGS]
    shown = sorted(top, key=lambda each: each["start"])
    return ["Sections:", *map(_heading, shown)] if shown else []


def _heading(section: DocumentSection) -> str:
    fragment = f" [#{clipped(section['id'], 200)}]" if section["id"] else ""
    return f"{'#' * section['level']} {clipped(section['title'], 120)}{fragment}"


def _backlink(source: Document, target: Document) -> tuple[str, str]:
    names = [target["id"], *target["aliases"]]
    span = next((each for each in source.get("link_spans", ()) if each["target"] in names), None)
    words = next(filter(None, map(source["anchors"].get, names)), "")
    # Where a link's place is not stored, words that occur once tell it.
    is_sure = words and source["text"].count(words) == 1
    start = span["start"] if span else source["text"].index(words) if is_sure else None
    section = None if start is None else section_at(source, start)
    return citation(source, section), words and f'as "{clipped(words, 100)}"'


def _suggestion(hit: Result) -> tuple[str, str]:
    if anchor := hit["anchor"]:
        context = clipped(anchor["context"], _SNIPPET)
        reason = f'link "{anchor["text"]}" ({anchor["start"]}-{anchor["end"]}) in: {context}'
    elif sentence := hit["sentence"]:
        reason = f"not mentioned; could go in: {clipped(sentence['text'], _SNIPPET)}"
    else:
        shared = ", ".join(hit["evidence"]["words"])
        reason = "not mentioned" + (f"; shares {shared}" if shared else "")
    # The citation is what the other tools take as the link's target.
    section, fragment = hit["section"], hit["fragment"]
    title = section["title"] if section and section["id"] == fragment else fragment
    heading = {"id": fragment, "title": title} if fragment else None
    return f"{citation(hit, heading)} score {hit['score']:.2f}", reason
