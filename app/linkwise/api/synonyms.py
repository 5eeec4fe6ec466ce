"""Synonyms."""

from fastapi import APIRouter

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.threads import run_write
from linkwise.services.documents import synonyms
from linkwise.services.documents.synonyms import SynonymGroups

router = APIRouter(tags=["Collections"])


@router.get("/synonyms")
def get_synonyms(backend: CurrentBackend, collection: CollectionName) -> SynonymGroups:
    """The groups of words that stand for each other in a search."""
    return synonyms.get_synonyms(backend, collection)


@router.put("/synonyms")
async def set_synonyms(
    backend: CurrentBackend, collection: CollectionName, given: SynonymGroups
) -> SynonymGroups:
    """Replace every group. The next search uses them, with no training.

    A group holds 2 to 50 terms of up to 100 characters, and a collection holds 20,000 terms.
    """
    await run_write(synonyms.set_synonyms, backend, collection, given)
    return given
