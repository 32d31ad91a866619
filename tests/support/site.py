"""A web app on loopback: the pages that a test gives it, and an API that answers as it is told.

Any path takes these query parameters: `status`, `delay` (ms), `redirect` (a URL), `download` (a file name) and
`drop` (close without answering). A path under /api/ also takes `body` and `type`.
"""

import contextlib
import http.server
import mimetypes
import socketserver
import threading
import time
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Hit(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


class Site:
    """`pages` maps a path to its text or bytes; `headers` maps one to more response headers; `hits` lists requests.

    `url` is the app's origin. `other_url` reaches the same server as a different site.
    """

    def __init__(self, pages=None, port=0):
        self.pages = dict(pages or {})
        self.headers = {}
        self.hits = []
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.site = self
        self.port = self._server.server_address[1]
        self.url, self.other_url = f"http://localhost:{self.port}", f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def hits_on(self, path):
        return [hit for hit in self.hits if hit.path == path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def respond(self, hit):
        """Return the status, headers and body for a request."""
        status, kind, body = self._content(hit)
        headers = {"Content-Type": kind, "Cache-Control": "no-store", **self.headers.get(hit.path, {})}
        if "redirect" in hit.query:
            status, headers["Location"] = 303, hit.query["redirect"]
        if "download" in hit.query:
            headers["Content-Disposition"] = f'attachment; filename="{hit.query["download"]}"'
        return int(hit.query.get("status", status)), headers, body.encode() if isinstance(body, str) else body

    def _content(self, hit):
        if hit.path in self.pages:
            kind, page = mimetypes.guess_type(hit.path)[0] or "text/html", self.pages[hit.path]
            if isinstance(page, bytes):
                return 200, kind, page
            needs_doctype = kind == "text/html" and not page.lower().startswith("<!doctype")
            return 200, f"{kind}; charset=utf-8", f"<!doctype html>{page}" if needs_doctype else page
        if hit.path.startswith("/api/"):
            return 200, hit.query.get("type", "application/json"), hit.query.get("body", "{}")
        return 204 if hit.path == "/favicon.ico" else 404, "text/plain", ""


class _Server(socketserver.ThreadingMixIn, socketserver.TCPServer):
    allow_reuse_address = daemon_threads = True
    block_on_close = False
    request_queue_size = 128


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # Browsers hang up whenever they like.
            super().handle()

    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hit = Hit(self.command, url.path, dict(parse_qsl(url.query, keep_blank_values=True)), dict(self.headers), body)
        self.server.site.hits.append(hit)
        time.sleep(int(hit.query.get("delay", 0)) / 1000)
        if "drop" in hit.query:
            self.close_connection = True
        else:
            self._send(*self.server.site.respond(hit))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_HEAD = do_GET

    def _send(self, status, headers, body):
        body = b"" if status in (204, 304) or self.command == "HEAD" else body
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
