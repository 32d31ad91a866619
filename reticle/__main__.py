"""The entry point. It patches gevent and hands over; importing the package patches nothing."""

import contextlib
import os
import sys

from reticle.base.loading import without_collections

# `mcp` patches later, `run` stays beside the user's server, and the others would spend most of their time loading it.
_WITHOUT_GEVENT = ("mcp", "run", "call", "status", "proof", "gate", "help", "version")


def main() -> None:
    with without_collections():
        from reticle import cli

        invocation = cli.parse(sys.argv[1:])
        if invocation.command not in _WITHOUT_GEVENT:
            from reticle.host import green

            green.patch()
    code = cli.run(invocation)
    if invocation.command == "call":
        _exit_at_once(code)
    sys.exit(code)


def _exit_at_once(code: int) -> None:
    """Exit without taking the interpreter apart, which is a tenth of a call. Output that is stuck is left to Python."""
    with contextlib.suppress(OSError, AttributeError):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


if __name__ == "__main__":
    main()
