"""A small HTTP server of a test's own, on loopback."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    """A subclass gives `answer(body)`, which every method goes to."""

    def do_GET(self):
        self.answer(self.rfile.read(int(self.headers.get("content-length", 0))))

    do_PUT = do_POST = do_DELETE = do_GET

    def send(self, status, headers, content):
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # a browser opens many connections at once


@contextmanager
def listening(handler):
    with _Server(("127.0.0.1", 0), handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
