"""Every router, in the order in which the OpenAPI page shows them."""

from fastapi import APIRouter

from linkwise.api import collections, documents, export, links, operations, training

ROUTERS: list[APIRouter] = [
    documents.router,
    links.router,
    export.router,
    collections.router,
    training.router,
    operations.router,
]
