"""The routes that most programs need, as methods."""

import os
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import count
from typing import Any, Literal, Self, TypedDict, Unpack, cast
from urllib.parse import quote

import orjson

from linkwise.batching import BATCH_ROWS, batches, encode
from linkwise.client.replies import (
    Audit,
    AuditKind,
    Changes,
    Document,
    Embeddings,
    Entries,
    FieldSummary,
    Found,
    Identity,
    Imported,
    Job,
    Key,
    LinkedDraft,
    MissingLinks,
    NewKey,
    Passages,
    QueryCount,
    Ranked,
    Role,
    SearchSettings,
    Upserted,
    Verdict,
    WantedLink,
)
from linkwise.client.transport import ApiError, Transport
from linkwise.client.uploads import Files, as_zip
from linkwise.errors import InvalidInputError, TrainingError, UnavailableError
from linkwise.ids import check_id

DEFAULT_URL = "http://127.0.0.1:8000"

Json = Mapping[str, Any]
Names = str | Sequence[str]
Match = Literal["any", "all"]


class Paging(TypedDict, total=False):
    limit: int | None
    offset: int | None
    min_score: float | None
    filter: Json | None


class EntryOptions(TypedDict, total=False):
    include: Literal["graph"] | None
    vectors: str | None
    related: int | None


class ImportOptions(TypedDict, total=False):
    prefix: str | None
    dry_run: bool | None
    source: str | None
    prune: bool | None
    site: str | None
    base_url: str | None
    encoding: str | None


