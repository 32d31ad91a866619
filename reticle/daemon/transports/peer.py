"""One client of the daemon. Each of its tool calls is a greenlet, and cancelling the call kills that."""

from typing import TYPE_CHECKING, Any, Dict, Optional

import gevent

from reticle import __version__, log, settings, tools
from reticle.daemon import wire
from reticle.daemon.state import Daemon
from reticle.errors import ReticleError
from reticle.mcp import jsonrpc
from reticle.mcp.conversation import Conversation, Exchange, internal_error
from reticle.mcp.jsonrpc import Message, RpcError

if TYPE_CHECKING:
    from reticle.workspace import Caller


class Peer(Conversation):
    def __init__(self, daemon: Daemon) -> None:
        super().__init__(tools.INSTRUCTIONS, tools.catalog())
        self.legacy_methods[wire.JOIN] = self._join
        self._daemon = daemon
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
        if self._caller:
            self._caller.leave()

    def _run(self, call: Exchange) -> None:
        try:
            with self._daemon.lifetime.busy():
                caller = self._daemon.own_caller() if self._caller is None else self._caller
                self.answer(call, {"result": tools.call(caller, call.tool, call.arguments, _seconds_for(call))})
        except Exception:
            log.crash(call.tool)
        finally:
            self._running.pop(call, None)
            if self.is_open(call.request.id):
                self.answer(call, internal_error())

    def _join(self, exchange: Exchange) -> Message:
        fields = exchange.request.params.get("settings")
        if not isinstance(fields, dict) or "project" not in fields:
            raise RpcError(jsonrpc.INVALID_PARAMS, f'{wire.JOIN} takes "settings", with a "project" in them.')
        resumed = exchange.request.params.get("lastCalled") not in (None, self._daemon.instance)
        try:
            self._caller = self._daemon.join(settings.from_wire(fields), resumed)
        except ReticleError as error:
            raise RpcError(jsonrpc.INVALID_PARAMS, error.message) from None
        self._caller.holds_leases = exchange.request.params.get("holdsLeases") is True
        return {"version": __version__, "instance": self._daemon.instance}


def _seconds_for(call: Exchange) -> float:
    asked = call.request.meta.get(wire.SECONDS_KEY)
    if isinstance(asked, (int, float)) and 0 < asked < wire.MAX_CALL_SECONDS:
        return asked
    return wire.MAX_CALL_SECONDS
