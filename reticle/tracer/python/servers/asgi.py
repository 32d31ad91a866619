"""ASGI servers."""

from typing import Any, Callable

from .. import context
from ..hooks import Observation, guarded, hide_own_frame, observe
from . import request as requests
from . import wsgi
from .request import Request
from .websocket import WebSocket

_HEADER = requests.HEADER.lower().encode()


class TracedApp:
    def __init__(self, app: Callable[..., Any]) -> None:
        self._app = app

    def __getattr__(self, name: str) -> Any:
        return getattr(self._app, name)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> Any:
        finish: Callable[..., None] = _do_nothing
        if scope["type"] == "http":
            request = requests.begin(scope["method"], scope["path"])
            if request is not None:
                send, finish = _traced_send(send, request), request.finish
        elif scope["type"] == "websocket":
            socket = WebSocket(scope.get("query_string", b"").decode("latin-1"))
            socket.enter()
            receive, finish = _traced_receive(receive, socket), socket.finish_message
        try:
            result = await self._app(scope, receive, send)
        except BaseException as error:
            hide_own_frame(error)
            finish(error)
            raise
        finish()
        return result


def _do_nothing(_error: object = None) -> None:
    return None


def _traced_send(send: Any, request: Request) -> Any:
    async def traced_send(message: Any) -> Any:
        return await send(_on_message(message, request) or message)

    return traced_send


@guarded
def _on_message(message: Any, request: Request) -> Any:
    """Return the message to send in this one's place, if any."""
    if message["type"] == "http.response.start":
        headers = list(message.get("headers", ()))
        content_type = next((value for name, value in headers if name.lower() == b"content-type"), b"")
        request.respond(message["status"], content_type.decode("latin-1"))
        return {**message, "headers": [*headers, (_HEADER, request.unit.server_timing.encode())]}
    loop = context.running_loop()
    if message["type"] == "http.response.body" and not message.get("more_body") and loop is not None:
        loop.call_soon(request.unit.answer)  # By then the app has returned, unless it has more to do.
    return None


def _traced_receive(receive: Any, socket: WebSocket) -> Any:
    async def traced_receive() -> Any:
        socket.await_message()
        message = await receive()
        text = message.get("text")
        socket.begin_message(message.get("bytes") if text is None else text)
        return message

    return traced_receive


def _wrap_after(owner: Any, method: str, attribute: str, wrap: Callable[[Any], Any] = TracedApp) -> None:
    """Trace the app that a method of the server leaves in an attribute."""

    def observer(server: Any, *_args: Any, **_kwargs: Any) -> Observation:
        _, error = yield None
        if error is None:
            setattr(server, attribute, wrap(getattr(server, attribute)))

    observe(owner, method, observer)


def patch_uvicorn(module: Any) -> None:
    _wrap_after(module.Config, "load", "loaded_app")


def patch_hypercorn(module: Any) -> None:
    _wrap_after(module.ASGIWrapper, "__init__", "app")
    _wrap_after(module.WSGIWrapper, "__init__", "app", wsgi.traced)


def patch_daphne(module: Any) -> None:
    _wrap_after(module.Server, "__init__", "application")


def patch_gunicorn(module: Any) -> None:
    _wrap_after(module.ASGIWorker, "load_wsgi", "asgi")
