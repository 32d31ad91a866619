"""The proxy's own stdin and stdout. They stay blocking, as a non-blocking mode would reach other processes.

An editor's pipe or socket is waited for until it is ready. Anything else, and all on Windows, blocks in a pool thread.
"""

import os
import select
import stat
import sys
from typing import Any, List

from gevent import monkey
from gevent.event import Event
from gevent.os import tp_read, tp_write
from gevent.socket import wait_read, wait_write

from reticle.host import system
from reticle.mcp import jsonrpc

_CHUNK_BYTES = 2**16
_MAX_BACKLOG_BYTES = 32 * 2**20


def read_chunk() -> bytes:
    """Return the next bytes from stdin, or none at its end."""
    try:
        return _read(0)
    except BlockingIOError:  # The editor handed us a non-blocking descriptor.
        select.select([0], [], [])
        return read_chunk()
    except OSError:
        return b""


def _read(descriptor: int) -> bytes:
    if not _can_wait_for(descriptor):
        return bytes(tp_read(descriptor, _CHUNK_BYTES))
    wait_read(descriptor)
    return os.read(descriptor, _CHUNK_BYTES)


def _write_some(descriptor: int, data: memoryview) -> int:
    """Return how many bytes were written. A pipe that is ready takes PIPE_BUF of them without blocking."""
    if not _can_wait_for(descriptor):
        return int(tp_write(descriptor, data))
    wait_write(descriptor)
    return os.write(descriptor, data[: select.PIPE_BUF])


def _can_wait_for(descriptor: int) -> bool:
    return sys.platform != "win32" and stat.S_IFMT(os.fstat(descriptor).st_mode) in (stat.S_IFIFO, stat.S_IFSOCK)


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

    def wait_until_written(self) -> None:
        self._drained.wait()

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
                data = data[_write_some(self._descriptor, data) :]
            except BlockingIOError:
                select.select([], [self._descriptor], [])
