"""Taking a missing or corrupt artefact out of service. The worker's triggers then replace it."""

import logging

import sqlalchemy as sa

from linkwise.store.collections import Collection
from linkwise.store.database import Database
from linkwise.store.upkeep import hold_collection, note, switch
from linkwise.store.versions import list_versions, mark_version

log = logging.getLogger(__name__)


def report_damage(database: Database, collection_id: int, key: str) -> bool:
    """Does nothing, and returns False, for a key that is out of use already.

    A lost base leaves `base_revision` as it was, which tells it from one that was never built.
    """
    with database.writing() as connection:
        collection = hold_collection(connection, collection_id)
        if collection is None:
            return False
        if key == collection.base_key:
            switch(connection, collection_id, base_key=None)
        elif key == collection.digest_key:
            switch(connection, collection_id, digest_key=None)
            note(connection, collection_id, digest_at=None)
        elif key == collection.encodings_key:
            switch(connection, collection_id, encodings_key=None)
            note(connection, collection_id, encoder=None)
        elif not _retire_version(connection, collection, key):
            return False
    log.error("Artefact %s of collection %s is missing or corrupt.", key, collection.name)
    return True


def _retire_version(connection: sa.Connection, collection: Collection, key: str) -> bool:
    sound = [version for version in list_versions(connection, collection.id) if not version.damaged]
    lost = next((version for version in sound if version.key == key), None)
    if lost is None:
        return False
    mark_version(connection, collection.id, lost.number, damaged=True)
    if key == collection.version_key:
        sound.remove(lost)
        # Older ones come first: a newer one was rolled back from.
        heir = min(sound, key=lambda version: version.number > lost.number, default=None)
        number, heir_key = (heir.number, heir.key) if heir else (None, None)
        switch(connection, collection.id, version=number, version_key=heir_key, base_key=None)
        note(connection, collection.id, digest_at=None)
    return True
