"""The command line. Each module in `commands` has a `run(invocation)` that returns the exit code.

Nothing here loads gevent: the entry point parses first, and patches afterwards.
"""

import contextlib
import importlib
import io
import re
import sys
from typing import List

import docopt

from reticle.cli import usage
from reticle.cli.invocation import Invocation
from reticle.errors import ReticleError
from reticle.link import spawn

_INTERRUPTED = 130


def parse(argv: List[str]) -> Invocation:
    if not argv or "--help" in argv or "-h" in argv:
        return Invocation("help", {})
    if "--version" in argv:
        return Invocation("version", {})
    command = next((word for word in argv if word in usage.PATTERNS), argv[0].partition("=")[0])
    if command in usage.PATTERNS:
        with contextlib.suppress(docopt.DocoptExit, docopt.DocoptLanguageError):
            return Invocation(command, dict(docopt.docopt(usage.of(command), argv, False)))
    port = re.search(r"--port[= ](\S+)", " ".join(argv))  # It names the log that the mistake goes to.
    mistake = ReticleError("bad_usage", usage.explain(argv, command))
    return Invocation(command, {"--port": port.group(1) if port else None}, mistake)


def give_daemon_a_head_start(invocation: Invocation) -> None:
    """Let the daemon load while the proxy does. A failure here is met again, and reported, on connecting."""
    if invocation.command == "mcp":
        with contextlib.suppress(Exception):
            invocation.head_start = spawn.start_if_port_is_empty(invocation.settings())


def run(invocation: Invocation) -> int:
    if sys.stdout is not None:  # A page's text can hold characters that the terminal's encoding lacks.
        sys.stdout = io.TextIOWrapper(sys.stdout.buffer, sys.stdout.encoding, "backslashreplace", line_buffering=True)
    try:
        if invocation.mistake is not None and invocation.command != "mcp":  # The proxy serves on, and complains.
            raise invocation.mistake
        return int(importlib.import_module(f"reticle.cli.commands.{invocation.command}").run(invocation))
    except ReticleError as error:
        print(f"reticle: {error.message}", file=sys.stderr)
    except OSError as error:
        print(f"reticle: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return _INTERRUPTED
    return usage.EXIT_ERROR
