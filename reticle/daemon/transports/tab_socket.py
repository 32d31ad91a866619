"""The routes that the user's own tab uses: the probe's script, and the socket that it dials."""

import contextlib
import json
import socket
from typing import Iterator

import gevent
from gevent.lock import Semaphore

from reticle.base.origin import origin_of
from reticle.browser.own_tab.tab import TabSocket
from reticle.browser.probe import probe_function
from reticle.daemon.http import guard
from reticle.daemon.http.web import HttpError, HttpRequest, Reply, empty_reply
from reticle.daemon.identity import pairing
from reticle.daemon.state import Daemon

_MAX_MESSAGE = 32 << 20


def check(daemon: Daemon, request: HttpRequest) -> None:
    project = pairing.project_id_in(request.query("key") or "")
    if project is None:
        raise HttpError(401, "This key is not known. Run `reticle pair` for the project's script tag.")
    allowed = (*daemon.settings.allowed_origins, *daemon.workspaces.project(project).allowed_origins)
    guard.check_local(request, allowed)
    # A tag with no `crossorigin` sends no Origin, so the page is known only by its Referer.
    referer = request.header("Referer")
    if referer and not guard.is_trusted_origin(origin_of(referer), allowed):
        raise HttpError(403, "This page's origin is not allowed. Add it to RETICLE_ALLOWED_ORIGINS if it is yours.")


def script(daemon: Daemon, request: HttpRequest) -> Reply:
    url = f"ws://127.0.0.1:{daemon.settings.port}{pairing.SOCKET_PATH}?key={request.query('key')}"
    headers = {
        "Content-Type": "text/javascript",
        "Cache-Control": "no-store",
        "Access-Control-Allow-Origin": request.header("Origin") or "*",
    }
    return Reply(200, headers, [f"({probe_function()})({json.dumps({'url': url})});".encode()])


def serve_socket(daemon: Daemon, request: HttpRequest) -> Reply:
    peer = _WebSocket(request)
    project = daemon.workspaces.project(str(pairing.project_id_in(request.query("key") or "")))
    tab = project.tab(request.query("tab") or "")
    channel = TabSocket(peer.send, peer.hang_up)
    tab.connect(channel)
    try:
        for text in peer.messages():
            tab.receive(channel, text)
    finally:
        tab.disconnect(channel)
        peer.hang_up()
    return empty_reply(204)


class _WebSocket:
    def __init__(self, request: HttpRequest) -> None:
        import wsproto
        from wsproto.events import AcceptConnection

        self._socket = request.socket
        self._writing = Semaphore()
        self._protocol = wsproto.WSConnection(wsproto.ConnectionType.SERVER)
        names = ("Host", "Connection", "Upgrade", "Sec-WebSocket-Key", "Sec-WebSocket-Version")
        try:
            self._protocol.initiate_upgrade_connection(
                [(name.encode(), (request.header(name) or "").encode()) for name in names], request.path
            )
        except wsproto.utilities.ProtocolError:
            raise HttpError(400, "This path takes a WebSocket.") from None
        list(self._protocol.events())
        self._write(AcceptConnection())

    def send(self, text: str) -> None:
        from wsproto.events import TextMessage

        # In a greenlet of its own, so that a cancelled call cannot leave half a frame on the socket.
        gevent.spawn(self._write, TextMessage(text)).join()

    def hang_up(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def messages(self) -> Iterator[str]:
        from wsproto.events import CloseConnection, Ping, TextMessage

        parts, size = [], 0
        with contextlib.suppress(OSError):
            for data in iter(lambda: self._socket.recv(1 << 16), b""):
                self._protocol.receive_data(data)
                for event in self._protocol.events():
                    if isinstance(event, (CloseConnection, Ping)):
                        self._write(event.response())
                    if isinstance(event, CloseConnection) or size > _MAX_MESSAGE:
                        return
                    if isinstance(event, TextMessage):
                        parts.append(event.data)
                        size += len(event.data)
                        if event.message_finished:
                            yield "".join(parts)
                            parts, size = [], 0

    def _write(self, event: object) -> None:
        from wsproto.utilities import LocalProtocolError

        with self._writing, contextlib.suppress(OSError, LocalProtocolError):
            self._socket.sendall(self._protocol.send(event))  # type: ignore[arg-type]
