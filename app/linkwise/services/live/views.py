"""Keep a current view of each collection that this process serves."""

import copy
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from heapq import nsmallest
from pathlib import Path
from typing import Self, TypeVar

from linkwise.errors import DamagedArtefactError, UnavailableError
from linkwise.index.base import empty_base, load_base
from linkwise.index.filters import Filter
from linkwise.index.layout import is_outdated
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.models.version import Version
from linkwise.services.documents.admission import admitted_ids
from linkwise.services.live.catch_up import Live, catch_up
from linkwise.settings import Settings
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.collections import Collection, find_collection, read_collection
from linkwise.store.damage import report_damage
from linkwise.store.database import Database
from linkwise.store.documents import read_metadata
from linkwise.store.synonyms import StoredSynonyms, read_synonyms
from linkwise.text.analyser import Analyser
from linkwise.text.languages import DEFAULT_LANGUAGE

T = TypeVar("T")

# Each try can lose a race with the worker, or uncover one damaged artefact.
_TRIES = 6
_KEPT_ARTEFACTS = 4
_MOST_PENDING_JUDGED = 2000  # a filter judges each waiting document by a read of the database

_may_wait = ContextVar("may_wait", default=True)


class WouldWaitError(Exception):
    pass


@contextmanager
def without_waiting() -> Iterator[None]:
    """Inside, asking for a view that must load or catch up first raises `WouldWaitError`."""
    token = _may_wait.set(False)
    try:
        yield
    finally:
        _may_wait.reset(token)


@dataclass
class _Slot:
    live: Live | None = None
    used_at: float = 0
    following: threading.Lock = field(default_factory=threading.Lock)
    loading: threading.Lock = field(default_factory=threading.Lock)
    artefacts: dict[str, object] = field(default_factory=dict)
    synonyms: StoredSynonyms = field(default_factory=StoredSynonyms)


