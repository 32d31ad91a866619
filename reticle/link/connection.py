"""One MCP session with a daemon: messages are posted, and replies come back on an event stream."""

import contextlib
import json
import socket
from typing import Any, Iterator, List, Optional

import gevent
import requests
import sseclient
import urllib3

from reticle import system
from reticle.daemon import token, wire
from reticle.errors import ReticleError
from reticle.link import presence
from reticle.link.dial import NotReached, dial
from reticle.mcp import jsonrpc
from reticle.mcp.jsonrpc import Message
from reticle.settings import Settings, to_wire

_PATIENCE_SECONDS = presence.STRANGER_SECONDS
_WATCH_SECONDS = 3.0
_FAULTS = (OSError, urllib3.exceptions.HTTPError)


class Broken(Exception):
    """The connection is of no more use. What was being sent may have arrived."""


class NotSent(Broken):
    """The connection is of no more use, and nothing of what was being sent has left."""


class Connection:
    def __init__(self, settings: Settings, last_called: Optional[str] = None) -> None:
        """Join the daemon with these settings. `last_called` is the instance that was last sent a tool call."""
        self.port = settings.port
        self._adapter = _ProvingAdapter()
        self._stream: Optional[requests.Response] = None
        try:
            with gevent.Timeout(_PATIENCE_SECONDS, NotSent()):
                self._open_stream()
                joined = self.ask(wire.JOIN, {"settings": to_wire(settings), "lastCalled": last_called})
        except BaseException:
            self.close()
            raise
        self.version: str = joined["version"]
        self.instance: str = joined["instance"]

    def send(self, lines: List[bytes]) -> None:
        """Post encoded messages, which the daemon takes in order."""
        self._post.prepare_body(b"\n".join(lines), None)
        response = self._perform(self._post)
        with contextlib.suppress(*_FAULTS):
            response.content  # noqa: B018  Reading to the end frees the socket for the next post.

    def messages(self) -> Iterator[Message]:
        """Yield what the daemon sends, until the stream ends for any reason."""
        with contextlib.suppress(*_FAULTS, ValueError):
            for event in self._events:
                yield json.loads(event.data)

    def ask(self, method: str, params: Message) -> Any:
        """Make one request and return its result. Nothing else may be reading the stream."""
        self.send([jsonrpc.encode(jsonrpc.request(method, method, params))])
        for message in self.messages():
            if message.get("id") == method and "error" in message:
                raise ReticleError("refused", message["error"]["message"])
            if message.get("id") == method:
                return message["result"]
        raise Broken()

    def list_tools(self) -> List[Message]:
        with gevent.Timeout(_PATIENCE_SECONDS, Broken()):
            return list(self.ask("tools/list", {})["tools"])

    def watch(self) -> None:
        """Return once the daemon is gone. One that froze is killed; a busy one still answers, and is left alone."""
        while True:
            gevent.sleep(_WATCH_SECONDS)
            try:
                if presence.look(self.port) is None:
                    return
            except presence.Frozen as frozen:
                presence.end_frozen(frozen)
                return
            except ReticleError:
                return

    def close(self) -> None:
        if self._stream is not None:
            self._stream.close()
        self._adapter.close()

    def _open_stream(self) -> None:
        self._stream = self._perform(self._prepare("GET", wire.STREAM_PATH))
        self._events = sseclient.SSEClient(self._stream.iter_content(None)).events()
        try:
            endpoint = next(self._events).data
        except (*_FAULTS, StopIteration):
            raise NotSent() from None
        self._post = self._prepare("POST", endpoint)

    def _prepare(self, method: str, path: str) -> requests.PreparedRequest:
        headers = {"Authorization": f"Bearer {token.read()}", "Content-Type": wire.LINES_TYPE}
        return requests.Request(method, f"http://{system.LOOPBACK}:{self.port}{path}", headers).prepare()

    def _perform(self, request: requests.PreparedRequest) -> requests.Response:
        """Go straight to the adapter: a Session would add proxies from the environment, redirects and time."""
        try:
            response = self._adapter.send(request, stream=True)
        except NotReached:
            raise NotSent() from None
        except _FAULTS:
            raise Broken() from None
        if not response.ok:
            response.close()
            raise Broken() if response.status_code >= 500 else NotSent()
        return response


class _ProvedConnection(urllib3.connection.HTTPConnection):
    def _new_conn(self) -> socket.socket:
        return dial(self.port, presence.STRANGER_SECONDS + presence.FROZEN_SECONDS).connection


class _ProvedPool(urllib3.HTTPConnectionPool):
    ConnectionCls = _ProvedConnection


class _ProvingAdapter(requests.adapters.HTTPAdapter):
    """Whenever urllib3 opens a socket, the listener proves itself on it before a header is sent."""

    def __init__(self) -> None:
        super().__init__()
        self.poolmanager.pool_classes_by_scheme = {"http": _ProvedPool}
