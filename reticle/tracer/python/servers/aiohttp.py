"""aiohttp's server."""

import weakref
from typing import Any, Dict

from ..errors import report
from ..hooks import Observation, before, observe_async
from . import request as requests
from . import websocket

_requests: Dict[int, requests.Request] = {}  # By the id of the response's writer.
_sockets: "weakref.WeakKeyDictionary[Any, websocket.WebSocket]" = weakref.WeakKeyDictionary()


def patch_protocol(module: Any) -> None:
    def on_error(
        _handler: Any, _request: Any, _status: int = 500, exc: Any = None, *_args: Any, **_kwargs: Any
    ) -> None:
        report.uncaught(exc)

    observe_async(module.RequestHandler, "_handle_request", _on_request)
    before(module.RequestHandler, "handle_error", on_error)


def patch_writer(module: Any) -> None:
    observe_async(module.StreamWriter, "write_headers", _on_write_headers)


def patch_websocket(module: Any) -> None:
    observe_async(module.WebSocketResponse, "prepare", _on_prepare)
    observe_async(module.WebSocketResponse, "receive", _on_receive)


def _on_request(_handler: Any, incoming: Any, *_args: Any, **_kwargs: Any) -> Observation:
    request = requests.begin(incoming.method, incoming.path, incoming.headers.get("Upgrade"))
    if request is None:
        _, error = yield None
        websocket.finish_current(error)
        return
    key = id(incoming.writer)
    _requests[key] = request
    _, error = yield None
    del _requests[key]
    request.finish(error)


def _on_write_headers(writer: Any, status_line: str, headers: Any) -> Observation:
    request = _requests.get(id(writer))
    if request is not None:
        request.respond(int(status_line.split()[1]), headers.get("Content-Type", ""))
        headers = headers.copy()
        headers.add(requests.HEADER, request.unit.server_timing)
        yield (writer, status_line, headers), {}


def _on_prepare(response: Any, request: Any) -> Observation:
    if response not in _sockets:
        _sockets[response] = websocket.WebSocket(request.query_string)
        _sockets[response].enter()
    yield from ()


def _on_receive(response: Any, *_args: Any, **_kwargs: Any) -> Observation:
    socket = _sockets[response]
    socket.await_message()
    message, error = yield None
    socket.begin_message(message.data if error is None and message.type.name in ("TEXT", "BINARY") else None)
