"""A WSGI and an ASGI app that answer /NAME by calling `handle` in the project's module NAME.

This file lies outside the project, so to the tracer it is a library. With a port as its argument it serves by itself.
"""

import importlib
import json
import os
import socketserver
import sys
from wsgiref import simple_server

sys.path.insert(0, os.getcwd())


def _handler(path):
    importlib.invalidate_caches()
    return importlib.import_module(path[1:]).handle


def wsgi(environ, start_response):
    body = json.dumps(_handler(environ["PATH_INFO"])()).encode()
    start_response("200 OK", [("Content-Length", str(len(body))), ("Server-Timing", "app;dur=1")])
    return iter([body])


async def asgi(scope, receive, send):
    if scope["type"] == "websocket":
        await receive()
        await send({"type": "websocket.accept"})
        while True:
            message = await receive()
            if message["type"] != "websocket.receive":
                return
            await _handler(scope["path"])(message.get("text") or message["bytes"])
    if scope["type"] == "http":
        body = json.dumps(await _handler(scope["path"])()).encode()
        await send({"type": "http.response.start", "status": 200, "headers": [(b"server-timing", b"app;dur=1")]})
        await send({"type": "http.response.body", "body": body})


class _ThreadingServer(socketserver.ThreadingMixIn, simple_server.WSGIServer):
    daemon_threads = True


if __name__ == "__main__":
    simple_server.make_server("127.0.0.1", int(sys.argv[1]), wsgi, _ThreadingServer).serve_forever()
