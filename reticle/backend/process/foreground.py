"""`reticle run`: runs a command as if we were not there, and keeps its output.

The command keeps our stdin, our terminal and our process group, so keys, Ctrl-C and job control reach it untouched.
Only its output passes through us: through a terminal of our own where it would have gone to one, else through a pipe.
The command does not take our place with `exec`, as its last lines could then come after the shell's prompt.
"""

import os
import shutil
import signal
import subprocess
import sys
from typing import Any, List, Sequence

from reticle.backend.logs.spool import Spool
from reticle.backend.process.environment import environment_for, why_not_loaded
from reticle.backend.process.relay import Relay

_NOT_RUNNABLE, _NOT_FOUND, _SIGNALLED = 126, 127, 128


def run(command: Sequence[str], project: str, trace: bool, coverage: bool) -> int:
    """Return the command's exit code, or die of the signal that it died of."""
    warning = why_not_loaded(command) if trace else None
    if warning:
        print(f"reticle: {warning}", file=sys.stderr, flush=True)
    spool = Spool(project, os.getcwd(), os.path.basename(command[0]))
    outlets = [1] if _is_one_file(1, 2) else [1, 2]
    relays = [Relay(spool.stream(), outlet, as_terminal=os.isatty(outlet)) for outlet in outlets]
    options = {
        "stdout": relays[0].inlet,
        "stderr": relays[-1].inlet,
        "env": environment_for(spool.run, os.environ, trace, coverage),
        "close_fds": False,
    }
    try:
        child = _start(command, **options)
    except OSError as error:
        print(f"reticle: {command[0]} cannot be run: {error.strerror}. Check its name and your PATH.", file=sys.stderr)
        spool.discard()
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
    supervise = _supervise_on_windows if sys.platform == "win32" else _supervise
    return supervise(child, spool, relays)


def _start(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    if sys.platform == "win32":  # It finds npm.cmd only by its full name.
        return subprocess.Popen([shutil.which(command[0]) or command[0], *command[1:]], **options)
    from reticle.backend.process import signals

    return subprocess.Popen(command, preexec_fn=signals.hold(), **options)  # noqa: PLW1509 (no thread runs yet)


def _is_one_file(one: int, other: int) -> bool:
    """Return whether two descriptors lead to one place. Such streams must share a relay, or their order is lost."""
    try:
        return sys.platform != "win32" and os.path.samestat(os.fstat(one), os.fstat(other))
    except OSError:
        return True


def _supervise(child: "subprocess.Popen[bytes]", spool: Spool, relays: List[Relay]) -> int:
    from reticle.backend.process import signals
    from reticle.backend.process.carrier import Carrier

    def resize() -> None:
        # The command had this signal too, but before its own terminal had the new size.
        changed = [relay.copy_size() for relay in relays]
        if any(changed):
            os.killpg(os.getpgrp(), signal.SIGWINCH)

    carrier = Carrier(spool, relays, child.pid)
    code = signals.pass_on_until_exit(child, resize)
    for relay in relays:
        os.close(relay.inlet)
    carrier.finish(code)
    if code < 0:
        signals.die_of(-code)
    return code if code >= 0 else _SIGNALLED - code


def _supervise_on_windows(child: "subprocess.Popen[bytes]", spool: Spool, relays: List[Relay]) -> int:
    """Return the exit code. Windows cannot fork, so the output is carried here and ends with the command."""
    signal.signal(signal.SIGINT, lambda *_: None)  # The console tells each of its processes of Ctrl-C.
    for relay in relays:
        relay.start()
    spool.announce()
    code = child.wait()
    for relay in relays:
        relay.drain()
    spool.note_exit(code)
    return code
