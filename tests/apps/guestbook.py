"""A server-rendered app with no script: a form, a redirect after its post, and a page that lists the result."""

import html
import socketserver
import threading
from urllib.parse import parse_qsl
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

_FORM = "<form method=post action=/sign><label>Name <input name=name></label><button>Sign</button></form>"


class Guestbook(socketserver.ThreadingMixIn, WSGIServer):
    """While `is_broken`, it thanks the guest with a 500 and keeps nothing."""

    daemon_threads = True
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Quiet)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.names = []
        self.is_broken = False
        self.set_app(self._respond)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def _respond(self, request, start):
        status, headers, body = self._sign(request) if request["REQUEST_METHOD"] == "POST" else self._list(request)
        start(status, [("Content-Type", "text/html; charset=utf-8"), *headers])
        return [f"<!doctype html>{body}".encode()]

    def _list(self, request):
        thanks = "<p>Thank you</p>" if request["PATH_INFO"] == "/thanks" else ""
        return "200 OK", [], thanks + "".join(f"<li>{html.escape(name)}</li>" for name in self.names) + _FORM

    def _sign(self, request):
        fields = dict(parse_qsl(request["wsgi.input"].read(int(request["CONTENT_LENGTH"])).decode()))
        if self.is_broken:
            return "500 Internal Server Error", [], "<p>Thank you</p>"
        self.names.append(fields["name"])
        return "303 See Other", [("Location", "/thanks")], ""


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass
