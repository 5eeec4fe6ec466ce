"""Scoped keys, for a service whose `LINKWISE_API_KEY` is `OWNER`."""

from contextlib import contextmanager

from tests.support.api import open_client
from tests.support.wiki import post

OWNER = "the-owner-key"


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@contextmanager
def open_as_owner(settings, **changes):
    with open_client(settings, api_key=OWNER, **changes) as client:
        client.headers.update(bearer(OWNER))
        yield client


def new_key(client, role="read", name="someone", **limits):
    """The headers that send it."""
    return bearer(post(client, "/keys", {"name": name, "role": role, **limits})["key"])
