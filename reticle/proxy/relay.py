"""Carrying calls over one connection, until it ends."""

import time
from typing import Optional, Set

import gevent
from gevent.event import Event
from gevent.pool import Group

from reticle.daemon import wire
from reticle.link.connection import Connection
from reticle.link.session import outcome_unknown
from reticle.mcp import jsonrpc
from reticle.mcp.conversation import Exchange
from reticle.mcp.jsonrpc import Message
from reticle.proxy.editor import Editor
from reticle.proxy.ledger import Entry

# What a tool leaves of a call's time, for its own partial result to get back before the deadline.
_RETURN_SECONDS = 2.0
# When sending fails first, replies and a farewell may still be on the stream.
_DRAIN_SECONDS = 0.5


class Relay:
    def __init__(self, editor: Editor, connection: Connection, stop: Event) -> None:
        self.has_sent_calls = False
        self._editor = editor
        self._connection = connection
        self._stop = stop
        self._has_ended = False
        self._interrupted: Optional[Set[int]] = None

    @property
    def was_dismissed(self) -> bool:
        """Return whether the daemon ended the connection on purpose."""
        return self._interrupted is not None

    def run(self) -> None:
        """Return when the connection has ended or `stop` is set, with no call left in flight."""
        loops = Group()
        try:
            reader = loops.spawn(self._read)
            gevent.wait([reader, loops.spawn(self._write), loops.spawn(self._connection.watch), self._stop], count=1)
            if not self._stop.is_set():
                reader.join(_DRAIN_SECONDS)
        finally:
            loops.kill()
            for entry in self._editor.ledger.disconnect(self._interrupted):
                self._editor.fail(entry.call, outcome_unknown(entry.call.tool))

    def _read(self) -> None:
        for message in self._connection.messages():
            if jsonrpc.is_response(message):
                call = self._editor.ledger.settle(message["id"])
                if call is not None:
                    self._editor.answer(call, jsonrpc.outcome_of(message))
                if len(self._editor.ledger):
                    self._editor.has_work.set()
            elif message.get("method") == wire.FAREWELL:
                self._interrupted = set(message["params"]["interrupted"])
                break
        self._has_ended = True  # The writer may run again before it is killed.

    def _write(self) -> None:
        ledger = self._editor.ledger
        while True:
            self._editor.wait_for_root()
            if self._stop.is_set() or self._has_ended:
                return
            self._editor.has_work.clear()
            for serial in ledger.take_abandoned():
                self._connection.send(jsonrpc.notification("notifications/cancelled", {"requestId": serial}))
            for entry in iter(ledger.take_next, None):
                self.has_sent_calls = True
                self._connection.send(_request_for(entry))
            self._editor.has_work.wait()


def _request_for(entry: Entry[Exchange]) -> Message:
    seconds = max(0.1, round(entry.deadline - time.monotonic() - _RETURN_SECONDS, 1))
    params = {"name": entry.call.tool, "arguments": entry.call.arguments, "_meta": {wire.SECONDS_KEY: seconds}}
    return jsonrpc.request(entry.serial, "tools/call", params)
