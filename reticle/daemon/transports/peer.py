"""One client of the daemon. Each of its tool calls is a greenlet, and cancelling the call kills that."""

import time
from typing import TYPE_CHECKING, Any, Dict, Optional

import gevent

from reticle import __version__, settings, tools
from reticle.base.errors import ReticleError
from reticle.daemon import wire
from reticle.daemon.state import Daemon
from reticle.host import log
from reticle.mcp import jsonrpc
from reticle.mcp.conversation import Conversation, Exchange, internal_error
from reticle.mcp.jsonrpc import Message, RpcError
from reticle.model.client import ClientKind

if TYPE_CHECKING:
    from reticle.workspace import Caller


class Peer(Conversation):
    def __init__(self, daemon: Daemon, is_session: bool = True) -> None:
        super().__init__(tools.INSTRUCTIONS, tools.catalog())
        self.legacy_methods[wire.JOIN] = self._join
        self.called_at = time.monotonic()
        self._daemon = daemon
        self._is_session = is_session
        self._caller: Optional[Caller] = None
        self._running: Dict[Exchange, Any] = {}

    def start_call(self, call: Exchange) -> None:
        if not tools.exists(call.tool):
            message = f"Unknown tool {call.tool[:80]!r}. Call reticle_tools to see every tool."
            raise RpcError(jsonrpc.INVALID_PARAMS, message)
        if self._daemon.lifetime.end_reason:
            self.cancel(call.request.id)  # The farewell will not name it, so its sender knows that it never ran.
        else:
            self._running[call] = gevent.spawn(self._run, call)

    def cancel_call(self, call: Exchange) -> None:
        greenlet = self._running.pop(call, None)
        if greenlet is not None:
            greenlet.kill(block=False)

    def leave(self) -> None:
        self.cancel_all()
        caller, self._caller = self._caller, None
        if caller:
            caller.leave()

    def _own_caller(self) -> "Caller":
        """Return this peer's caller. One that brought no settings has the daemon's."""
        if not self._is_session:
            return self._daemon.own_caller()
        if self._caller is None:
            self._caller = self._daemon.join(self._daemon.settings, ClientKind.EDITOR)
        return self._caller

    def _run(self, call: Exchange) -> None:
        try:
            with self._daemon.lifetime.busy():
                self.called_at = time.monotonic()
                caller = self._own_caller()
                self.answer(call, {"result": tools.call(caller, call.tool, call.arguments, _seconds_for(call))})
        except Exception:
            log.crash(call.tool)
        finally:
            self._running.pop(call, None)
            if self.is_open(call.request.id):
                self.answer(call, internal_error())

    def _join(self, exchange: Exchange) -> Message:
        params = exchange.request.params
        fields = params.get("settings")
        client = next((kind for kind in ClientKind if kind.value == params.get("client")), None)
        if not isinstance(fields, dict) or "project" not in fields or client is None or "version" not in params:
            wanted = f'{wire.JOIN} takes "client", "version", and "settings" with a "project" in them'
            raise RpcError(jsonrpc.INVALID_PARAMS, f"{wanted}. If reticle was upgraded, reconnect the editor.")
        # A shell cannot say whether it has called before, so the pages that it has just ended may have been its own.
        resumed = params.get("lastCalled") not in (None, self._daemon.instance) or (
            client is ClientKind.SHELL and bool(params.get("replaced"))
        )
        try:
            joined = self._daemon.join(settings.from_wire(fields), client, resumed)
        except ReticleError as error:
            raise RpcError(jsonrpc.INVALID_PARAMS, error.message) from None
        if self._caller:
            self._caller.leave()
        self._caller = joined
        joined.notice = _notice(params)
        return {"version": __version__, "instance": self._daemon.instance}


def _notice(joining: Message) -> str:
    """Return what a client must be told of versions."""
    if joining.get("replaced"):
        return (
            f"the daemon of version {joining['replaced']} was replaced by {__version__}. "
            "Its pages were closed, and are opened again without their logins, mocks or recordings"
        )
    if joining["version"] != __version__:
        return (
            f"version {__version__} answers, and this client is {joining['version']}. "
            "Reconnect the editor to get the newer tools"
        )
    return ""


def _seconds_for(call: Exchange) -> float:
    asked = call.request.meta.get(wire.SECONDS_KEY)
    if isinstance(asked, (int, float)) and 0 < asked < wire.MAX_CALL_SECONDS:
        return asked
    return wire.MAX_CALL_SECONDS
