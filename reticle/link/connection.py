"""The proxy's MCP session with a daemon, on which many requests may be open at once."""

import contextlib
import io
import json
from typing import Any, Iterator

import gevent
import sseclient
from gevent.queue import Queue

from reticle.base.errors import ReticleError
from reticle.link import presence, waits
from reticle.link.dial import Broken
from reticle.link.joining import Joining
from reticle.link.streams import Streams
from reticle.mcp import jsonrpc
from reticle.mcp.jsonrpc import Message


class Connection:
    def __init__(self, joining: Joining) -> None:
        self.port = joining.settings.port
        self._outbox = Queue()
        with gevent.Timeout(waits.STRANGER_SECONDS, Broken()):
            self._streams = Streams(self.port, _parse_events, waits.STRANGER_SECONDS, patience=lambda _is_overdue: None)
            self._uploader = gevent.spawn(self._upload)
            try:
                self.instance = joining.ask(self.ask)
            except BaseException:
                self.close()
                raise

    def send(self, message: Message) -> None:
        """Queue a message. The daemon takes them in order; if it has gone, `messages` ends."""
        self._outbox.put(jsonrpc.encode(message) + b"\n")

    def messages(self) -> Iterator[Message]:
        """Yield what the daemon sends, until the stream ends for any reason."""
        with contextlib.suppress(OSError, ValueError):
            for data in self._streams.events:
                yield json.loads(data)

    def ask(self, method: str, params: Message) -> Any:
        """Make one request and return its result. Nothing else may be reading the stream."""
        self.send(jsonrpc.request(method, method, params))
        for message in self.messages():
            if message.get("id") == method and "error" in message:
                raise ReticleError("refused", message["error"]["message"])
            if message.get("id") == method:
                return message["result"]
        raise Broken()

    def watch(self) -> None:
        """Return once the daemon is gone."""
        while not gevent.wait([self._uploader], waits.WATCH_SECONDS) and presence.still_answers(self.port):
            pass

    def close(self) -> None:
        self._uploader.kill()
        self._streams.close()

    def _upload(self) -> None:
        with contextlib.suppress(OSError):
            for line in self._outbox:
                self._streams.send(b"".join([line, *(self._outbox.get() for _ in range(self._outbox.qsize()))]))


def _parse_events(body: io.BufferedIOBase) -> Iterator[str]:
    return (event.data for event in sseclient.SSEClient(body).events())
