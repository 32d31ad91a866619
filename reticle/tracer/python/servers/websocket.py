"""Makes a unit of each message that a WebSocket receives. It has been dealt with when the app asks for the next."""

import os
import weakref
import zlib
from typing import Any, Optional

from .. import context, link
from ..errors import report
from ..hooks import Observation, guarded, observe
from ..units import Hold, Unit

_ENGINE_IO_HEARTBEATS = ("2", "3", "2probe", "5")


class WebSocket:
    """The scope of the code that serves a socket, which may read it in one task and handle the message in another."""

    def __init__(self, query: str) -> None:
        self.unit: Optional[Unit] = None
        self._hold: Optional[Hold] = None
        self._id = os.urandom(6).hex()
        self._opened_at = link.now()
        self._is_engine_io = "EIO=" in query

    @guarded
    def enter(self) -> None:
        strand = context.current_strand()
        strand.is_server = True
        context.scope.set(self)
        strand.hold_instead(None)

    @guarded
    def begin_message(self, payload: Any) -> None:
        self.finish_message()
        self.unit = None
        if not isinstance(payload, (str, bytes, bytearray)) or (
            self._is_engine_io and payload in _ENGINE_IO_HEARTBEATS
        ):
            return
        if link.find_listeners():
            digest = zlib.crc32(payload.encode("utf-8", "replace") if isinstance(payload, str) else payload)
            self.unit = Unit(digest=digest, connection=self._id, openedAt=self._opened_at)
            self._hold = Hold(self.unit, "the message's handler")

    @guarded
    def finish_message(self, error: Optional[BaseException] = None) -> None:
        report.uncaught(error, self.unit)
        hold, self._hold = self._hold, None
        loop = context.running_loop()
        if hold is not None and loop is not None:
            loop.call_soon(_release, hold)  # After any callback that the handler has left for the loop's next turn.
        elif hold is not None:
            _release(hold)

    def await_message(self) -> None:
        """Note that the app asks for the next message."""
        self.enter()
        self.finish_message()


@guarded
def _release(hold: Hold) -> None:
    hold.release()
    hold.unit.answer()


def finish_current(error: Optional[BaseException]) -> None:
    """Note that the code that served a socket in this strand has returned, if there was any."""
    scope = context.scope.get()
    if isinstance(scope, WebSocket):
        scope.finish_message(error)
        context.scope.set(None)


def patch_simple_websocket(module: Any) -> None:
    sockets: weakref.WeakKeyDictionary[Any, WebSocket] = weakref.WeakKeyDictionary()

    def on_open(server: Any, environ: Any, *_args: Any, **_kwargs: Any) -> Observation:
        sockets[server] = WebSocket(environ.get("QUERY_STRING", ""))
        yield from ()

    def on_receive(server: Any, *_args: Any, **_kwargs: Any) -> Observation:
        sockets[server].await_message()
        payload, _ = yield None
        sockets[server].begin_message(payload)

    observe(module.Server, "__init__", on_open)
    observe(module.Server, "receive", on_receive)
