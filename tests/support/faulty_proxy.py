"""A proxy on loopback in front of OpenSearch, which spoils the bulk requests that a test picks."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


@contextmanager
def proxy(upstream, intercept):
    """Yields its URL. `intercept(method, path, body, forward)` gives a status and a reply, or None
    to hang up. `forward(body)` gives OpenSearch's."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            def forward(body):
                headers = {"content-type": "application/json"}
                response = http.request(self.command, self.path, content=body, headers=headers)
                return response.status_code, response.json()

            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if outcome := intercept(self.command, self.path, body, forward):
                with suppress(ConnectionError):
                    self.send_response(outcome[0])
                    self.send_header("content-type", "application/json")
                    self.end_headers()
                    self.wfile.write(json.dumps(outcome[1]).encode())

        do_GET = do_PUT = do_POST = do_DELETE = answer

        def log_message(self, *_):
            pass

    with (
        httpx.Client(base_url=upstream, trust_env=False, timeout=60) as http,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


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
