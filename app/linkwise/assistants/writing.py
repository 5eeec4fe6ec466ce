"""The tools that change the collection. Their docstrings are what an assistant is told."""

from typing import Annotated, Literal

from pydantic import Field

from linkwise.assistants.citing import citation
from linkwise.assistants.reading import Format, Page, find_page
from linkwise.client.scope import Scope
from linkwise.errors import ConflictError


class WritingTools:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._client = scope.client

    def review_link(
        self,
        source: Page,
        target: Page,
        verdict: Literal["accept", "reject", "clear"],
        anchor: Annotated[str | None, Field(description="The source's words to link")] = None,
        start: Annotated[int | None, Field(description="Their offset, from suggest_links")] = None,
        fragment: Annotated[str | None, Field(description="The target's heading's id")] = None,
    ) -> str:
        """Accept a link, reject it so that it is not suggested again, or clear either verdict."""
        source, (page, cited) = (
            find_page(self._scope, source)[0]["id"],
            find_page(self._scope, target),
        )
        fragment = fragment or cited or None
        self._client.feedback(source, page["id"], verdict, anchor, start=start, fragment=fragment)
        return (
            f"Recorded: {verdict} [{source}] -> [{page['id']}{f'#{fragment}' if fragment else ''}]"
        )

    def save_page(
        self,
        page: Page,
        text: str,
        format: Format = "markdown",
        title: Annotated[str | None, Field(description="By default, the opening heading")] = None,
        replace: Annotated[bool, Field(description="Needed if the page exists")] = False,
    ) -> str:
        """Store a page in the collection; no file changes. Replacing a page keeps its metadata,
        and takes its links from the new text: read_page does not show the old ones."""
        fields = {"text": text, "format": format} | ({"title": title} if title else {})
        if not self._scope.get(page):
            self._client.upsert([{"id": page, **fields}])
            return f"Created {citation(self._client.get(page))}"
        if not replace:
            raise ConflictError(f"{page} exists. Choose another id, or set `replace`")
        saved = self._client.patch(page, fields)
        is_imported = "_import" in saved["metadata"]
        warning = "\nIt comes from a file, so the next import undoes this." if is_imported else ""
        return f"Replaced {citation(saved)}{warning}"
