"""A proxy on loopback in front of OpenSearch, which spoils the bulk requests that a test picks."""

import json
from contextlib import contextmanager

import httpx

from tests.support.listening import Handler, listening

JSON = {"content-type": "application/json"}


@contextmanager
def proxy(upstream, intercept):
    """Yields its URL. `intercept(method, path, body, forward)` gives a status and a reply, or None
    to hang up. `forward(body)` gives OpenSearch's."""

    class Faulty(Handler):
        def answer(self, body):
            def forward(body):
                response = http.request(self.command, self.path, content=body, headers=JSON)
                return response.status_code, response.json()

            if outcome := intercept(self.command, self.path, body, forward):
                self.send(outcome[0], JSON, json.dumps(outcome[1]).encode())

    with (
        httpx.Client(base_url=upstream, trust_env=False, timeout=60) as http,
        listening(Faulty) as server,
    ):
        yield server.url


def failing_in_part(body, forward, status_of):
    """Forwards the bulk items for which `status_of()` gives None, and fails the others."""
    lines, kept, items = iter(body.splitlines()), [], []
    for line in lines:
        (action,) = json.loads(line)
        own = [line] if action == "delete" else [line, next(lines)]
        if status := status_of():
            items.append({action: {"status": status, "error": {"type": "rejected_execution"}}})
        else:
            kept += own
            items.append(None)
    done = iter(forward(b"\n".join(kept) + b"\n")[1]["items"] if kept else ())
    return 200, {"errors": True, "items": [item or next(done) for item in items]}
