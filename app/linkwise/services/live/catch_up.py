"""Carry the store's changes into a view, each document whole or not at all."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

import orjson
from sqlalchemy import Connection

from linkwise.arrays import Ints
from linkwise.index.filters import FieldSubset, Filter
from linkwise.index.search import SearchIndex
from linkwise.index.selection import Selection
from linkwise.index.view import Update, View
from linkwise.records import Change, Metadata, Record
from linkwise.services.live import merging
from linkwise.services.steering.rules import Rules
from linkwise.settings import Settings
from linkwise.store.bulk import batches
from linkwise.store.changes import as_record, changed_since, deleted_since, read_records, read_texts
from linkwise.store.collections import Collection
from linkwise.store.documents import scan_documents
from linkwise.text.texts import Text

# A word that is new to the collection takes far longer than its bytes tell. At this rate no text
# weighs five times its size, so the worker has begun to merge before any document waits.
_NEW_WORD_BYTES = 16
_MASS_EDIT, _MASS_BYTES = 100, 1_000_000  # documents, or bytes, in one write


@dataclass(frozen=True)
class Live:
    """A view, and how far it has followed its collection."""

    view: View
    collection: Collection
    """As it was at the view's revision, with the keys of the artefacts that the view maps."""
    text_work: Mapping[str, int] = field(default_factory=dict)
    link_work: Mapping[str, int] = field(default_factory=dict)
    """By document, since the base: the work of indexing its text, and of its links."""
    waiting: Set[str] = frozenset()
    """The documents that are past the backlog limits, and wait for a merge."""
    unmerged: int = 0
    """How many documents have changed, in more than metadata, since the view was one segment."""
    merged_at: int = 0
    """The revision at which this process last merged the view, if it has since the base."""
    rules: Rules = field(default_factory=Rules)
    reach: Filter | None = None
    """The filter of the caller's key."""
    waiting_in_reach: int = 0
    opened_fields: FieldSubset | None = None
    """The metadata that the caller's key opens."""
    asked_fields: FieldSubset | None = None

    @property
    def version(self) -> int | None:
        return self.collection.version

    @property
    def pending(self) -> int:
        return len(self.waiting) if self.reach is None else self.waiting_in_reach

    @property
    def search(self) -> SearchIndex:
        assert self.view.search
        return self.view.search

    @property
    def unsearchable(self) -> int:
        """`pending`; and every document, while the search settings wait for a new index."""
        is_served = self.rules.are_served_by(self.search)
        return self.pending if is_served else self.pending + self.admitted.count

    @property
    def admitted(self) -> Selection:
        """The documents that exist for the caller."""
        return self.view.select(self.reach)

    def resolve(self, name: str) -> int | None:
        """The admitted document that an id or an alias stands for."""
        row = self.view.resolve(name)
        return row if row is None or self.reach is None or self.admitted.mask[row] else None

    def showing(self, fields: FieldSubset | None) -> "Live":
        """For a request that asks for only these."""
        return self if fields is None else replace(self, asked_fields=fields)

    def metadata(self, row: int) -> Metadata:
        """What a reply may show of it."""
        metadata = self.view.catalogue.metadata(row)
        for fields in (self.opened_fields, self.asked_fields):
            metadata = metadata if fields is None else fields.of(metadata)
        return metadata

    def shown(self, rows: Ints) -> list[tuple[str, str, Any]]:
        """The id, title and metadata of each, for `orjson`."""
        found = self.view.catalogue.shown(rows)
        if self.opened_fields is None and self.asked_fields is None:
            return found
        pairs = zip(found, rows.tolist(), strict=True)
        return [(id, title, self.metadata(row)) for (id, title, _), row in pairs]


def catch_up(live: Live, connection: Connection, now: Collection, settings: Settings) -> Live:
    """`now` is the collection as `connection` sees it."""
    collection, revision = live.collection, now.revision
    rules = live.rules.followed(connection, now)
    deleted = deleted_since(connection, collection.id, collection.revision)
    changes = changed_since(connection, collection.id, collection.revision)
    backlog = _Backlog(live, settings, deleted, changes)
    updates = [update for batch in batches(changes) for update in backlog.take(connection, batch)]
    gone = deleted + backlog.withdrawn
    view, catalogue = live.view, live.view.catalogue
    unmerged, merged_at = live.unmerged + len(gone) + backlog.revised, live.merged_at
    new = {record.id: text for record, text in updates if text}
    documents = view.words.count + sum(catalogue.row(id) is None for id in new)
    size = view.words.size + sum(len(text.body) for text in new.values())
    fits = documents <= settings.backlog_documents and size <= settings.backlog_bytes
    is_due = merging.is_due(unmerged, documents, size) or not rules.are_served_by(live.search)
    if fits and not backlog.waiting and is_due:
        records = [*map(as_record, scan_documents(connection, collection.id))]
        view, unmerged, merged_at = merging.merged(view, records, new, rules.indexing), 0, revision
    elif updates or gone:
        view = view.updated(updates, gone)
    assert view.search
    view.search.prepare(view.everything)
    followed = replace(collection, revision=revision)
    work = backlog.text_work, backlog.link_work
    return Live(
        view, followed, *work, backlog.waiting, unmerged, merged_at, rules.read_for(view.search)
    )


