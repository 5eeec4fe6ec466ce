"""The long-lived parts that an API process hands to every service."""

from dataclasses import dataclass

from linkwise.services.live.views import Views
from linkwise.settings import Settings
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.database import Database


@dataclass(frozen=True, eq=False)
class Backend:
    settings: Settings
    database: Database
    artefacts: ArtefactStore
    views: Views

    def close(self) -> None:
        self.views.clear()
        self.database.close()


def open_backend(settings: Settings) -> Backend:
    database = Database(settings)
    artefacts = ArtefactStore(settings)
    return Backend(settings, database, artefacts, Views(settings, database, artefacts))
