"""The shapes of replies. They are plain dictionaries, so a newer service's fields pass through."""

from typing import Any, Literal, NotRequired, TypedDict


class DocumentSection(TypedDict):
    id: str
    title: str
    level: int
    start: int


class LinkSpan(TypedDict):
    target: str
    fragment: str | None
    start: int
    end: int


class Document(TypedDict, total=False):
    id: str
    title: str
    text: str
    links: list[str]
    anchors: dict[str, str]
    aliases: list[str]
    metadata: dict[str, Any]
    accepted: list[str]
    rejected: list[str]
    sections: list[DocumentSection]
    fragments: dict[str, list[str]]
    link_spans: list[LinkSpan]
    backlinks: list[str]
    metadata_owners: dict[str, Any]


class Verdict(TypedDict):
    source: str
    target: str
    verdict: Literal["accept", "reject"]
    anchor: str | None
    start: int | None
    fragment: str | None
    written: bool
    id: str
    see_also: NotRequired[bool]
    lost: NotRequired[bool]
    by: NotRequired[str]


class WantedLink(TypedDict):
    target: str
    anchor: NotRequired[str | None]
    start: NotRequired[int | None]
    fragment: NotRequired[str | None]
    see_also: NotRequired[bool]


class LinkedDraft(TypedDict):
    text: str
    edits: list[dict[str, Any]]
    written: list[dict[str, Any]]
    skipped: list[dict[str, Any]]


Role = Literal["read", "review", "write"]


class Key(TypedDict):
    id: str
    name: str
    role: Role
    collections: list[str] | None
    filter: dict[str, Any] | None
    fields: list[str] | None
    expires_at: str | None
    created_at: str
    expired: bool
    suspended: bool


class NewKey(Key):
    key: str


class Identity(TypedDict):
    kind: Literal["api_key", "read_key", "scoped", "anonymous"]
    role: Role
    manages_keys: bool
    id: str | None
    name: str | None
    collections: list[str] | None
    filter: dict[str, Any] | None
    fields: list[str] | None
    expires_at: str | None


class Graph(TypedDict):
    links: list[str]
    backlinks: list[str]
    anchors: list[str]


class Entry(TypedDict):
    id: str
    deleted: bool
    revision: NotRequired[int]
    document: NotRequired[Document]
    graph: NotRequired[Graph]
    vector: NotRequired[list[float] | None]
    related: NotRequired[list[str]]


class Entries(TypedDict):
    results: list[Entry]
    revision: int
    version: int | None
    model: str | None
    dimensions: int | None


class Changes(Entries):
    next: str
    more: bool


class Upserted(TypedDict):
    ids: list[str]
    created: int
    updated: int
    unchanged: int


class Imported(TypedDict):
    """The main fields of what `linkwise import --json` prints."""

    dry_run: bool
    documents: int
    created: int
    updated: int
    unchanged: int
    resolved_links: int
    dangling_links: int
    changes: list[dict[str, str]]
    renamed: dict[str, str]
    withdrawn: list[str]
    vanished: list[str]
    pruned: list[str]
    skipped: list[dict[str, str]]
    ignored: list[dict[str, str]]
    warnings: list[str]


class Anchor(TypedDict):
    text: str
    start: int
    end: int
    context: str


class SectionName(TypedDict):
    id: str
    title: str


class Result(TypedDict):
    id: str
    title: str
    score: float
    metadata: dict[str, Any]
    snippet: NotRequired[str]
    section: NotRequired[SectionName | None]
    fragment: NotRequired[str | None]
    anchor: NotRequired[Anchor | None]
    sentence: NotRequired[Anchor | None]
    evidence: NotRequired[dict[str, Any]]


class Ranked(TypedDict):
    results: list[Result]
    model: str
    version: int | None
    pending: int
    calibrated: NotRequired[bool]


class Highlights(TypedDict):
    """`[start, end]` pairs, which slice the strings of the same names."""

    title: list[list[int]]
    snippet: list[list[int]]


class SearchResult(TypedDict):
    id: str
    title: str
    score: float
    metadata: dict[str, Any]
    snippet: str
    section: SectionName | None
    highlights: Highlights
    matched: Literal["words", "meaning", "pin"]
    missing: list[str]
    pinned: NotRequired[Literal[True]]
    others: NotRequired[int]
    collection: NotRequired[str]
    signals: NotRequired[dict[str, float]]


class SearchSettings(TypedDict):
    language: str
    searchable: list[str]
    boosts: list[dict[str, Any]]
    pins: list[dict[str, Any]]
    log_days: int
    pending: int


class QueryCount(TypedDict):
    q: str
    searches: int
    unanswered: int
    clicks: int
    opened: NotRequired[dict[str, int]]


class ValueCount(TypedDict):
    value: str | float | bool
    count: int


class Found(TypedDict):
    results: list[SearchResult]
    total: int
    total_exact: bool
    corrected: str | None
    notes: list[str]
    facets: dict[str, list[ValueCount]]
    model: str
    version: int | None
    pending: int


class Passage(TypedDict):
    """`id`, `title` and `metadata` are its document's. `start` and `end` slice that one's text."""

    id: str
    title: str
    score: float
    metadata: dict[str, Any]
    headings: list[str]
    section: SectionName | None
    text: str
    start: int
    end: int


class Passages(TypedDict):
    results: list[Passage]
    corrected: str | None
    notes: list[str]
    model: str
    version: int | None
    pending: int


class FieldSummary(TypedDict):
    name: str
    type: Literal["string", "number", "boolean", "object", "mixed", "null"]
    is_list: bool
    count: int
    distinct: int
    values: list[ValueCount]


class MissingLink(TypedDict):
    source: str
    target: str
    score: float
    section: dict[str, str] | None
    fragment: str | None
    anchor: NotRequired[Anchor | None]
    sentence: NotRequired[Anchor | None]
    evidence: NotRequired[dict[str, Any]]


class MissingLinks(TypedDict):
    results: list[MissingLink]
    version: int | None
    calibrated: bool
    ready: bool
    next: str | None
    restarted: bool


AuditKind = Literal["orphans", "dangling", "duplicates", "unfocused", "odd-links"]


class PagePart(TypedDict):
    words: list[str]
    start: int
    section: SectionName | None


class Finding(TypedDict, total=False):
    """Of one document, with an `id`; or of a pair, with a `source` and a `target`."""

    id: str
    title: str
    metadata: dict[str, Any]
    source: str
    target: str
    source_title: str
    target_title: str
    score: float
    reason: str
    parts: list[PagePart]


class Audit(TypedDict):
    results: list[Finding]
    counts: dict[AuditKind, int]
    kind: AuditKind
    pending: int
    next: str | None
    restarted: bool


class Embedding(TypedDict):
    vector: list[float] | None
    variance: list[float] | None
    known_words: int


class Embeddings(TypedDict):
    model: str
    version: int
    embeddings: list[Embedding]


class Job(TypedDict):
    id: int
    state: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    waiting_for: Literal["worker", "retry", "turn"] | None
    stalled: bool
    stage: str | None
    progress: float
    error: str | None
    version: int | None
    notes: list[str]
