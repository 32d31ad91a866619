"""How a client starts a daemon: `python -m reticle.daemon PORT`, with the settings as JSON on stdin.

The port is taken before anything heavy loads. That makes it the lock, so the losers of a race cost little,
and clients queue on it instead of polling.
"""

import errno
import json
import socket
import sys

from reticle import settings
from reticle.base.loading import without_collections
from reticle.daemon import wire
from reticle.daemon.identity import pidfile
from reticle.host import green, system


def main() -> None:
    handed_over = settings.from_wire(json.load(sys.stdin))
    try:
        descriptor = system.listen(handed_over.port).detach()
    except OSError as error:
        sys.exit(wire.EXIT_PORT_TAKEN if error.errno == errno.EADDRINUSE else f"Cannot listen: {error.strerror}.")
    with without_collections():
        identity = pidfile.claim(handed_over.port)
        green.patch()

        from reticle.browser.launch import prelaunch

        prelaunch.begin(handed_over)

    from reticle.daemon.server import serve

    serve(socket.socket(fileno=descriptor), identity, handed_over)


if __name__ == "__main__":
    main()
