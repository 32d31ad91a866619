"""The proxy's side of the conversation with the editor. It answers all but tool calls, which go into the ledger."""

import os
import time
from typing import Callable, Optional

from gevent.event import Event

from reticle import tools
from reticle.base.errors import ReticleError
from reticle.mcp import jsonrpc, roots
from reticle.mcp.conversation import Exchange, Send
from reticle.mcp.jsonrpc import Message, Request
from reticle.proxy.greeting import ToolLister
from reticle.proxy.ledger import Ledger
from reticle.tools import content

_ROOTS_ID = "reticle-roots"
_ROOTS_SECONDS = 3.0


class Editor(ToolLister):
    def __init__(self, send: Send, ask_for_roots: bool, flat_schemas: bool = False) -> None:
        super().__init__(flat_schemas)
        self.ledger: Ledger[Exchange] = Ledger()
        self.root: Optional[str] = None
        self.on_new_root: Callable[[], None] = lambda: None
        self.has_work = Event()  # Set whenever the ledger may have something new for the daemon.
        self._send = send
        self._ask_for_roots = ask_for_roots
        self._roots_came = Event()

    def start_call(self, call: Exchange) -> None:
        self.ledger.add(call, tools.is_read_only(call.tool, call.arguments), time.monotonic())
        self.has_work.set()

    def cancel_call(self, call: Exchange) -> None:
        self.ledger.cancel(call)
        self.has_work.set()

    def fail(self, call: Exchange, error: ReticleError) -> None:
        self.answer(call, {"result": content.of_error(error)})

    def on_notification(self, notification: Request) -> None:
        if self._has_roots() and notification.method in (
            "notifications/initialized",
            "notifications/roots/list_changed",
        ):
            self._send(jsonrpc.request(_ROOTS_ID, "roots/list", {}))

    def on_response(self, response: Message) -> None:
        if response.get("id") != _ROOTS_ID:
            return
        root = next(filter(os.path.isdir, roots.local_paths(response)), self.root)
        if root != self.root:
            self.root = root
            self.on_new_root()
        self._roots_came.set()

    def wait_for_root(self) -> None:
        """Wait a moment, once, for an editor that can say which folder it has open."""
        if self._has_roots():
            self._roots_came.wait(_ROOTS_SECONDS)
            self._roots_came.set()

    def _has_roots(self) -> bool:
        return self._ask_for_roots and "roots" in self.client_capabilities
