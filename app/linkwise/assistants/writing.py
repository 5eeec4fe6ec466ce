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
    ) -> str:
        """Accept a link, reject it so that it is not suggested again, or clear either verdict."""
        source, target = (find_page(self._scope, page)[0]["id"] for page in (source, target))
        self._client.feedback(source, target, verdict, anchor)
        return f"Recorded: {verdict} [{source}] -> [{target}]"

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
