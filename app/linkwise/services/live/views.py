"""Keep a current view of each collection that this process serves."""

import copy
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from heapq import nsmallest
from pathlib import Path
from typing import Self, TypeVar

from linkwise.errors import DamagedArtefactError, UnavailableError
from linkwise.index.base import empty_base, load_base
from linkwise.index.filters import Filter
from linkwise.index.layout import is_outdated
from linkwise.index.search import Indexing
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.models.version import Version
from linkwise.records import STATED_NAMES
from linkwise.services.caller import Caller
from linkwise.services.documents.admission import admitted_ids
from linkwise.services.live.catch_up import Live, catch_up
from linkwise.services.live.waiting import need_to_wait
from linkwise.services.steering.rules import Rules
from linkwise.settings import Settings
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.collections import Collection, find_collection, read_collection
from linkwise.store.damage import report_damage, require_shared_store
from linkwise.store.database import Database
from linkwise.store.documents import read_metadata
from linkwise.text.analyser import Analyser
from linkwise.text.languages import DEFAULT_LANGUAGE

T = TypeVar("T")

# Each try can lose a race with the worker, or uncover one damaged artefact.
_TRIES = 6
_KEPT_ARTEFACTS = 4
_MOST_PENDING_JUDGED = 2000  # a filter judges each waiting document by a read of the database

_MOST_ON_THE_LOOP = 2_000_000  # documents. A query of more may take long, whatever it asks


@dataclass
class _Served:
    live: Live | None = None
    used_at: float = 0
    following: threading.Lock = field(default_factory=threading.Lock)
    loading: threading.Lock = field(default_factory=threading.Lock)
    artefacts: dict[str, object] = field(default_factory=dict)


