"""`reticle run`: the dev server in the user's own terminal, with its output kept for this project."""

import os

from reticle import settings
from reticle.backend.process import foreground
from reticle.cli.invocation import Invocation


def run(invocation: Invocation) -> int:
    project = settings.named_project(invocation.flags, os.environ) or os.curdir
    coverage = settings.is_on("coverage", invocation.flags, os.environ)
    trace = settings.is_on("trace", invocation.flags, os.environ)
    folder = os.path.realpath(os.path.expanduser(project))
    return foreground.run(invocation.arguments["COMMAND"], folder, trace, coverage)
