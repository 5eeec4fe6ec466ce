"""What routes ask for in their signatures. Async, so that FastAPI spends no thread on them."""

from typing import Annotated

from fastapi import Depends, Request

from linkwise.api.access import backend_of
from linkwise.services.backend import Backend
from linkwise.store.collections import DEFAULT_COLLECTION


async def _backend(request: Request) -> Backend:
    return backend_of(request.scope)


async def _collection_name(request: Request) -> str:
    # Every route takes this parameter, so `strict` has checked it and `openapi` documents it.
    return request.query_params.get("collection", DEFAULT_COLLECTION)


CurrentBackend = Annotated[Backend, Depends(_backend)]
CollectionName = Annotated[str, Depends(_collection_name)]
