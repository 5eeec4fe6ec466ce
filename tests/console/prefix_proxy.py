"""A proxy that serves Linkwise under a path, and nothing outside that path."""

from contextlib import contextmanager

import httpx

from tests.support.listening import Handler, listening

PREFIX = "/tools/linkwise"


@contextmanager
def prefix_proxy(upstream, strays):
    """Yields its URL, with the prefix. The paths asked for outside it go to `strays`."""

    class Stripping(Handler):
        def answer(self, body):
            if not self.path.startswith(f"{PREFIX}/"):
                strays.append(self.path)
                return self.send(404, {}, b"")
            path, headers = self.path.removeprefix(PREFIX), httpx.Headers(self.headers.items())
            headers["accept-encoding"] = "identity"
            reply = http.request(self.command, path, content=body, headers=headers)
            return self.send(reply.status_code, reply.headers, reply.content)

    with httpx.Client(base_url=upstream, trust_env=False) as http, listening(Stripping) as server:
        yield server.url + PREFIX
