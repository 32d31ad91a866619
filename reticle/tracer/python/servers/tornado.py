"""Tornado's server, from version 6."""

import sys
import weakref
from typing import Any

from .. import context
from ..errors import report
from ..hooks import Observation, before, observe, observe_async
from . import request as requests
from .websocket import WebSocket

_requests: "weakref.WeakKeyDictionary[Any, requests.Request]" = weakref.WeakKeyDictionary()  # By HTTP connection.
_sockets: "weakref.WeakKeyDictionary[Any, WebSocket]" = weakref.WeakKeyDictionary()  # By handler.


def patch_web(module: Any) -> None:
    observe_async(module.RequestHandler, "_execute", _on_execute)
    before(module.RequestHandler, "_handle_request_exception", lambda _handler, error: report.uncaught(error))
    observe(sys.modules["tornado.http1connection"].HTTP1Connection, "write_headers", _on_write_headers)


def patch_websocket(module: Any) -> None:
    observe(module.WebSocketProtocol, "_run_callback", _on_callback)


def _on_execute(handler: Any, *_args: Any, **_kwargs: Any) -> Observation:
    incoming = handler.request
    request = requests.begin(incoming.method, incoming.path, incoming.headers.get("Upgrade"))
    if request is not None:
        _requests[incoming.connection] = request
        _, error = yield None
        request.finish(error)
    elif "Upgrade" in incoming.headers:
        _sockets[handler] = WebSocket(incoming.query)


def _on_write_headers(connection: Any, start_line: Any, headers: Any, *args: Any, **kwargs: Any) -> Observation:
    request = _requests.pop(connection, None)
    if request is not None:
        request.respond(start_line.code, headers.get("Content-Type", ""))
        headers = headers.copy()
        headers.add(requests.HEADER, request.unit.server_timing)
        yield (connection, start_line, headers, *args), kwargs


def _on_callback(protocol: Any, callback: Any, *args: Any, **_kwargs: Any) -> Observation:
    socket = _sockets.get(protocol.handler)
    if socket is None or callback != protocol.handler.on_message:
        return
    socket.begin_message(args[0])
    context.scope.set(socket.unit)
    future, _ = yield None
    context.scope.set(None)
    if future is None:
        socket.finish_message()
    else:
        future.add_done_callback(lambda _: socket.finish_message())
