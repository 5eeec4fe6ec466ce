"""The long-lived parts that an API process hands to every service."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from linkwise.services.caller import Caller
from linkwise.services.live.views import Views
from linkwise.services.steering.query_log import QueryLog
from linkwise.settings import Settings
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.database import Database


@dataclass(frozen=True, eq=False)
class Backend:
    settings: Settings
    database: Database
    artefacts: ArtefactStore
    views: Views
    query_log: QueryLog
    count_search: Callable[[str, bool], None]
    """Takes a collection that exists, and whether any document matched."""
    caller: Caller = field(default_factory=Caller)

    def serving(self, caller: Caller, key_digest: str | None = None) -> Self:
        """The same parts, for one caller."""
        return replace(self, views=self.views.within(caller, key_digest), caller=caller)

    def close(self) -> None:
        self.query_log.close()
        self.views.clear()
        self.database.close()


def open_backend(settings: Settings) -> Backend:
    database = Database(settings)
    artefacts = ArtefactStore(settings)
    views = Views(settings, database, artefacts)
    return Backend(settings, database, artefacts, views, QueryLog(database), lambda *_: None)
