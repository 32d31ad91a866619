"""A web app on loopback: the pages that a test gives it, and an API that answers as it is told.

Any path takes these query parameters: `status`, `delay` (ms), `redirect` (a URL), `download` (a file name) and
`drop` (close without answering). `auth` is the user:password that it demands, and `first` the status of a URL's first
request alone. A path under /api/ also takes `body` and `type`, or `chunks`: pieces with "|" between them, sent `gap` ms
apart, and with `cut` never ended.
"""

import contextlib
import http.server
import mimetypes
import socketserver
import threading
import time
from base64 import b64encode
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

    `url` is the app's origin. `other_url` is another origin of the same party, and `third_url` a third party's.
    """

    def __init__(self, pages=None, port=0):
        self.pages = dict(pages or {})
        self.headers = {}
        self.logins = {}  # The user:password that each path demands.
        self.hits = []
        self._servers = []
        self.port = self._listen("127.0.0.1", port)
        self.url, self.other_url = f"http://localhost:{self.port}", f"http://127.0.0.1:{self.port}"
        self._third_url = None

    @property
    def third_url(self):
        self._third_url = self._third_url or f"http://127.0.0.2:{self._listen('127.0.0.2', 0)}"
        return self._third_url

    def _listen(self, host, port):
        server = _Server((host, port), _Handler)
        server.site = self
        self._servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return server.server_address[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def hits_on(self, path):
        return [hit for hit in self.hits if hit.path == path]

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def respond(self, hit):
        """Return the status, headers and body for a request."""
        status, kind, body = self._content(hit)
        headers = {"Content-Type": kind, "Cache-Control": "no-store", **self.headers.get(hit.path, {})}
        if (
            "first" in hit.query
            and sum((earlier.path, earlier.query) == (hit.path, hit.query) for earlier in self.hits) == 1
        ):
            status = int(hit.query["first"])
        login = self.logins.get(hit.path) or hit.query.get("auth")
        if login and hit.headers.get("Authorization") != f"Basic {b64encode(login.encode()).decode()}":
            return 401, {**headers, "WWW-Authenticate": 'Basic realm="staging"'}, b"Who are you?"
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
        elif "chunks" in hit.query:
            self._stream(hit.query)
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

    def _stream(self, query):
        self.send_response(200)
        self.send_header("Content-Type", query.get("type", "text/event-stream"))
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in query["chunks"].encode().split(b"|"):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            time.sleep(int(query.get("gap", 60)) / 1000)
        self.close_connection = "cut" in query
        self.wfile.write(b"" if self.close_connection else b"0\r\n\r\n")

    def log_message(self, *_):
        pass
