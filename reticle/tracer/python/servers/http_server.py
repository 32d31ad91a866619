"""Servers that are built on `http.server`'s handler, as Werkzeug's is."""

from typing import Any, Dict, Optional

from ..hooks import Observation, before, observe
from . import request as requests
from . import websocket


class _Exchange:
    def __init__(self) -> None:
        self.request: Optional[requests.Request] = None
        self.status = 0
        self.content_type = ""


_exchanges: Dict[int, _Exchange] = {}  # By the handler's id.


def patch(module: Any) -> None:
    handler_class = module.BaseHTTPRequestHandler
    send_header = handler_class.send_header

    def on_end_headers(handler: Any) -> None:
        exchange = _exchanges.get(id(handler))
        if exchange is not None and exchange.request is not None and exchange.status >= 200:
            send_header(handler, requests.HEADER, exchange.request.unit.server_timing)
            exchange.request.respond(exchange.status, exchange.content_type)

    observe(handler_class, "handle_one_request", _on_handle)
    observe(handler_class, "parse_request", _on_parse)
    before(handler_class, "send_response_only", _on_status)
    before(handler_class, "send_header", _on_header)
    before(handler_class, "end_headers", on_end_headers)


def patch_werkzeug(module: Any) -> None:
    """Patch the handler of Werkzeug before 2.1, the last for Python 3.6, which does without two methods of its base."""
    if "handle_one_request" in vars(module.WSGIRequestHandler):
        observe(module.WSGIRequestHandler, "handle_one_request", _on_handle)
        before(module.WSGIRequestHandler, "send_response", _on_status)


def _on_handle(handler: Any) -> Observation:
    exchange = _exchanges[id(handler)] = _Exchange()
    _, error = yield None
    del _exchanges[id(handler)]
    if exchange.request is None:
        websocket.finish_current(error)
    else:
        exchange.request.finish(error)


def _on_parse(handler: Any) -> Observation:
    exchange = _exchanges.get(id(handler))
    if exchange is not None:  # wsgiref parses with this too, and is traced as WSGI.
        is_valid, _ = yield None
        if is_valid:
            exchange.request = requests.begin(handler.command, handler.path, handler.headers.get("Upgrade"))


def _on_status(handler: Any, code: int, message: Any = None) -> None:
    if id(handler) in _exchanges:
        _exchanges[id(handler)].status = code


def _on_header(handler: Any, keyword: str, value: Any) -> None:
    if keyword.lower() == "content-type" and id(handler) in _exchanges:
        _exchanges[id(handler)].content_type = str(value)
