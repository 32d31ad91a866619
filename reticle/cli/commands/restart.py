"""`reticle restart`: `stop`, then `serve`."""

from reticle.cli.commands import serve
from reticle.cli.invocation import Invocation
from reticle.link import stopping


def run(invocation: Invocation) -> int:
    stopping.stop(invocation.settings().port)  # Bad settings are found before anything is stopped.
    return serve.run(invocation)
