"""`reticle run`: runs a command as if we were not there, and keeps its output.

The command keeps our stdin, our terminal and our process group, so keys, Ctrl-C and job control reach it untouched.
Only its output passes through us: through a terminal of our own where it would have gone to one, else through a pipe.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from typing import Any, List, Sequence

from reticle.app.coverage.python_server import environment_for
from reticle.app.output.spool import Spool
from reticle.app.process.relay import Relay

_FROM_KEYS = ("SIGINT", "SIGQUIT")
_PASSED_ON = (*_FROM_KEYS, "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
_NOT_RUNNABLE, _NOT_FOUND, _SIGNALLED = 126, 127, 128


def run(command: Sequence[str], project: str, coverage: bool) -> int:
    """Return the command's exit code, or die of the signal that it died of."""
    spool = Spool(project, os.getcwd(), os.path.basename(command[0]))
    outlets = [1] if _is_one_file(1, 2) else [1, 2]
    relays = [Relay(spool.stream(), outlet, as_terminal=os.isatty(outlet)) for outlet in outlets]
    # Windows finds npm.cmd only by its full name.
    program = shutil.which(command[0]) if sys.platform == "win32" else None
    try:
        child = subprocess.Popen(
            [program or command[0], *command[1:]],
            stdout=relays[0].inlet,
            stderr=relays[-1].inlet,
            env={"PYTHONUNBUFFERED": "1", **(environment_for(spool.run, os.environ) if coverage else os.environ)},
            close_fds=False,
        )
    except OSError as error:
        print(f"reticle: {command[0]} cannot be run: {error.strerror}. Check its name and your PATH.", file=sys.stderr)
        spool.discard()
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
    _pass_signals_on(child, relays)
    for relay in relays:
        relay.start()
    spool.announce()
    code = child.wait()
    for relay in relays:
        relay.drain()
    spool.note_exit(code)
    return code if code >= 0 else _die_of(-code)


def _is_one_file(one: int, other: int) -> bool:
    """Two streams to one place must go through one relay, or their order is lost."""
    try:
        return sys.platform != "win32" and os.path.samestat(os.fstat(one), os.fstat(other))
    except OSError:
        return True


def _pass_signals_on(child: "subprocess.Popen[bytes]", relays: List[Relay]) -> None:
    def pass_on(number: int, _frame: Any) -> None:
        if not (signal.Signals(number).name in _FROM_KEYS and _is_in_the_foreground()):
            child.send_signal(number)

    def resize(number: int, _frame: Any) -> None:
        # The command had this signal too, but before its own terminal had the new size.
        if any([relay.copy_size() for relay in relays]):  # noqa: C419
            os.killpg(os.getpgrp(), number)

    for name, handler in [*((name, pass_on) for name in _PASSED_ON), ("SIGWINCH", resize)]:
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), handler)


def _is_in_the_foreground() -> bool:
    """If so, a key's signal has gone to the command as well."""
    if sys.platform == "win32":
        return True
    with contextlib.suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _die_of(number: int) -> int:
    with contextlib.suppress(OSError):
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
    return _SIGNALLED + number
