"""Every router, in the order in which the OpenAPI page shows them."""

from fastapi import APIRouter

from linkwise.api import operations, training

ROUTERS: list[APIRouter] = [
    training.router,
    operations.router,
]