class Client:
    """One collection of one service. Threads may share it.

    `url` and `key` default to `LINKWISE_URL`, and `LINKWISE_API_KEY` or else `LINKWISE_READ_KEY`.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        key: str | None = None,
        collection: str = "default",
        timeout: float = 120,
        retries: int = 3,
    ) -> None:
        url = url or os.getenv("LINKWISE_URL") or DEFAULT_URL
        key = key or os.getenv("LINKWISE_API_KEY") or os.getenv("LINKWISE_READ_KEY")
        self.collection = collection
        self._transport = Transport(url, key and key.strip(), timeout=timeout, retries=retries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def request(self, method: str, path: str, body: Any = None, **params: Any) -> Any:
        """Any route, such as `request("GET", "/words", word="index")`."""
        if isinstance(params.get("filter"), Mapping):
            params["filter"] = encode(params["filter"]).decode()
        return self._transport.request(method, path, {"collection": self.collection} | params, body)

    # Documents and links

    def upsert(self, documents: Iterable[Json], *, batch_size: int = BATCH_ROWS) -> Upserted:
        """Each batch is stored whole or not at all. After an error, earlier batches stay."""
        total = Upserted(ids=[], created=0, updated=0, unchanged=0)
        for reply in self._post_batches("/documents", map(_with_id, documents), batch_size):
            total["ids"] += reply["ids"]
            for outcome in ("created", "updated", "unchanged"):
                total[outcome] += reply[outcome]
        return total

    def import_files(self, files: Files, **options: Unpack[ImportOptions]) -> Imported:
        """Has the service read files as `linkwise import` does.

        `files` is a zip, as a path or as bytes, or each file's content by its path.
        """
        params = {"collection": self.collection, **options}
        return cast(Imported, self._transport.upload("/import", params, as_zip(files)))

    def get(self, id: str) -> Document:
        return cast(Document, self.request("GET", _document_path(id)))

    def patch(self, id: str, changes: Json) -> Document:
        """A JSON Merge Patch: `None` removes a key."""
        return cast(Document, self.request("PATCH", _document_path(id), changes))

    def rename(self, id: str, new_id: str) -> Document:
        """Moves a document with all that it holds. Its former id becomes an alias."""
        return self.patch(id, {"id": new_id})

    def delete(self, ids: Iterable[str]) -> int:
        """Deletes documents, withdrawn ones too, and returns how many there were."""
        return sum(reply["deleted"] for reply in self._post_ids("/delete-documents", ids))

    def withdraw(self, ids: Iterable[str]) -> int:
        """Takes documents out of every reply until their next upsert, and returns how many."""
        return sum(reply["withdrawn"] for reply in self._post_ids("/withdraw-documents", ids))

    def documents(
        self,
        *,
        filter: Json | None = None,
        brief: bool = False,
        include: Literal["links", "owners"] | None = None,
        withdrawn: bool = False,
    ) -> Iterator[Document]:
        """The listing, page after page. `brief` keeps to ids, titles, aliases and metadata."""
        options = {"brief": brief or None, "withdrawn": withdrawn or None}
        return self._pages("/documents", filter=filter, include=include, **options)

    def export(self, *, vectors: str | None = None) -> Iterator[dict[str, Any]]:
        """Whole documents, as `upsert` takes them; or their vectors from a model."""
        params = {"collection": self.collection, "vectors": vectors}
        return map(orjson.loads, self._transport.lines("/export", params))

    def changes(
        self, after: str | None = None, *, limit: int | None = None, **options: Unpack[EntryOptions]
    ) -> Changes:
        """One page of the change feed. `after` is the last page's `next`."""
        return cast(Changes, self.request("GET", "/changes", after=after, limit=limit, **options))

    def lookup(self, ids: Sequence[str], **options: Unpack[EntryOptions]) -> Entries:
        """The feed's entries for up to 1,000 ids; for only the first, if their texts are long."""
        return cast(Entries, self.request("POST", "/lookup", {"ids": ids}, **options))

    def add_links(self, links: Iterable[tuple[str, str]]) -> None:
        """(source, target) pairs. Each source must be stored."""
        rows = ({"source": source, "target": target} for source, target in links)
        for _ in self._post_batches("/links", rows, 10 * BATCH_ROWS):
            pass

    def feedback(
        self,
        source: str,
        target: str,
        verdict: Literal["accept", "reject", "clear"],
        anchor: str | None = None,
        *,
        start: int | None = None,
        fragment: str | None = None,
        see_also: bool | None = None,
        expected: Literal["accept", "reject", "clear"] | None = None,
        replaces: str | None = None,
    ) -> Verdict | None:
        """Returns the pair's verdict now. A retry never repeats one that was stored.

        For an accepted link, `anchor` is the words to link, `start` their offset in the source's
        text, and `fragment` the id of the target's heading, or `""` for its top.
        """
        body = {"source": source, "target": target, "verdict": verdict, "id": uuid.uuid4().hex}
        given = {"anchor": anchor or None, "start": start, "fragment": fragment}
        given |= {"see_also": see_also, "expected": expected, "replaces": replaces}
        stated = {name: value for name, value in given.items() if value is not None}
        standing: Verdict | None = self.request("POST", "/feedback", body | stated)["standing"]
        return standing

    def verdicts(
        self,
        *,
        verdict: Literal["accept", "reject"] | None = None,
        written: bool | None = None,
        source: str | None = None,
        filter: Json | None = None,
    ) -> Iterator[Verdict]:
        """The feedback given so far, by source and then by target."""
        return self._pages(
            "/feedback", verdict=verdict, written=written, source=source, filter=filter
        )

    # Queries

    def search(
        self,
        query: str = "",
        *,
        typos: bool | None = None,
        prefix: bool | None = None,
        match: Match | None = None,
        exclude: str | Sequence[str] | None = None,
        facets: str | Sequence[str] | None = None,
        facet_limit: int | None = None,
        sort: str | Sequence[str] | None = None,
        alpha: float | None = None,
        model: str | None = None,
        boosts: Sequence[Json] | None = None,
        distinct: str | None = None,
        fields: Names | None = None,
        collections: Names | None = None,
        explain: bool | None = None,
        log: bool | None = None,
        settings: Json | None = None,
        **paging: Unpack[Paging],
    ) -> Found:
        """An empty query browses by `filter`, `sort` or `facets`. `collections` stands in the place
        of the client's own. `settings` patches the search settings for this search alone."""
        matching = {"typos": typos, "prefix": prefix, "match": match, "exclude": exclude}
        counting = {
            "facets": facets,
            "facet_limit": facet_limit,
            "sort": sort,
            "distinct": distinct,
        }
        ranking = {"alpha": alpha, "model": model, "boosts": boosts, "settings": settings}
        others = {"fields": fields, "collections": collections, "explain": explain, "log": log}
        reply = self._ranked(
            "/search", {"q": query}, **matching, **counting, **ranking, **others, **paging
        )
        return cast(Found, reply)

    def passages(
        self,
        query: str,
        *,
        limit: int | None = None,
        per_document: int | None = None,
        filter: Json | None = None,
        typos: bool | None = None,
        match: Match | None = None,
        alpha: float | None = None,
        fields: Names | None = None,
        log: bool | None = None,
    ) -> Passages:
        """The passages that answer a query best, each with its page and its headings."""
        matching = {"filter": filter, "typos": typos, "match": match, "alpha": alpha}
        others = {"limit": limit, "per_document": per_document, "fields": fields, "log": log}
        return cast(Passages, self._ranked("/passages", {"q": query}, **matching, **others))

    def fields(
        self, *, filter: Json | None = None, facet_limit: int | None = None
    ) -> Iterator[FieldSummary]:
        """The metadata fields, commonest first, each with up to `facet_limit` values."""
        options: dict[str, Any] = {"limit": 1000, "filter": filter, "facet_limit": facet_limit}
        for offset in count(0, options["limit"]):
            page = self.request("GET", "/fields", offset=offset, **options)
            yield from page["results"]
            if offset + options["limit"] >= page["total"]:
                return

    def synonyms(self) -> list[list[str]]:
        return cast(list[list[str]], self.request("GET", "/synonyms")["groups"])

    def set_synonyms(self, groups: Iterable[Sequence[str]]) -> None:
        """Replaces all of the collection's groups."""
        self.request("PUT", "/synonyms", {"groups": list(groups)})

    def similar(
        self,
        to: str | Json,
        *,
        model: str | None = None,
        include_linked: bool | None = None,
        fields: Names | None = None,
        **paging: Unpack[Paging],
    ) -> Ranked:
        """`to` is an id, an unsaved `{"title", "text", "links"}`, or `{"positive", "negative"}`."""
        options = {"model": model, "include_linked": include_linked, "fields": fields}
        return self._ranked("/similar", to, **options, **paging)

    def suggest_links(
        self,
        document: str | Json,
        *,
        direction: Literal["out", "in"] | None = None,
        explain: bool | None = None,
        include_linked: bool | None = None,
        include_backlinks: bool | None = None,
        fields: Names | None = None,
        **paging: Unpack[Paging],
    ) -> Ranked:
        """`document` is an id, or a draft `{"title", "text", "links", "format", "path"}`."""
        options = {"direction": direction, "explain": explain, "include_linked": include_linked}
        options["include_backlinks"] = include_backlinks
        return self._ranked("/suggest-links", document, fields=fields, **options, **paging)

    def write_links(
        self,
        text: str,
        links: Iterable[WantedLink] = (),
        *,
        format: Literal["markdown", "html", "rst", "text"] = "markdown",
        path: str | None = None,
        moved_from: str | None = None,
        filter: Json | None = None,
    ) -> LinkedDraft:
        """A draft with these links in it, addressed from `path`. Nothing is stored."""
        body = {"text": text, "format": format, "path": path, "moved_from": moved_from}
        reply = self.request("POST", "/write-links", body | {"links": [*links]}, filter=filter)
        return cast(LinkedDraft, reply)

    def missing_links(
        self,
        *,
        explain: bool | None = None,
        include_backlinks: bool | None = None,
        after: str | None = None,
        **paging: Unpack[Paging],
    ) -> MissingLinks:
        """The whole collection's best suggestions. `after` is the last reply's `next`."""
        options = {"explain": explain, "include_backlinks": include_backlinks, "after": after}
        return cast(MissingLinks, self.request("GET", "/suggest-links", **options, **paging))

    def embed(self, documents: Iterable[Json], *, model: str | None = None) -> Embeddings:
        """Vectors for unsaved documents, in one request and so in one version's space."""
        return cast(Embeddings, self.request("POST", "/embed", list(documents), model=model))

    # Steering search

    def search_settings(self) -> SearchSettings:
        return cast(SearchSettings, self.request("GET", "/search-settings"))

    def patch_search_settings(self, changes: Json) -> SearchSettings:
        """A setting that is left out keeps its value, and `None` gives it the default."""
        return cast(SearchSettings, self.request("PATCH", "/search-settings", changes))

    def click(self, query: str, id: str) -> None:
        """Counts that a reader opened that result."""
        self.request("POST", "/clicks", {"q": query, "id": id})

    def queries(
        self,
        *,
        days: int | None = None,
        unanswered: bool | None = None,
        include: Literal["opened"] | None = None,
    ) -> Iterator[QueryCount]:
        """What readers searched for, commonest first."""
        options = {"days": days, "unanswered": unanswered, "include": include}
        for offset in count(0, 1000):
            page = self.request("GET", "/queries", limit=1000, offset=offset, **options)["results"]
            yield from page
            if len(page) < 1000:
                return

    # The audit

    def audit(
        self,
        kind: AuditKind = "orphans",
        *,
        dismissed: bool | None = None,
        include_linked: bool = False,
        after: str | None = None,
        **paging: Unpack[Paging],
    ) -> Audit:
        """Every kind's count, and a page of one kind. `after` is the last reply's `next`."""
        options = {"dismissed": dismissed, "include_linked": include_linked, "after": after}
        return cast(Audit, self.request("GET", "/audit", kind=kind, **options, **paging))

    def dismiss(
        self, kind: AuditKind, id: str, target: str | None = None, *, undo: bool = False
    ) -> None:
        """Take a finding off the audit: by its `id`, or by its source and `target`."""
        finding = {"id": id} if target is None else {"source": id, "target": target}
        if undo:
            self.request("DELETE", "/audit/dismissals", kind=kind, **finding)
        else:
            self.request("POST", "/audit/dismissals", {"kind": kind, **finding})

    # Training

    def train(self, settings: Json | None = None) -> Job:
        """Queue a training. A setting that is left out keeps its last value; `None` resets it."""
        return cast(Job, self.request("POST", "/train", settings))

    def wait(
        self,
        job: Job,
        *,
        timeout: float | None = None,
        on_progress: Callable[[Job], None] | None = None,
    ) -> Job:
        """The job once it has succeeded. Giving up on it does not cancel it."""
        started = time.monotonic()
        while job["state"] in ("queued", "running"):
            waited = time.monotonic() - started
            if timeout is not None and waited >= timeout:
                detail = f"Job {job['id']} is still {job['state']} after {timeout:g} s"
                raise UnavailableError(detail, code="wait_timed_out")
            time.sleep(min(0.1 + waited / 50, 2))
            job = self.request("GET", f"/jobs/{job['id']}")
            if on_progress:
                on_progress(job)
        if job["state"] != "succeeded":
            outcome = "failed" if job["state"] == "failed" else "was cancelled"
            raise TrainingError(
                ": ".join(filter(None, [f"Job {job['id']} {outcome}", job["error"]]))
            )
        return job

    # Keys

    def create_key(
        self,
        name: str,
        role: Role = "read",
        *,
        collections: Sequence[str] | None = None,
        filter: Json | None = None,
        fields: Sequence[str] | None = None,
        expires_at: datetime | str | None = None,
    ) -> NewKey:
        """Without `collections`, it opens all of them. Its `key` is shown only this once."""
        names = [collections] if isinstance(collections, str) else collections
        limits = {"collections": names, "filter": filter, "expires_at": expires_at}
        limits["fields"] = [fields] if isinstance(fields, str) else fields
        return cast(NewKey, self.request("POST", "/keys", {"name": name, "role": role, **limits}))

    def keys(self) -> list[Key]:
        return cast(list[Key], self.request("GET", "/keys")["results"])

    def enable_key(self, id: str) -> Key:
        """Lets a suspended key work again. A restore suspends every key."""
        return cast(Key, self.request("PATCH", _key_path(id), {"suspended": False}))

    def suspend_key(self, id: str) -> Key:
        """Stops a key until it is enabled."""
        return cast(Key, self.request("PATCH", _key_path(id), {"suspended": True}))

    def revoke_key(self, id: str) -> None:
        self.request("DELETE", _key_path(id))

    def whoami(self) -> Identity:
        return cast(Identity, self.request("GET", "/whoami"))

    def _ranked(self, path: str, subject: str | Json, **options: Any) -> Ranked:
        body = dict(subject) if isinstance(subject, Mapping) else {"id": subject}
        body |= {name: value for name, value in options.items() if value is not None}
        where = {"collection": None} if "collections" in body else {}
        return cast(Ranked, self.request("POST", path, body, **where))

    def _pages(self, path: str, **params: Any) -> Iterator[Any]:
        after = None
        while True:
            page = self.request("GET", path, limit=1000, after=after, **params)
            yield from page["results"]
            if (after := page["next"]) is None:
                return

    def _post_ids(self, path: str, ids: Iterable[str]) -> Iterator[Any]:
        for part in batches([ids] if isinstance(ids, str) else ids, lambda _: 0):
            yield self.request("POST", path, {"ids": part})

    def _post_batches(self, path: str, rows: Iterable[Json], batch_size: int) -> Iterator[Any]:
        sent = 0
        for batch in batches(map(encode, rows), len, batch_size):
            try:
                yield self.request("POST", path, b"[" + b",".join(batch) + b"]")
            except ApiError as error:
                if not sent:
                    raise
                detail = f"After {sent:,} rows were stored, in the next batch: {error.detail}"
                raise ApiError(detail, code=error.code, status=error.status) from None
            sent += len(batch)


def _with_id(document: Json) -> Json:
    """Were the service to choose the id, a retry after a lost reply would store a second copy."""
    if not isinstance(document, Mapping):
        raise InvalidInputError("upsert takes a list of documents, each a dictionary")
    return {**document, "id": uuid.uuid4().hex if document.get("id") is None else document["id"]}


def _key_path(id: str) -> str:
    return "/keys/" + quote(id, safe="")


def _document_path(id: str) -> str:
    try:
        return "/documents/" + quote(check_id(id), safe="")
    except ValueError as error:
        raise InvalidInputError(str(error)) from None
