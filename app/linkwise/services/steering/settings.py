"""Reading and changing a collection's search settings."""

from pydantic import Field

from linkwise.services.backend import Backend
from linkwise.services.steering.inputs import SearchSettings
from linkwise.store.collections import lock_collection
from linkwise.store.query_counts import forget
from linkwise.store.search_settings import read_search_settings, write_search_settings


class CurrentSettings(SearchSettings):
    pending: int = Field(description="Documents that are not yet indexed by these settings")


def get_settings(backend: Backend, collection: str) -> CurrentSettings:
    live = backend.views.current(collection)
    return CurrentSettings.model_construct(**dict(live.rules.settings), pending=live.unsearchable)


def patch_settings(backend: Backend, collection: str, patch: object) -> CurrentSettings:
    with backend.database.writing() as connection:
        locked = lock_collection(connection, collection, create=True)
        stored = SearchSettings.model_validate(read_search_settings(connection, locked.id))
        settings = stored.patched(patch, backend.settings.max_filter_depth)
        write_search_settings(connection, locked, settings.as_stored())
        forget(connection, locked.id, settings.log_days)
    return get_settings(backend, collection)
