"""One MCP session with a daemon: messages go up as the lines of one long POST, and come back on an event stream.

A POST for each message would more than double the time that a call spends on the link.
"""

import contextlib
import json
import socket
from typing import Any, Iterator, Optional

import gevent
import requests
import sseclient
import urllib3
from gevent.pool import Group
from gevent.queue import Queue

from reticle.base.errors import ReticleError
from reticle.daemon import wire
from reticle.daemon.identity import token
from reticle.host import system
from reticle.link import presence
from reticle.link.dial import Broken, NotReached, dial
from reticle.link.joining import Joining
from reticle.mcp import jsonrpc
from reticle.mcp.jsonrpc import Message

_PATIENCE_SECONDS = presence.STRANGER_SECONDS
_FAULTS = (OSError, urllib3.exceptions.HTTPError)


class Connection:
    def __init__(self, joining: Joining) -> None:
        self.port = joining.settings.port
        self._adapter = _ProvingAdapter()
        self._stream: Optional[requests.Response] = None
        self._outbox = Queue()
        self._uploads = Group()
        try:
            with gevent.Timeout(_PATIENCE_SECONDS, Broken()):
                self._uploads.spawn(self._upload, self._open_stream())
                self.instance = joining.ask(self.ask)
        except BaseException:
            self.close()
            raise

    def send(self, message: Message) -> None:
        """Queue a message. The daemon takes them in order; if it has gone, `messages` ends."""
        self._outbox.put(jsonrpc.encode(message) + b"\n")

    def messages(self) -> Iterator[Message]:
        """Yield what the daemon sends, until the stream ends for any reason."""
        with contextlib.suppress(*_FAULTS, ValueError):
            for event in self._events:
                yield json.loads(event.data)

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
        while not self._uploads.join(presence.WATCH_SECONDS) and presence.still_answers(self.port):
            pass

    def close(self) -> None:
        self._uploads.kill()
        if self._stream is not None:
            self._stream.close()
        self._adapter.close()

    def _open_stream(self) -> str:
        """Return the path to post to."""
        self._stream = self._request("GET", wire.STREAM_PATH)
        self._events = sseclient.SSEClient(self._stream.iter_content(None)).events()
        try:
            return str(next(self._events).data)
        except (*_FAULTS, StopIteration):
            raise Broken() from None

    def _upload(self, endpoint: str) -> None:
        with contextlib.suppress(Broken):
            self._request("POST", endpoint, self._queued_lines()).close()

    def _queued_lines(self) -> Iterator[bytes]:
        while True:
            lines = [self._outbox.get()]
            yield b"".join(lines + [self._outbox.get() for _ in range(self._outbox.qsize())])

    def _request(self, method: str, path: str, body: Optional[Iterator[bytes]] = None) -> requests.Response:
        """Send a request straight through the adapter.

        A Session would add redirects, and proxies from the environment.
        """
        headers = {"Authorization": f"Bearer {token.read()}", "Content-Type": wire.LINES_TYPE}
        request = requests.Request(method, f"http://{system.LOOPBACK}:{self.port}{path}", headers, data=body)
        try:
            response = self._adapter.send(request.prepare(), stream=True)
        except (NotReached, *_FAULTS):
            raise Broken() from None
        if not response.ok:
            response.close()
            raise Broken()
        return response


class _ProvedConnection(urllib3.connection.HTTPConnection):
    def _new_conn(self) -> socket.socket:
        return dial(self.port, _PATIENCE_SECONDS).connection


class _ProvedPool(urllib3.HTTPConnectionPool):
    ConnectionCls = _ProvedConnection


class _ProvingAdapter(requests.adapters.HTTPAdapter):
    """Whenever urllib3 opens a socket, the listener proves itself on it before a header is sent."""

    def __init__(self) -> None:
        super().__init__()
        self.poolmanager.pool_classes_by_scheme = {"http": _ProvedPool}
