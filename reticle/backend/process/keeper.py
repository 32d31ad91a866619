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


class Order(NamedTuple):
    """What the starter writes on the keeper's stdin, as one line of JSON."""

    command: str
    coverage: bool
    environment: Dict[str, str]
    project: str
    run: str  # Its id.
    starter: processes.Identity
    trace: bool


def main() -> None:
    order = Order(**json.loads(sys.stdin.readline()))
    spool = Spool(order.project, order.project, "--app", order.run, order.starter)
    # Most runtimes write line by line only to a terminal.
    relay = Relay(spool.stream(), None, as_terminal=True)
    spool.announce()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())
    environment = environment_for(spool.run, order.environment, order.trace, order.coverage)
    try:
        child = subprocess.Popen(
            order.command,
            shell=True,
            cwd=order.project,
            env={**environment, MARK: order.run},
            stdin=subprocess.PIPE,  # Vite and others exit when theirs ends.
            stdout=relay.inlet,
            stderr=relay.inlet,
            **system.detached(),
        )
        relay.start()
        threading.Thread(target=_report_exit, args=(child, relay, spool), daemon=True).start()
        sys.stdin.read()
    finally:
        processes.end_marked(MARK, order.run, also_below=os.getpid())


def _report_exit(child: "subprocess.Popen[bytes]", relay: Relay, spool: Spool) -> None:
    """A command that succeeds may have left the server running behind it."""
    code = child.wait()
    if code == 0:
        relay.join()
    relay.drain()
    spool.note_exit(code)


if __name__ == "__main__":
    main()
