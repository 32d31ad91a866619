"""The process that runs --app's command and keeps its output. It ends the command's whole tree when its stdin ends.

Its starter holds the other end of that, so the app goes with it even if it is killed.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from typing import Dict, NamedTuple

from reticle.backend.logs.spool import Spool
from reticle.backend.process.environment import environment_for
from reticle.backend.process.relay import Relay
from reticle.host import processes, system

MARK = "RETICLE_APP_RUN"  # In the environment of each of the app's processes, even one that has left its parent.


class AppSpec(NamedTuple):
    """What the starter writes on the keeper's stdin, as one line of JSON."""

    command: str
    coverage: bool
    environment: Dict[str, str]
    project: str
    run: str  # Its id.
    starter: processes.Identity
    trace: bool


def main() -> None:
    spec = AppSpec(**json.loads(sys.stdin.readline()))
    spool = Spool(spec.project, spec.project, "--app", spec.run, spec.starter)
    # Most runtimes write line by line only to a terminal.
    relay = Relay(spool.stream(), None, as_terminal=True)
    spool.announce()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())
    environment = environment_for(spool.run, spec.environment, spec.trace, spec.coverage)
    try:
        child = subprocess.Popen(
            spec.command,
            shell=True,
            cwd=spec.project,
            env={**environment, MARK: spec.run},
            stdin=subprocess.PIPE,  # Vite and others exit when theirs ends.
            stdout=relay.inlet,
            stderr=relay.inlet,
            **system.detached(),
        )
        relay.start()
        threading.Thread(target=_report_exit, args=(child, relay, spool), daemon=True).start()
        sys.stdin.read()
    finally:
        processes.end_marked(MARK, spec.run, also_below=os.getpid())


def _report_exit(child: "subprocess.Popen[bytes]", relay: Relay, spool: Spool) -> None:
    """Note the command's exit. One that succeeds may have left the server running, so its output is waited for."""
    code = child.wait()
    if code == 0:
        relay.join()
    relay.drain()
    spool.note_exit(code)


if __name__ == "__main__":
    main()
