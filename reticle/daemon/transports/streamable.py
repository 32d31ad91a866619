"""MCP over Streamable HTTP, in both eras: each POST carries its own reply.

A reply is plain JSON unless the request wants progress or a subscription, since clients cap the size of an event.
"""

import base64
import os
import re
import time
from collections import OrderedDict
from typing import Any, Dict, List, Optional

import gevent
from gevent.event import AsyncResult

from reticle.daemon.http.event_stream import EventStream
from reticle.daemon.http.web import HttpError, HttpRequest, Reply, empty_reply, json_reply
from reticle.daemon.state import Daemon
from reticle.daemon.transports.peer import Peer
from reticle.mcp import eras, jsonrpc
from reticle.mcp.jsonrpc import Request, RpcError

_SESSION_HEADER = "Mcp-Session-Id"
_VERSION_HEADER = "MCP-Protocol-Version"
_MAX_SESSIONS = 256
# Clients often leave without a DELETE, so a session that makes no call for this long passes its page on.
_IDLE_SECONDS = 1800


class StreamableTransport:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._sessions: OrderedDict[str, Peer] = OrderedDict()  # The least recently used comes first.
        self._streaming: Dict[EventStream, Peer] = {}

    def post(self, http: HttpRequest) -> Reply:
        payload = None
        try:
            payload = jsonrpc.decode(http.body(jsonrpc.MAX_MESSAGE_BYTES))
            is_single = not isinstance(payload, list) and not jsonrpc.is_response(payload)
            request = jsonrpc.read_request(payload) if is_single else None
            if request is not None and (eras.is_modern(request) or _says_modern(http)):
                return self._post_modern(http, request, payload)
        except RpcError as error:
            return json_reply(jsonrpc.response(jsonrpc.id_of(payload), error.outcome()), 400)
        if request is not None and request.id is not None and request.method == "initialize":
            return self._begin_session(http, request, payload)
        return self._exchange(http, self._sessions[self._session_of(http)], request, payload)

    def delete(self, http: HttpRequest) -> Reply:
        self._sessions.pop(self._session_of(http)).leave()
        return empty_reply(200)

    def report_progress(self) -> None:
        for peer in set(self._streaming.values()):
            peer.report_progress()

    def dismiss_idle(self) -> None:
        for peer in self._sessions.values():
            if time.monotonic() - peer.called_at > _IDLE_SECONDS and not peer.open_calls():
                peer.leave()

    def _post_modern(self, http: HttpRequest, request: Request, payload: Any) -> Reply:
        if request.id is None:
            return empty_reply(202)
        eras.check_meta(request)
        _check_headers(http, request)
        eras.check_version(request)
        return self._exchange(http, Peer(self._daemon, is_session=False), request, payload)

    def _begin_session(self, http: HttpRequest, request: Request, payload: Any) -> Reply:
        session = os.urandom(16).hex()
        self._sessions[session] = peer = Peer(self._daemon)
        if len(self._sessions) > _MAX_SESSIONS:
            self._sessions.popitem(last=False)[1].leave()
        reply = self._exchange(http, peer, request, payload)
        reply.headers[_SESSION_HEADER] = session
        return reply

    def _session_of(self, http: HttpRequest) -> str:
        session = http.header(_SESSION_HEADER)
        if _says_modern(http):
            raise HttpError(400, f"{_VERSION_HEADER} must be one of {', '.join(eras.LEGACY_VERSIONS)} in a session.")
        if not session:
            raise HttpError(400, f"Send the {_SESSION_HEADER} header that `initialize` returned.")
        if session not in self._sessions:
            raise HttpError(404, "This session has ended. Send `initialize` again.")
        self._sessions.move_to_end(session)
        return session

    def _exchange(self, http: HttpRequest, peer: Peer, request: Optional[Request], payload: Any) -> Reply:
        modern = request is not None and eras.is_modern(request)
        if request is not None and request.id is not None and _wants_events(request):
            return self._stream(http, peer, payload, modern)
        response = _await_response(http, peer, payload)
        if modern:  # Only in this era is a disconnect a cancellation.
            peer.cancel_all()
        return empty_reply(202) if response is None else json_reply(response, _status_of(response, modern))

    def _stream(self, http: HttpRequest, peer: Peer, payload: Any, modern: bool) -> Reply:
        def forget() -> None:
            del self._streaming[stream]
            if modern:
                peer.cancel_all()

        stream = EventStream(http, on_close=forget)
        self._streaming[stream] = peer
        peer.receive(payload, stream.send, on_settled=stream.end)
        return stream.reply()


def _await_response(http: HttpRequest, peer: Peer, payload: Any) -> Any:
    """Return None if there is nothing to answer, or nobody left to read it."""
    sent: List[Any] = []
    settled = AsyncResult()
    peer.receive(payload, sent.append, on_settled=settled.set)
    if not settled.ready():
        hangup = gevent.spawn(http.wait_for_hangup)
        gevent.wait([settled, hangup], count=1)
        hangup.kill()
    return sent[-1] if sent and settled.ready() and "method" not in sent[-1] else None


def _says_modern(http: HttpRequest) -> bool:
    return http.header(_VERSION_HEADER) not in (None, *eras.LEGACY_VERSIONS)


def _wants_events(request: Request) -> bool:
    if request.method == "subscriptions/listen":
        return eras.is_modern(request)
    return request.method == "tools/call" and "progressToken" in request.meta


def _status_of(response: Any, modern: bool) -> int:
    code = response.get("error", {}).get("code") if isinstance(response, dict) else None
    if code == jsonrpc.INVALID_REQUEST:
        return 400
    return 404 if modern and code == jsonrpc.METHOD_NOT_FOUND else 200


def _check_headers(http: HttpRequest, request: Request) -> None:
    expected = {_VERSION_HEADER: request.meta[eras.VERSION_KEY], "Mcp-Method": request.method}
    if request.method == "tools/call":
        expected["Mcp-Name"] = request.params.get("name")
    for name, value in expected.items():
        found = http.header(name)
        if found is None or _unwrap(found) != value:
            raise RpcError(jsonrpc.HEADER_MISMATCH, f"The {name} header must be present and equal to the body's value.")


def _unwrap(value: str) -> Optional[str]:
    wrapped = re.fullmatch(r"=\?base64\?(.*)\?=", value)
    try:
        return base64.b64decode(wrapped.group(1), validate=True).decode() if wrapped else value
    except ValueError:
        return None
