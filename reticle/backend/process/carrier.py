"""The process that carries the output of `reticle run`'s command. For POSIX systems.

It has a session of its own and lasts until the last writer has gone, so a child that outlives the command can print.
"""

import contextlib
import os
import signal
import socket
from typing import List

from reticle.backend.logs.spool import Spool
from reticle.backend.process.relay import Relay


class Carrier:
    def __init__(self, spool: Spool, relays: List[Relay], command_pid: int) -> None:
        """Fork it. The relays' sources are then its alone."""
        self._control, theirs = socket.socketpair()
        if os.fork() == 0:
            try:
                self._control.close()
                _carry(theirs, spool, relays, command_pid)
            finally:
                os._exit(0)
        theirs.close()
        for relay in relays:
            relay.close_source()

    def finish(self, code: int) -> None:
        """Tell it the command's exit code, and wait until all that the command wrote has been passed on."""
        with self._control, contextlib.suppress(OSError):
            self._control.sendall(str(code).encode())
            self._control.recv(1)


def _carry(control: socket.socket, spool: Spool, relays: List[Relay], command_pid: int) -> None:
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for relay in relays:
        relay.start()
    try:
        spool.announce()
        code = int(control.recv(16) or _kill(command_pid))
        for relay in relays:
            relay.drain()
        if any(relay.is_open for relay in relays):
            control.close()
    finally:  # Whatever has gone wrong here, the server can still print.
        for relay in relays:
            relay.join()
    spool.note_exit(code)


def _kill(command_pid: int) -> int:
    """Kill the command and return its exit code. `reticle run` was killed, and could not pass that signal on."""
    with contextlib.suppress(OSError):
        os.kill(command_pid, signal.SIGKILL)
    return -signal.SIGKILL
