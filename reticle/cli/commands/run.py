"""`reticle run`: the dev server in the user's own terminal, with its output kept for this project."""

import os

from reticle import settings
from reticle.app.process import foreground
from reticle.cli.invocation import Invocation


def run(invocation: Invocation) -> int:
    """It reads no settings file, as a fault in one must not keep the server from starting."""
    project = settings.named_project(invocation.flags, os.environ) or os.curdir
    return foreground.run(invocation.arguments["COMMAND"], os.path.realpath(os.path.expanduser(project)))
