"""Every path that the daemon's port serves, and who may use it."""

import os
from functools import partial

from reticle import __version__
from reticle.daemon import wire
from reticle.daemon.http import guard
from reticle.daemon.http.web import HttpRequest, Reply, Route, Routes, empty_reply, json_reply
from reticle.daemon.identity import pairing, token
from reticle.daemon.state import Daemon
from reticle.daemon.transports import tab_socket
from reticle.daemon.transports.sse import SseTransport
from reticle.daemon.transports.streamable import StreamableTransport


def table(daemon: Daemon, sse: SseTransport, streamable: StreamableTransport) -> Routes:
    def owner(request: HttpRequest) -> None:
        guard.check_local(request, daemon.settings.allowed_origins)
        guard.check_bearer(request, token.read())

    return {
        ("GET", wire.STATUS_PATH): Route(guard.anyone, partial(_status, daemon)),
        ("POST", wire.SHUTDOWN_PATH): Route(owner, partial(_shut_down, daemon)),
        ("GET", wire.STREAM_PATH): Route(owner, sse.open_stream),
        ("POST", wire.MESSAGE_PATH): Route(owner, sse.post),
        ("POST", "/mcp"): Route(owner, streamable.post),
        ("DELETE", "/mcp"): Route(owner, streamable.delete),
        ("GET", pairing.SCRIPT_PATH): Route(partial(tab_socket.check, daemon), partial(tab_socket.script, daemon)),
        ("GET", pairing.SOCKET_PATH): Route(
            partial(tab_socket.check, daemon), partial(tab_socket.serve_socket, daemon)
        ),
        ("GET", "/mcp"): Route(owner, _no_standing_stream),
    }


def _status(daemon: Daemon, request: HttpRequest) -> Reply:
    status = {
        "product": wire.PRODUCT,
        "running": True,
        "version": __version__,
        "pid": os.getpid(),
        "sessionCount": daemon.workspaces.session_count(),
    }
    nonce = request.header(wire.NONCE_HEADER)
    if nonce:
        status["proof"] = token.proof(token.read(), nonce, daemon.settings.port)
    return json_reply(status)


def _shut_down(daemon: Daemon, request: HttpRequest) -> Reply:
    if request.query(wire.IF_IDLE) and (daemon.lifetime.is_busy or daemon.workspaces.session_count()):
        return empty_reply(409)
    if request.query(wire.DRAIN):
        daemon.lifetime.drain(wire.MAX_CALL_SECONDS)
    else:
        daemon.lifetime.end("stop")
    return empty_reply(202)


def _no_standing_stream(_request: HttpRequest) -> Reply:
    """Refuse a standing event stream. A daemon's tools never change, so it has nothing to send unasked."""
    return Reply(405, {"Allow": "POST, DELETE"}, [])
