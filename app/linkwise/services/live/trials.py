"""A view under search settings that are not stored, so that an owner can compare them."""

import threading
from dataclasses import replace

from linkwise.errors import InvalidInputError, UnavailableError
from linkwise.index.search import Indexing
from linkwise.index.view import View
from linkwise.services.backend import Backend
from linkwise.services.live.catch_up import Live
from linkwise.services.live.merging import merged
from linkwise.services.live.waiting import need_to_wait
from linkwise.store.changes import as_record
from linkwise.store.collections import get_collection
from linkwise.store.documents import scan_documents

MOST_BYTES = 256 * 1024 * 1024
"""Of text, for a trial that needs an index of its own, which this process builds in its memory."""
_building = threading.Lock()


def on_trial(backend: Backend, collection: str, patch: object) -> Live:
    need_to_wait()
    live = backend.views.current(collection)
    rules = replace(
        live.rules, settings=live.rules.settings.patched(patch, backend.settings.max_filter_depth)
    )
    if rules.are_served_by(live.search):
        return replace(live, rules=rules)
    cache = live.view.everything.cache
    with _building:
        if cache.get(on_trial, [None])[0] != rules.indexing:
            cache.pop(on_trial, None)  # before another takes as much memory
            view = _indexed(backend, live, rules.indexing)
            assert view.search
            cache[on_trial] = rules.indexing, view, live.rules.read_for(view.search)
        _, view, read = cache[on_trial]
    if read.groups == rules.groups:
        rules = replace(read, settings=rules.settings)
    return replace(live, view=view, rules=rules.read_for(view.search))


def _indexed(backend: Backend, live: Live, indexing: Indexing) -> View:
    if live.view.words.size > MOST_BYTES:
        raise InvalidInputError(
            f"settings: a language or a new field is tried on at most {MOST_BYTES} bytes of text",
            code="limit_exceeded",
        )
    with backend.database.reading() as connection:
        collection = get_collection(connection, live.collection.name)
        if live.waiting or (collection.id, collection.revision) != (
            live.collection.id,
            live.collection.revision,
        ):
            raise UnavailableError("settings: cannot be tried until the last writes are indexed")
        records = [*map(as_record, scan_documents(connection, collection.id))]
    return merged(live.view, records, {}, indexing)
