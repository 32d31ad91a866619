"""The entry point. It patches gevent and hands over; importing the package patches nothing."""

import sys

from reticle import cli, green


def main() -> None:
    invocation = cli.parse(sys.argv[1:])
    cli.give_daemon_a_head_start(invocation)
    if invocation.command != "run":  # It stays beside the user's server, and is kept light.
        green.patch()
    sys.exit(cli.run(invocation))


if __name__ == "__main__":
    main()
