"""The digest that the worker last made of a collection."""

from contextlib import suppress

from linkwise.errors import DamagedArtefactError
from linkwise.ranking.digest import Digest
from linkwise.services.backend import Backend
from linkwise.services.live.catch_up import Live
from linkwise.store.collections import read_collection


def read_digest(backend: Backend, name: str) -> tuple[Live, Digest | None, str | None]:
    """The current view, the digest if there is one, and the digest's key."""
    live = backend.views.current(name)
    collection = read_collection(backend.database, name)
    if collection.id == live.collection.id and collection.digest_key:
        with suppress(DamagedArtefactError):  # reported, so the worker makes another
            key = collection.digest_key
            return live, backend.views.load(collection.id, key, Digest), key
    return live, None, None
