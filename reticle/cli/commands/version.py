"""`reticle version`."""

from reticle import __version__
from reticle.cli.invocation import Invocation


def run(_invocation: Invocation) -> int:
    print(__version__)
    return 0