class Views:
    def __init__(self, settings: Settings, database: Database, artefacts: ArtefactStore) -> None:
        self._settings = settings
        self._database = database
        self._artefacts = artefacts
        self._served: dict[int, _Served] = {}
        self._sweep_at = 0.0
        self._caller = Caller()
        self._key_digest: str | None = None
        self._encoder = DraftEncoder.of(settings)
        if self._encoder:
            self._encoder.start_loading()

    def within(self, caller: Caller, key_digest: str | None) -> Self:
        """The same views, as far as a caller may see. They close once its key has ended."""
        narrowed = copy.copy(self)
        narrowed._caller, narrowed._key_digest = caller, key_digest
        return narrowed

    def current(self, name: str) -> Live:
        """A snapshot that holds every write acknowledged before this call."""
        live = self._reach(name, self._follow)
        if live.view.catalogue.size > _MOST_ON_THE_LOOP:
            need_to_wait()
        if live.pending and is_outdated(live.collection.base_key):
            raise UnavailableError(
                f"Collection {name!r} is waiting for a worker to rebuild its indexes, "
                "which another release wrote.",
                code="indexes_outdated",
            )
        filter, fields = self._caller.filter, self._caller.fields
        if filter is None and fields is None:
            return live
        view = live.view
        if fields is not None and not all(field in fields for field in STATED_NAMES):
            view = view.without_stated_names
        pending = self._count_admitted(live, filter) if filter and live.waiting else 0
        return replace(
            live, view=view, reach=filter, waiting_in_reach=pending, opened_fields=fields
        )

    def _count_admitted(self, live: Live, filter: Filter) -> int:
        """Of the waiting documents. A view outlasts writes that all wait, hence the revision."""
        cache = live.view.select(filter).cache
        revision, count = cache.get("pending", (None, 0))
        if revision != live.collection.revision:
            need_to_wait()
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
        kept = self._served_of(collection_id).artefacts
        found = kept.get(key)
        if found is None:
            found = self._read(collection_id, key, read)
            if len(kept) >= _KEPT_ARTEFACTS:
                kept.clear()
            kept[key] = found
        return found  # type: ignore[return-value]

    def clear(self) -> None:
        """Let go of every mapped file."""
        self._served.clear()

    def _reach(self, name: str, step: Callable[[_Served, Collection], Live | None]) -> Live:
        for _ in range(_TRIES):
            collection = read_collection(self._database, name, self._key_digest)
            try:
                if live := step(self._served_of(collection.id), collection):
                    return live
            except DamagedArtefactError:
                continue  # reported, so the collection now names what serves instead
        raise UnavailableError(f"The indexes of collection {name!r} are being replaced.")

    def _map(self, served: _Served, collection: Collection) -> Live | None:
        if (live := served.live) is None:
            with served.loading:
                self._reload(served, collection.id)
            return served.live
        if not _maps(live, collection):  # the next query changes over, since that takes a catch-up
            for key in filter(None, (collection.version_key, collection.base_key)):
                self._read(collection.id, key, Path)
        return live

    def _follow(self, served: _Served, collection: Collection) -> Live | None:
        """None if the collection moved on in a way that takes a new start."""
        live = served.live
        is_mapped = live is not None and _maps(live, collection)
        if live and is_mapped and _is_current(live, collection):
            return live
        need_to_wait()
        if not is_mapped:
            # A merge changes no answer, so other requests need not wait while one loads it.
            can_serve = live is not None and _can_serve(live, collection)
            if served.loading.acquire(blocking=not can_serve):
                try:
                    self._reload(served, collection.id)
                finally:
                    served.loading.release()
            live = served.live
        if live is None or _is_current(live, collection):
            return live
        with served.following:
            if served.live and not _is_current(served.live, collection):
                served.live = self._caught_up(served.live)
            return served.live

    def _reload(self, served: _Served, collection_id: int) -> None:
        with self._database.reading() as connection:  # again, since we may have waited long
            collection = find_collection(connection, collection_id)
        old = served.live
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
            view, revision = empty_base(analyser, version, Indexing()), 0
        if view.search:
            view.search.prepare(view.everything)
        base = Live(
            view, replace(collection, revision=revision), rules=old.rules if old else Rules()
        )
        # The old view answers until the new one has caught up.
        live = self._caught_up(base) if old else base
        with served.following:
            served.live = live

    def _caught_up(self, live: Live) -> Live | None:
        with self._database.reading() as connection:
            collection = find_collection(connection, live.collection.id)
            if collection is None or _has_missed_deletions(live, collection):
                return None
            return catch_up(live, connection, collection, self._settings)

    def _read(self, collection_id: int, key: str, read: Callable[[Path], T]) -> T:
        try:
            return read(self._artefacts.fetch(key))
        except DamagedArtefactError:
            require_shared_store(self._database, self._artefacts)
            report_damage(self._database, collection_id, key)
            raise

    def _served_of(self, collection_id: int) -> _Served:
        served = self._served.get(collection_id) or self._served.setdefault(
            collection_id, _Served()
        )
        served.used_at = now = time.monotonic()
        if len(self._served) > self._settings.max_views or now >= self._sweep_at:
            self._evict(now)
        return served

    def _evict(self, now: float) -> None:
        idle_seconds = self._settings.view_idle_seconds
        self._sweep_at = now + idle_seconds / 10
        newest_first = sorted(self._served.copy().items(), key=lambda entry: -entry[1].used_at)
        for position, (collection_id, served) in enumerate(newest_first):
            if position >= self._settings.max_views or now - served.used_at > idle_seconds:
                self._served.pop(collection_id, None)


def _is_current(live: Live, collection: Collection) -> bool:
    has_writes = live.collection.revision >= collection.revision
    return has_writes and live.rules.revision >= collection.settings_revision


def _maps(live: Live, collection: Collection) -> bool:
    """Whether the view is on the collection's base. One that has lost its base keeps ours."""
    return _can_serve(live, collection) and collection.base_key in (None, live.collection.base_key)


def _can_serve(live: Live, collection: Collection) -> bool:
    same_version = live.collection.version_key == collection.version_key
    return same_version and not _has_missed_deletions(live, collection)


def _has_missed_deletions(live: Live, collection: Collection) -> bool:
    # A view at revision 0 is empty, so it has nothing to delete.
    return 0 < live.collection.revision < collection.pruned_revision
