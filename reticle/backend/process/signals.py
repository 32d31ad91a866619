"""Passes on the signals that `reticle run` gets, unless the command has had them too. For POSIX systems.

A signal does not say whether it was sent to one process or to its whole group. So a witness waits in the group:
what reaches it as well was sent to all of us.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from typing import Callable

_PASSED_ON = {signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2}
_AWAITED = {*_PASSED_ON, signal.SIGCHLD, signal.SIGWINCH}
_SPREAD_SECONDS = 0.05  # A supervisor may signal each process in turn.

# Reads a signal's number, and answers whether that one has just come. It starts with the signals blocked.
_WITNESS = """
import os, signal, sys, time
heard = {}
def hear(number, frame):
    heard[number] = time.monotonic()
numbers = [int(word) for word in sys.argv[1:]]
for number in numbers:
    signal.signal(number, hear)
signal.pthread_sigmask(signal.SIG_UNBLOCK, numbers)
for asked in iter(lambda: os.read(0, 1), b""):
    os.write(1, b"y" if heard.pop(asked[0], -9) > time.monotonic() - 2 else b"n")
"""


def hold() -> Callable[[], object]:
    """Keep signals waiting for `pass_on_until_exit`. Return what undoes that, for the command's process to call."""
    signal.signal(signal.SIGCHLD, lambda *_: None)  # Some systems discard a blocked signal that has no handler.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
    return lambda: signal.pthread_sigmask(signal.SIG_SETMASK, before)


def pass_on_until_exit(child: "subprocess.Popen[bytes]", on_resize: Callable[[], None]) -> int:
    """Return the command's exit code, once it has one."""
    with _start_witness() as witness:
        while child.poll() is None:
            number = signal.sigwait(_AWAITED)
            if number == signal.SIGWINCH:
                on_resize()
            elif number in _PASSED_ON:
                _pass_on(number, child, witness)
        witness.kill()
    return child.returncode


def die_of(number: int) -> None:
    """End this process as the command ended."""
    with contextlib.suppress(OSError):
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])


def _start_witness() -> "subprocess.Popen[bytes]":
    """Start the witness.

    Its command line does not name reticle, so `pkill reticle` is not taken for a signal to the group.
    """
    command = [os.path.realpath(sys.executable), "-ISc", _WITNESS, *(str(int(number)) for number in _PASSED_ON)]
    return subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _pass_on(number: int, child: "subprocess.Popen[bytes]", witness: "subprocess.Popen[bytes]") -> None:
    time.sleep(_SPREAD_SECONDS)
    if number in signal.sigpending():  # `timeout` signals its child and then the group, which is one request to end.
        signal.sigwait([number])
    with contextlib.suppress(ProcessLookupError):
        if not (_has_heard(witness, number) and os.getpgid(child.pid) == os.getpgrp()):
            child.send_signal(number)


def _has_heard(witness: "subprocess.Popen[bytes]", number: int) -> bool:
    assert witness.stdin is not None and witness.stdout is not None
    with contextlib.suppress(OSError):
        witness.stdin.write(bytes([number]))
        return witness.stdout.read(1) == b"y"
    return False
