"""The HTTP service, put together."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI
from fastapi.routing import APIRoute
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from linkwise.api.access import Access
from linkwise.api.metrics import Metrics
from linkwise.api.observation import Observation
from linkwise.api.openapi import describe_api
from linkwise.api.problems import handle_errors
from linkwise.api.query_routes import QueryRoutes
from linkwise.api.routes import ROUTERS
from linkwise.api.strict import make_strict
from linkwise.api.threads import MOST_THREADS
from linkwise.logs import configure_logging
from linkwise.processes import allow_open_files
from linkwise.services.backend import open_backend
from linkwise.settings import Settings


def create_app(settings: Settings) -> FastAPI:
    """Touches no database yet, so a process can start during an outage and report not ready."""
    app = FastAPIOffline(
        title="Linkwise",
        version=version("linkwise"),
        description="Search, related pages and link suggestions for documents that link.",
        # One flat list: matching through `include_router` walks each router twice a request.
        routes=[
            make_strict(route) if isinstance(route, APIRoute) else route
            for router in ROUTERS
            for route in router.routes
        ],
        lifespan=_lifespan,
        redirect_slashes=False,
        redoc_url=None,
        # Its spans would hold query strings, and looking for a collector costs every request.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},  # or the page would call swagger.io
    )
    app.openapi = cache(partial(describe_api, app))  # type: ignore[method-assign]
    backend = open_backend(settings)
    app.state.metrics = Metrics(backend.database)
    app.state.backend = replace(backend, count_search=app.state.metrics.count_search)
    handle_errors(app)
    # From the inside out, and around FastAPI's own middleware, which a query has no use for.
    stack: ASGIApp = QueryRoutes(app.build_middleware_stack(), app.routes)
    stack = Access(stack, app.state.backend)
    if settings.cors_origins:  # outside Access, because a preflight carries no key
        stack = CORSMiddleware(
            stack,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST", "PUT", "PATCH", "DELETE"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    app.middleware_stack = Observation(stack, app.state.metrics)
    return app


def app_from_environment() -> FastAPI:
    """The factory for uvicorn."""
    settings = Settings()
    configure_logging(settings)
    allow_open_files(settings)
    app = create_app(settings)
    for name in ("faiss", "scipy.sparse"):  # or a request would wait for them
        import_module(name)
    gc.freeze()  # or every full collection would walk all imported modules, in mid-request
    gc.set_threshold(20_000)  # what a query makes is freed as it ends, with no collector
    # A query hands the interpreter over many times, and waits this long for a busy thread at each.
    sys.setswitchinterval(0.0002)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = MOST_THREADS
    yield
    app.state.backend.close()
