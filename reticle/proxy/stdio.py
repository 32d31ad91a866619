"""The proxy's own stdin and stdout. Both block in pool threads, as a non-blocking mode would reach other processes."""

import os
import select
from typing import Any, List, Optional

from gevent import monkey
from gevent.event import Event
from gevent.os import tp_read, tp_write

from reticle.host import system
from reticle.mcp import jsonrpc

_CHUNK_BYTES = 2**16
_MAX_BACKLOG_BYTES = 32 * 2**20


def read_chunk() -> bytes:
    """Return the next bytes from stdin, or none at its end."""
    try:
        return bytes(tp_read(0, _CHUNK_BYTES))
    except BlockingIOError:  # The editor handed us a non-blocking descriptor.
        select.select([0], [], [])
        return read_chunk()
    except OSError:
        return b""


class Output:
    """The only writer of stdout. It takes the descriptor for itself, so a stray print goes to stderr."""

    def __init__(self) -> None:
        self._descriptor = os.dup(1)
        os.dup2(2, 1)
        system.make_binary(0)
        system.make_binary(self._descriptor)
        self._lines: List[bytes] = []
        self._backlog = 0
        self._has_lines = Event()
        self._drained = Event()
        self._drained.set()

    def send(self, message: Any) -> None:
        line = jsonrpc.encode(message) + b"\n"
        self._lines.append(line)
        self._backlog += len(line)
        self._drained.clear()
        self._has_lines.set()

    def write_until_closed(self) -> None:
        while True:
            self._has_lines.wait()
            self._has_lines.clear()
            data, self._lines = b"".join(self._lines), []
            try:
                self._write(memoryview(data))
            except OSError:
                return
            self._backlog -= len(data)
            if not self._lines:
                self._drained.set()

    def wait_until_written(self, seconds: Optional[float] = None) -> None:
        self._drained.wait(seconds)

    def wait_for_room(self) -> None:
        """Hold back the reader of stdin while the editor is far behind with our replies."""
        if self._backlog > _MAX_BACKLOG_BYTES:
            self._drained.wait()

    def is_closed(self) -> bool:
        """Return whether the editor has closed its end, as far as that shows without writing."""
        if not hasattr(select, "POLLHUP"):
            return False
        poll = monkey.get_original("select", "poll")()
        poll.register(self._descriptor, 0)
        return any(events & (select.POLLERR | select.POLLHUP) for _, events in poll.poll(0))

    def _write(self, data: memoryview) -> None:
        while data:
            try:
                data = data[tp_write(self._descriptor, data) :]
            except BlockingIOError:
                select.select([], [self._descriptor], [])
