"""`reticle help`."""

from reticle.cli import usage
from reticle.cli.invocation import Invocation


def run(_invocation: Invocation) -> int:
    print(usage.TEXT, end="")
    return 0
