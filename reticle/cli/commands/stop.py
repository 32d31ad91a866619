"""`reticle stop`: end the daemon and its browsers. Having none to end is not a failure."""

from reticle.cli.invocation import Invocation
from reticle.link import stopping


def run(invocation: Invocation) -> int:
    port = invocation.port()
    pid = stopping.stop(port)
    if not invocation.arguments["--quiet"]:
        print(f"Stopped reticle on port {port} (pid {pid})." if pid else f"reticle was not running on port {port}.")
    return 0
