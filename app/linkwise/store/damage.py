"""Taking a missing or corrupt artefact out of service. The worker's triggers then replace it."""

import logging

import sqlalchemy as sa

from linkwise.errors import UnavailableError
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.collections import Collection
from linkwise.store.database import Database
from linkwise.store.job_tables import versions
from linkwise.store.tables import collections
from linkwise.store.upkeep import hold_collection, note, switch
from linkwise.store.versions import list_versions, mark_version

log = logging.getLogger(__name__)

_IN_USE = sa.union_all(
    sa.select(versions.c.key, versions.c.collection_id).where(~versions.c.damaged),
    *(
        sa.select(key, collections.c.id).where(key.is_not(None))
        for key in (collections.c.base_key, collections.c.digest_key, collections.c.encodings_key)
    ),
)


def require_shared_store(database: Database, artefacts: ArtefactStore) -> None:
    """Raise if the store holds nothing that the database uses, and so is likely not its store.

    Such a process must report no damage, publish nothing and prune nothing: all others would pay.
    """
    if artefacts.is_beside_database:
        return
    if (in_use := _in_use(database)) and artefacts.keys().isdisjoint(in_use):
        raise UnavailableError(
            "This process finds none of the database's artefacts. Give every process the same "
            "LINKWISE_ARTIFACT_URL, and check that it is mounted. If they are lost for good, run "
            "`linkwise forget-lost`.",
            code="artefacts_unavailable",
        )


def forget_lost(database: Database, artefacts: ArtefactStore) -> int:
    """Report whatever the store lacks, even if that is everything. Returns how many."""
    in_use = _in_use(database)
    lost = in_use.keys() - artefacts.keys()
    for key in lost:
        report_damage(database, in_use[key], key)
    return len(lost)


def _in_use(database: Database) -> dict[str, int]:
    """By key: its collection's id."""
    with database.reading() as connection:
        return dict(connection.execute(_IN_USE).all())


def report_damage(database: Database, collection_id: int, key: str) -> bool:
    """Take a missing or corrupt artefact out of use.

    Does nothing, and returns False, for a key that is out of use already.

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
