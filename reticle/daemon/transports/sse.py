"""MCP over HTTP+SSE, which reticle's own clients use: one stream carries every reply to what is posted beside it."""

import os
from typing import Dict, Tuple

from reticle.daemon import wire
from reticle.daemon.http.event_stream import EventStream
from reticle.daemon.http.web import HttpError, HttpRequest, Reply, empty_reply
from reticle.daemon.state import Daemon
from reticle.daemon.transports.peer import Peer
from reticle.mcp import jsonrpc

# Escaping can make a message six times as long as it was on the proxy's stdin.
_MAX_LINE_BYTES = 7 * jsonrpc.MAX_MESSAGE_BYTES


class SseTransport:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._sessions: Dict[str, Tuple[Peer, EventStream]] = {}

    def open_stream(self, request: HttpRequest) -> Reply:
        session = os.urandom(16).hex()
        peer = Peer(self._daemon)
        stream = EventStream(request, on_close=lambda: self._sessions.pop(session)[0].leave())
        self._sessions[session] = peer, stream
        stream.send_event(b"endpoint", f"{wire.MESSAGE_PATH}?sessionId={session}".encode())
        return stream.reply()

    def post(self, request: HttpRequest) -> Reply:
        session = request.query("sessionId") or ""
        self._find(session)
        is_lines = request.header("Content-Type") == wire.LINES_TYPE
        messages = request.lines(_MAX_LINE_BYTES) if is_lines else [request.body(jsonrpc.MAX_MESSAGE_BYTES)]
        for message in messages:
            peer, stream = self._find(session)  # It may have ended while the message was awaited.
            peer.receive_bytes(message, stream.send)
        return empty_reply(202)

    def report_progress(self) -> None:
        for peer, _ in self._sessions.values():
            peer.report_progress()

    def close(self) -> None:
        """Tell each client which of its calls are cut short, and wait briefly for that to be written."""
        sessions = list(self._sessions.values())
        for peer, stream in sessions:
            interrupted = [call.request.id for call in peer.open_calls()]
            peer.cancel_all()
            stream.send(jsonrpc.notification(wire.FAREWELL, {"interrupted": interrupted}))
            stream.end()
        for _, stream in sessions:
            stream.wait_until_closed(1 / len(sessions))

    def _find(self, session: str) -> Tuple[Peer, EventStream]:
        if session not in self._sessions:
            raise HttpError(404, f"No such session. Open {wire.STREAM_PATH} and post to the endpoint that it names.")
        return self._sessions[session]