class _Backlog:
    def __init__(
        self, live: Live, settings: Settings, deleted: Sequence[str], changes: Sequence[Change]
    ) -> None:
        self._live, self._settings, self._catalogue = live, settings, live.view.catalogue
        self._write_sizes = Counter(change.revision for change in changes)
        self.text_work, self.link_work = dict(live.text_work), dict(live.link_work)
        for id in deleted:
            self.text_work.pop(id, None)
            self.link_work.pop(id, None)
        self._work = sum(self.text_work.values()) + sum(self.link_work.values())
        self.waiting = {*live.waiting} - {*deleted, *(change.id for change in changes)}
        self._left_to_the_worker = self._mass_writes(changes) if self._overflows(changes) else set()
        self.withdrawn: list[str] = []
        self.revised = 0

    def take(self, connection: Connection, changes: Sequence[Change]) -> Iterator[Update]:
        """Those that there is room for, oldest first. The others are left to wait."""
        collection_id, lexicon = self._live.collection.id, self._live.view.words.lexicon
        fitting = {change.id for change in changes if self._has_room(change)}
        ids = [c.id for c in changes if c.id in fitting or self._catalogue.row(c.id) is not None]
        records = {record.id: record for record in read_records(connection, collection_id, ids)}
        rewritten = [c.id for c in changes if c.id in fitting and self._is_rewritten(c)]
        texts = read_texts(connection, collection_id, rewritten)  # read only as far as needed
        for change in changes:
            record = records.get(change.id)
            if record and self._catalogue.has_content(record):
                yield Update(record, None)  # metadata is never late, whatever the backlog
            elif record is None or change.id not in fitting or not self._has_room(change):
                self.waiting.add(change.id)
                if record and not self._may_stay(change, record):
                    self.withdrawn.append(change.id)
            else:
                self.revised += 1
                text, known = None, len(lexicon.forms)
                if self._is_rewritten(change):
                    title, body = next(written for id, *written in texts if id == change.id)
                    text = Text.of(lexicon.add(title, body), body)
                    new_words = _NEW_WORD_BYTES * (len(lexicon.forms) - known)
                    self._count(self.text_work, change.id, change.size + new_words)
                self._count(self.link_work, change.id, change.weight)
                yield Update(record, text)

    def _overflows(self, changes: Sequence[Change]) -> bool:
        if self.waiting:
            return True
        new = [c for c in changes if c.id not in self.text_work and self._is_rewritten(c)]
        return (
            len(self.text_work) + len(new) > self._settings.backlog_documents
            or self._work + sum(change.size for change in new) > self._settings.backlog_bytes
        )

    def _mass_writes(self, changes: Sequence[Change]) -> set[int]:
        """Their revisions. Indexing a part of them would hold up a query, and take the room of an
        editor's writes, for the few seconds until the worker has indexed them all."""
        sizes = Counter[int]()
        for change in changes:
            sizes[change.revision] += change.size
        return {r for r in sizes if sizes[r] > _MASS_BYTES or self._write_sizes[r] > _MASS_EDIT}

    def _is_rewritten(self, change: Change) -> bool:
        row = self._catalogue.row(change.id)
        return row is None or self._catalogue.text_hash(row) != change.text_hash

    def _has_room(self, change: Change) -> bool:
        limits = self._settings
        if change.id in self.text_work or not self._is_rewritten(change):
            # As much room again, so that a bulk load does not keep an editor's links waiting.
            return self._work < 2 * limits.backlog_bytes + change.size
        if change.revision in self._left_to_the_worker:
            return False
        return self._work < limits.backlog_bytes and len(self.text_work) < limits.backlog_documents

    def _count(self, work: dict[str, int], id: str, amount: int) -> None:
        self._work += amount - work.get(id, 0)
        work[id] = amount

    def _may_stay(self, change: Change, record: Record) -> bool:
        """Whether its earlier revision may answer meanwhile, so that importing a whole site anew
        does not empty its search. Only where that shows nothing to a reader who is not allowed."""
        row = self._catalogue.row(change.id)
        return (
            row is not None
            and self._write_sizes[change.revision] > _MASS_EDIT
            and orjson.dumps(self._catalogue.metadata(row)) == orjson.dumps(record.metadata)
            and not record.rejected
        )
