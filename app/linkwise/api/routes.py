"""Every router, in the order in which the OpenAPI page shows them."""

from fastapi import APIRouter

from linkwise.api import (
    audit,
    changes,
    collections,
    console,
    documents,
    embeddings,
    export,
    fields,
    importing,
    insights,
    keys,
    links,
    operations,
    passages,
    search,
    similar,
    steering,
    suggestions,
    synonyms,
    training,
)

ROUTERS: list[APIRouter] = [
    documents.router,
    links.router,
    importing.router,
    export.router,
    changes.router,
    collections.router,
    search.router,
    passages.router,
    fields.router,
    synonyms.router,
    steering.router,
    similar.router,
    suggestions.router,
    embeddings.router,
    insights.router,
    audit.router,
    training.router,
    keys.router,
    operations.router,
    console.router,
]
