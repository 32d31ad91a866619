"""A reply made of server-sent events, which notices at once when its client has gone."""

from typing import Any, Callable, Iterator, List

import gevent
from gevent.event import Event

from reticle.daemon.http.web import HttpRequest, Reply
from reticle.mcp import jsonrpc

_KEEP_ALIVE_SECONDS = 15


class EventStream:
    """The body of a reply. The server calls `close` when it has been sent, or could not be."""

    def __init__(self, request: HttpRequest, on_close: Callable[[], None]) -> None:
        self._on_close = on_close
        self._pending: List[bytes] = []
        self._ending = False
        self._wakeup = Event()
        self._closed = Event()
        self._watcher = gevent.spawn(self._watch, request)

    def reply(self) -> Reply:
        return Reply(200, {"Content-Type": "text/event-stream", "Cache-Control": "no-store"}, self)

    def send(self, message: Any) -> None:
        self.send_event(b"message", jsonrpc.encode(message))

    def send_event(self, name: bytes, line: bytes) -> None:
        self._pending.append(b"event: %s\ndata: %s\n\n" % (name, line))
        self._wakeup.set()

    def end(self) -> None:
        """End the reply after the events sent so far."""
        self._ending = True
        self._wakeup.set()

    def wait_until_closed(self, seconds: float) -> None:
        self._closed.wait(seconds)

    def __iter__(self) -> Iterator[bytes]:
        while self._pending or not self._ending:
            if self._pending:
                events, self._pending = self._pending, []
                yield b"".join(events)
            else:
                self._wakeup.clear()
                if not self._wakeup.wait(_KEEP_ALIVE_SECONDS):
                    yield b":\n\n"

    def close(self) -> None:
        self._watcher.kill()
        self._on_close()
        self._closed.set()

    def _watch(self, request: HttpRequest) -> None:
        request.wait_for_hangup()
        self.end()