class Views:
    def __init__(self, settings: Settings, database: Database, artefacts: ArtefactStore) -> None:
        self._settings = settings
        self._database = database
        self._artefacts = artefacts
        self._slots: dict[int, _Slot] = {}
        self._sweep_at = 0.0
        self._filter: Filter | None = None
        self._key_digest: str | None = None
        self._encoder = DraftEncoder(settings.encoder) if settings.encoder else None
        if self._encoder:
            self._encoder.start_loading()

    def within(self, filter: Filter | None, key_digest: str | None) -> Self:
        """The same views, for a caller with this filter. They close once its key has ended."""
        narrowed = copy.copy(self)
        narrowed._filter, narrowed._key_digest = filter, key_digest
        return narrowed

    def current(self, name: str) -> Live:
        """A snapshot that holds every write acknowledged before this call."""
        live = self._reach(name, self._follow_with_synonyms)
        if live.pending and is_outdated(live.collection.base_key):
            raise UnavailableError(
                f"Collection {name!r} is waiting for a worker to rebuild its indexes, "
                "which another release wrote.",
                code="indexes_outdated",
            )
        if self._filter is None:
            return live
        pending = self._count_admitted(live, self._filter) if live.waiting else 0
        return replace(live, reach=self._filter, waiting_in_reach=pending)

    def _count_admitted(self, live: Live, filter: Filter) -> int:
        """Of the waiting documents. A view outlasts writes that all wait, hence the revision."""
        cache = live.view.select(filter).cache
        revision, count = cache.get("pending", (None, 0))
        if revision != live.collection.revision:
            if not _may_wait.get():
                raise WouldWaitError
            ids = nsmallest(_MOST_PENDING_JUDGED, live.waiting)
            with self._database.reading() as connection:
                metadata = read_metadata(connection, live.collection.id, ids)
            count = len(admitted_ids(metadata, filter))
            cache["pending"] = live.collection.revision, count
        return int(count)

    def require_mapped(self, name: str) -> None:
        """Raises unless the collection's artefacts are at hand. Writes do not delay it."""
        if is_outdated(self._reach(name, self._map).collection.base_key):
            self.current(name)  # only that tells whether the database alone can serve it

    @property
    def is_local(self) -> bool:
        """Whether a query on a current view waits for nothing: no network, and no encoder."""
        return self._database.is_sqlite and not self._encoder

    def load(self, collection_id: int, key: str, read: Callable[[Path], T]) -> T:
        """Another artefact of the collection, kept mapped for as long as its view is."""
        kept = self._slot(collection_id).artefacts
        found = kept.get(key)
        if found is None:
            found = self._read(collection_id, key, read)
            if len(kept) >= _KEPT_ARTEFACTS:
                kept.clear()
            kept[key] = found
        return found  # type: ignore[return-value]

    def clear(self) -> None:
        """Let go of every mapped file."""
        self._slots.clear()

    def _reach(self, name: str, step: Callable[[_Slot, Collection], Live | None]) -> Live:
        for _ in range(_TRIES):
            collection = read_collection(self._database, name, self._key_digest)
            try:
                if live := step(self._slot(collection.id), collection):
                    return live
            except DamagedArtefactError:
                continue  # reported, so the collection now names what serves instead
        raise UnavailableError(f"The indexes of collection {name!r} are being replaced.")

    def _map(self, slot: _Slot, collection: Collection) -> Live | None:
        if (live := slot.live) is None:
            with slot.loading:
                self._reload(slot, collection.id)
            return slot.live
        if not _maps(live, collection):  # the next query changes over, since that takes a catch-up
            for key in filter(None, (collection.version_key, collection.base_key)):
                self._read(collection.id, key, Path)
        return live

    def _follow_with_synonyms(self, slot: _Slot, collection: Collection) -> Live | None:
        live = self._follow(slot, collection)
        if slot.synonyms.revision < collection.synonyms_revision:
            if not _may_wait.get():
                raise WouldWaitError
            with slot.following, self._database.reading() as connection:
                if slot.synonyms.revision < collection.synonyms_revision:
                    slot.synonyms = read_synonyms(connection, collection.id)
        groups = slot.synonyms.groups
        return replace(live, synonyms=groups) if live and groups else live

    def _follow(self, slot: _Slot, collection: Collection) -> Live | None:
        """None if the collection moved on in a way that takes a new start."""
        live = slot.live
        is_mapped = live is not None and _maps(live, collection)
        if live and is_mapped and live.collection.revision >= collection.revision:
            return live
        if not _may_wait.get():
            raise WouldWaitError
        if not is_mapped:
            # A fold changes no answer, so other requests need not wait while one loads it.
            can_serve = live is not None and _can_serve(live, collection)
            if slot.loading.acquire(blocking=not can_serve):
                try:
                    self._reload(slot, collection.id)
                finally:
                    slot.loading.release()
            live = slot.live
        if live is None or live.collection.revision >= collection.revision:
            return live
        with slot.following:
            if slot.live and slot.live.collection.revision < collection.revision:
                slot.live = self._caught_up(slot.live)
            return slot.live

    def _reload(self, slot: _Slot, collection_id: int) -> None:
        with self._database.reading() as connection:  # again, since we may have waited long
            collection = find_collection(connection, collection_id)
        old = slot.live
        if collection is None or (old and _maps(old, collection)):
            return
        version = None
        if old and old.collection.version_key == collection.version_key:
            version = old.view.version
        elif collection.version_key:
            version = self._read(collection_id, collection.version_key, Version.load)
        if collection.base_key and not is_outdated(collection.base_key):
            read_base = partial(load_base, version=version, encoder=self._encoder)
            view = self._read(collection_id, collection.base_key, read_base)
            revision = collection.base_revision
        else:
            analyser = version.analyser if version else Analyser.for_language(DEFAULT_LANGUAGE)
            view, revision = empty_base(analyser, version), 0
        base = Live(view, replace(collection, revision=revision))
        # The old view answers until the new one has caught up.
        live = self._caught_up(base) if old else base
        with slot.following:
            slot.live = live

    def _caught_up(self, live: Live) -> Live | None:
        with self._database.reading() as connection:
            collection = find_collection(connection, live.collection.id)
            if collection is None or _has_missed_deletions(live, collection):
                return None
            return catch_up(live, connection, collection.revision, self._settings)

    def _read(self, collection_id: int, key: str, read: Callable[[Path], T]) -> T:
        try:
            return read(self._artefacts.fetch(key))
        except DamagedArtefactError:
            report_damage(self._database, collection_id, key)
            raise

    def _slot(self, collection_id: int) -> _Slot:
        slot = self._slots.get(collection_id) or self._slots.setdefault(collection_id, _Slot())
        slot.used_at = now = time.monotonic()
        if len(self._slots) > self._settings.max_views or now >= self._sweep_at:
            self._evict(now)
        return slot

    def _evict(self, now: float) -> None:
        idle_seconds = self._settings.view_idle_seconds
        self._sweep_at = now + idle_seconds / 10
        newest_first = sorted(self._slots.copy().items(), key=lambda entry: -entry[1].used_at)
        for position, (collection_id, slot) in enumerate(newest_first):
            if position >= self._settings.max_views or now - slot.used_at > idle_seconds:
                self._slots.pop(collection_id, None)


def _maps(live: Live, collection: Collection) -> bool:
    """Whether the view is on the collection's base. One that has lost its base keeps ours."""
    return _can_serve(live, collection) and collection.base_key in (None, live.collection.base_key)


def _can_serve(live: Live, collection: Collection) -> bool:
    same_version = live.collection.version_key == collection.version_key
    return same_version and not _has_missed_deletions(live, collection)


def _has_missed_deletions(live: Live, collection: Collection) -> bool:
    # A view at revision 0 is empty, so it has nothing to delete.
    return 0 < live.collection.revision < collection.pruned_revision
