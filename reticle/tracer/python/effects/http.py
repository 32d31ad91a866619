"""Requests to other services: http.client (so urllib), urllib3 (so requests), httpx and aiohttp."""

import json
import re
import weakref
from typing import Any, Callable, Optional, Tuple

from .. import context, frames, link, values
from ..hooks import Observation, before, observe, observe_async
from ..units import Unit

_LONGEST_BODY = 2000
_DEFAULT_PORTS = {"http": 80, "https": 443}

Answer = Tuple[int, Any]  # The status, and the value of Server-Timing.


class _Call:
    def __init__(self, unit: Unit, method: Any, url: str, body: Any = None) -> None:
        self._unit = unit
        self._frames = frames.own_stack()
        # A library's worker, such as an error reporter's, makes requests for its own ends.
        if not self._frames and context.current_strand().queue is None:
            self._frames = context.current_strand().origin
        self._record = {"t": "http", "at": link.now(), "method": values.text_of(method, 20).upper()}
        self._record["url"] = url[:_LONGEST_BODY]
        self.set_body(body)

    def set_body(self, body: Any) -> None:
        text = values.text_of(body, _LONGEST_BODY) if isinstance(body, (str, bytes, bytearray)) else ""
        if text and "\0" not in text and "\ufffd" not in text:
            self._record["body"] = text

    def finish(self, answer: Optional[Answer], error: Optional[BaseException]) -> None:
        if answer is not None:
            children = re.findall(r'reticle;desc="([0-9a-f]+)"', answer[1] or "")
            self._record.update(status=answer[0], children=children)
        elif isinstance(error, Exception):
            self._record["error"] = values.describe(error)
        else:
            self._unit.add_gap("a request to another service was cancelled, and may have been carried out")
            return
        if self._frames:
            self._unit.add_once({**self._record, "frames": self._frames})
        elif self._record["method"] not in ("GET", "HEAD", "OPTIONS") and context.current_strand().queue is None:
            self._unit.add_gap("a library sent a request to another service")


def _whole_call(method: Any, url: str, body: Any, read_answer: Callable[[Any], Answer]) -> Observation:
    """Observe a client's call that spans a request and its answer, with any retries."""
    unit = context.current_unit()
    if context.is_covered.get():
        return
    call = None if unit is None else _Call(unit, method, url, body)
    context.is_covered.set(True)
    response, error = yield None
    context.is_covered.set(False)
    if call is not None:
        call.finish(read_answer(response) if error is None else None, error)


def _url(scheme: str, host: str, port: Optional[int], target: str) -> str:
    if "://" in target.partition("?")[0]:  # Through a proxy.
        return target
    host = f"[{host}]" if ":" in host and not host.startswith("[") else host
    return f"{scheme}://{host}{'' if port in (None, _DEFAULT_PORTS.get(scheme)) else f':{port}'}{target}"


def patch_urllib3(module: Any) -> None:
    def on_urlopen(pool: Any, method: Any, url: str, body: Any = None, *_args: Any, **_kwargs: Any) -> Observation:
        address = _url(pool.scheme, pool.host, pool.port, url)
        return _whole_call(method, address, body, lambda answer: (answer.status, answer.headers.get("Server-Timing")))

    observe(module.HTTPConnectionPool, "urlopen", on_urlopen)


def patch_httpx(module: Any) -> None:
    def on_request(_transport: Any, request: Any) -> Observation:
        def read_answer(response: Any) -> Answer:
            return response.status_code, response.headers.get("Server-Timing")

        return _whole_call(request.method, str(request.url), getattr(request, "_content", None), read_answer)

    observe(module.HTTPTransport, "handle_request", on_request)
    observe_async(module.AsyncHTTPTransport, "handle_async_request", on_request)


def patch_aiohttp(module: Any) -> None:
    def on_request(session: Any, method: str, str_or_url: Any, **options: Any) -> Observation:
        def read_answer(response: Any) -> Answer:
            return response.status, ",".join(response.headers.getall("Server-Timing", ()))

        body = options.get("data") if options.get("json") is None else options["json"]
        if isinstance(body, (dict, list)):
            body = json.dumps(values.Copier().row(body), ensure_ascii=False)
        url = session._build_url(str_or_url) if getattr(session, "_base_url", None) else str_or_url
        return _whole_call(method, str(url), body, read_answer)

    observe_async(module.ClientSession, "_request", on_request)


def patch_http_client(module: Any) -> None:
    calls: weakref.WeakKeyDictionary[Any, _Call] = weakref.WeakKeyDictionary()

    def on_putrequest(connection: Any, method: Any, url: str, *_args: Any, **_kwargs: Any) -> None:
        unit = context.current_unit()
        calls.pop(connection, None)
        if unit is not None and not context.is_covered.get():
            scheme = "https" if connection.default_port == _DEFAULT_PORTS["https"] else "http"
            calls[connection] = _Call(unit, method, _url(scheme, connection.host, connection.port, url))

    def on_endheaders(connection: Any, message_body: Any = None, **_kwargs: Any) -> Observation:
        if connection in calls:
            calls[connection].set_body(message_body)
            _, error = yield None
            if error is not None:
                calls.pop(connection).finish(None, error)

    def on_getresponse(connection: Any, **_kwargs: Any) -> Observation:
        if connection in calls:
            response, error = yield None
            answer = (response.status, response.getheader("Server-Timing")) if error is None else None
            calls.pop(connection).finish(answer, error)

    before(module.HTTPConnection, "putrequest", on_putrequest)
    observe(module.HTTPConnection, "endheaders", on_endheaders)
    observe(module.HTTPConnection, "getresponse", on_getresponse)
