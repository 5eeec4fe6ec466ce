"""A LangChain retriever over a running service."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from pydantic import ConfigDict, Field

from linkwise.client import Client
from linkwise.client import Document as Page
from linkwise.client.passages import excerpt, find_section, section_text, url_of
from linkwise.client.replies import SearchResult
from linkwise.client.scope import Scope
from linkwise.installation import advice_for

try:
    from langchain_core.callbacks import (
        AsyncCallbackManagerForRetrieverRun,
        CallbackManagerForRetrieverRun,
    )
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables.config import run_in_executor
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(advice_for(error) or str(error), name=error.name) from None

_MOST_NEIGHBOURS = 200  # of one hit, each way
_MOST_ALIASES = 20  # each name that is no admitted id takes a request to resolve


class LinkwiseRetriever(BaseRetriever):
    """Gives the best section of each hit. `invoke` takes the same options, for one call."""

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    client: Client = Field(default_factory=Client, exclude=True, repr=False)
    k: int = Field(default=4, ge=1, le=1000)
    linked: int = Field(default=0, ge=0, le=1000)
    """How many pages to add, of those that the best hits link to or from."""
    linked_hits: int = Field(default=3, ge=1)
    """How many hits count as the best."""
    filter: dict[str, Any] | None = None
    """Covers the linked pages too. One given to `invoke` narrows it."""
    max_characters: int = Field(default=4000, ge=1)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)  # LangChain's own
        options["filter"] = Scope(self.client, self.filter).narrowed(options.get("filter"))
        return self.model_validate(dict(self) | options)._retrieve(query)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return await run_in_executor(
            None, self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **options
        )

    def _retrieve(self, query: str) -> list[Document]:
        scope = Scope(self.client, self.filter)
        hits = self.client.search(query, limit=self.k, filter=scope.filter)["results"]
        found = [(hit, page) for hit in hits if (page := scope.get(hit["id"]))]
        documents = [self._document(page, hit) for hit, page in found]
        if self.linked:
            documents += islice(
                self._linked(scope, query, [page for _, page in found]), self.linked
            )
        return documents

    def _linked(self, scope: Scope, query: str, hits: Sequence[Page]) -> Iterator[Document]:
        """First those that match the query; then the others, by hit and in order of writing."""
        origins: dict[str, Page] = {}
        for hit in hits[: self.linked_hits]:
            for name in (*hit["links"][:_MOST_NEIGHBOURS], *hit["backlinks"][:_MOST_NEIGHBOURS]):
                origins.setdefault(name, hit)
        seen = {hit["id"] for hit in hits}
        if not (names := [name for name in origins if name not in seen]):
            return
        among = scope.narrowed({"$id": {"$in": names}})
        ranked = self.client.search(query, limit=self.linked, filter=among)["results"]
        matches = {match["id"]: match for match in ranked}
        stored = scope.admitted(names)
        others = [name for name in names if name not in stored][:_MOST_ALIASES]
        for name in dict.fromkeys([*matches, *stored, *others]):
            if (page := scope.get(name)) and page["id"] not in seen:
                seen.add(page["id"])
                fragments = origins[name].get("fragments", {}).get(name, [""])
                document = self._document(page, matches.get(name), fragments[0])
                document.metadata["linked_with"] = origins[name]["id"]
                yield document

    def _document(self, page: Page, hit: SearchResult | None, fragment: str = "") -> Document:
        best = hit.get("section") if hit else None
        id, title = (best["id"], best["title"]) if best else (fragment, "")
        section = find_section(page, id, title) if id or title else None
        text = excerpt(
            section_text(page, section), hit.get("snippet", "") if hit else "", self.max_characters
        )
        cited = f"{page['id']}#{section['id']}" if section and section["id"] else page["id"]
        own = {
            name: value
            for name, value in page["metadata"].items()
            if not name.startswith("_import")
        }
        facts = {
            "source": url_of(page, section["id"] if section else "") or cited,
            "title": page["title"],
            "section": section["title"] if section else None,
            "score": hit["score"] if hit else None,
            "linked_with": None,
        }
        return Document(text or page["title"], id=page["id"], metadata=own | facts)
