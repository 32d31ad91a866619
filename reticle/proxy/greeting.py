"""Answers the editor's first requests, up to the tool list, before gevent loads. That takes longer than all else.

It stops at anything unusual, and leaves that to the proxy, which is also told what has been answered.
"""

import contextlib
import json
import os
import select
import signal
from typing import Any, List

from reticle import tools
from reticle.base.deadline import Deadline
from reticle.mcp import jsonrpc
from reticle.mcp.conversation import Conversation, Exchange
from reticle.mcp.jsonrpc import Message

_OPENING_METHODS = ("initialize", "notifications/initialized", "server/discover", "tools/list")
_SECONDS = 0.15
_MAX_BYTES = 2**14


class ToolLister(Conversation):
    """A conversation that knows the tools, and cannot call them."""

    def __init__(self, flat_schemas: bool) -> None:
        super().__init__(tools.INSTRUCTIONS, tools.catalog())
        self._flat_schemas = flat_schemas

    def list_tools(self, exchange: Exchange) -> Message:
        listed = super().list_tools(exchange)
        return {**listed, "tools": tools.flattened(self.catalog)} if self._flat_schemas else listed


class Greeting:
    def __init__(self) -> None:
        self.answered: List[bytes] = []  # The lines that have had their replies.
        self.unread = b""  # What came after them.

    def exchange(self, flat_schemas: bool) -> None:
        """Read and answer until the tool list is out, or for a moment. This never raises."""
        with contextlib.suppress(Exception):  # Windows, for one, cannot select on stdin.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: os._exit(0))
            if os.get_blocking(1):
                self._answer_opening(ToolLister(flat_schemas))

    def _answer_opening(self, conversation: Conversation) -> None:
        deadline = Deadline(_SECONDS)
        while len(self.answered) < len(_OPENING_METHODS):
            if not self._has_line(deadline):
                return
            line, _, rest = self.unread.partition(b"\n")
            method = json.loads(line)["method"]
            if method not in _OPENING_METHODS:
                return
            self.answered.append(line)
            self.unread = rest
            conversation.receive_bytes(line, _write)
            if method == "tools/list":
                return

    def _has_line(self, deadline: Deadline) -> bool:
        """Read until a whole line is there, and return whether one came in time."""
        while b"\n" not in self.unread:
            is_ready = len(self.unread) < _MAX_BYTES and select.select([0], [], [], deadline.left)[0]
            chunk = os.read(0, _MAX_BYTES) if is_ready else b""
            if not chunk:
                return False
            self.unread += chunk
        return True


def _write(message: Any) -> None:
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(jsonrpc.encode(message) + b"\n")
