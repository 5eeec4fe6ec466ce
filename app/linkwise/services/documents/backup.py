"""Backup and restore.

A backup is itself a data folder: an SQLite file and the artefacts that cannot be made again
cheaply. So it moves between the two databases, and migrations keep old backups readable.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from linkwise.errors import DamagedArtefactError, InvalidInputError, UnavailableError
from linkwise.messages import counted
from linkwise.settings import Settings
from linkwise.store import copying, keys
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.collections import list_collections
from linkwise.store.damage import report_damage
from linkwise.store.database import Database
from linkwise.store.engines import SQLITE_FILE


@dataclass(frozen=True)
class Copied:
    """What a backup or a restore has copied."""

    collections: int
    documents: int
    versions: int
    suspended_keys: int
    damaged: list[str]
    """Artefacts that were left out, and not known to be damaged before."""

    def __str__(self) -> str:
        counts = {
            "collection": self.collections,
            "document": self.documents,
            "version": self.versions,
        }
        return ", ".join(counted(n, noun) for noun, n in counts.items())


def back_up(settings: Settings, folder: Path) -> Copied:
    """The folder appears whole or not at all."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidInputError(f"{folder} is not empty. Back up to a new folder.")
    with _staging(folder.absolute().parent, f"{folder.name}.partial-") as staging:
        copied = _copy(settings, _data_folder(settings, staging / "backup"))
        (staging / "backup").rename(folder)
    return copied


def restore_from(settings: Settings, folder: Path, *, enable_keys: bool = False) -> Copied:
    """Keys come back suspended, since the backup cannot know which were revoked after it.

    With `enable_keys`, each is as it was in the backup.
    """
    if not (folder / SQLITE_FILE).is_file():
        raise InvalidInputError(f"{folder} is not a backup: it has no {SQLITE_FILE}.")
    with _staging(settings.data_dir, "restore-") as staging:
        # An older backup is migrated as a copy, so that it stays as it was.
        for file in folder.glob(f"{SQLITE_FILE}*"):
            shutil.copyfile(file, staging / file.name)
        source = _data_folder(settings, staging, str((folder / "artefacts").absolute()))
        with closing(Database(source)) as database:
            database.migrate()
            if not enable_keys:
                with database.writing() as connection:
                    keys.suspend_all(connection)
        return _copy(source, settings)


def _copy(source: Settings, target: Settings) -> Copied:
    with closing(Database(source)) as origin, closing(Database(target)) as destination:
        destination.migrate()
        with destination.reading() as connection:
            copying.require_empty(connection)
        with origin.reading() as snapshot:
            kept = copying.artefacts_to_keep(snapshot)
            # Artefacts first: pruning spares them only for a while, and the snapshot waits.
            lost = [item for item in kept if not _copy_artefact(source, target, item)]
            with destination.writing() as connection:
                copying.copy_rows(snapshot, connection, kept)
            collections = list_collections(snapshot)
            suspended_keys = sum(key.suspended for key in keys.list_keys(snapshot))
        damaged = [
            item.key
            for item in lost
            if report_damage(destination, item.collection_id, item.new_key)
        ]
    return Copied(
        collections=sum(each.revision + each.settings_revision > 0 for each in collections),
        documents=sum(collection.document_count for collection in collections),
        versions=sum(item.kind == "version" for item in kept if item not in lost),
        suspended_keys=suspended_keys,
        damaged=damaged,
    )


def _copy_artefact(source: Settings, target: Settings, item: copying.Kept) -> bool:
    try:
        bundle = ArtefactStore(source).fetch(item.key)
    except DamagedArtefactError:
        return False
    with _staging(target.data_dir, "copy-") as staging:
        shutil.copytree(bundle, staging / "bundle", copy_function=shutil.copyfile)
        (staging / "bundle").chmod(0o755)  # the source may be read-only
        ArtefactStore(target).put(item.new_key, staging / "bundle")
    return True


def _data_folder(settings: Settings, folder: Path, artefacts: str | None = None) -> Settings:
    update = {"data_dir": folder, "database_url": None, "artifact_url": artefacts}
    return settings.model_copy(update=update)


@contextmanager
def _staging(parent: Path, prefix: str) -> Iterator[Path]:
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as folder:
            yield Path(folder)
    except OSError as error:
        raise UnavailableError(f"Copying failed: {error}") from error
