"""`reticle run`: the dev server in the user's own terminal, with its output kept for this project."""

import os

from reticle import settings
from reticle.app.process import foreground
from reticle.cli.invocation import Invocation


def run(invocation: Invocation) -> int:
    project = settings.named_project(invocation.flags, os.environ) or os.curdir
    coverage = settings.is_on("coverage", invocation.flags, os.environ)
    return foreground.run(invocation.arguments["COMMAND"], os.path.realpath(os.path.expanduser(project)), coverage)
