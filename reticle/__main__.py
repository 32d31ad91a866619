"""The entry point. It patches gevent and hands over; importing the package patches nothing."""

import sys

from reticle import cli
from reticle.host import green

# `mcp` patches later, `run` stays beside the user's server, and the others would spend most of their time loading it.
_WITHOUT_GEVENT = ("mcp", "run", "call", "status", "proof", "gate", "help", "version")


def main() -> None:
    invocation = cli.parse(sys.argv[1:])
    if invocation.command not in _WITHOUT_GEVENT:
        green.patch()
    elif invocation.command == "call":  # It speaks plain HTTP on loopback.
        with green.standing_in_for("ssl"):
            import http.client  # noqa: F401
    sys.exit(cli.run(invocation))


if __name__ == "__main__":
    main()
