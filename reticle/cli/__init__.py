"""The command line. Each module in `commands` has a `run(invocation)` that returns the exit code.

Nothing here loads gevent: the entry point parses first, and patches afterwards.
"""

import contextlib
import importlib
import io
import re
import sys
from typing import Any, Dict, List

from reticle.base.errors import ReticleError
from reticle.base.loading import without_collections
from reticle.base.terminal import printable_lines
from reticle.cli import usage
from reticle.cli.invocation import Invocation


def parse(argv: List[str]) -> Invocation:
    if argv[:1] == ["run"] and argv[1:2] not in (["--help"], ["-h"]):
        return _parse_run(argv[1:])
    if not argv or "--help" in argv or "-h" in argv:
        return Invocation("help", {})
    if "--version" in argv:
        return Invocation("version", {})
    if argv[0] == "call" and len(argv) in (2, 3) and not any(word.startswith("-") for word in argv):
        # An agent makes hundreds of these, and they have no options to parse.
        return Invocation("call", {"TOOL": argv[1], "JSON": argv[2] if argv[2:] else None})
    return _parse_with_options(argv)


def _parse_with_options(argv: List[str]) -> Invocation:
    import docopt

    command = next((word for word in argv if word in usage.PATTERNS and word != "run"), argv[0].partition("=")[0])
    if command in usage.PATTERNS:
        with contextlib.suppress(docopt.DocoptExit, docopt.DocoptLanguageError):
            not_given = {flag: None if has_value else False for flag, has_value in usage.takes_value(command).items()}
            return Invocation(command, {**not_given, **docopt.docopt(usage.of(command, argv), argv, False)})
    port = re.search(r"--port[= ](\S+)", " ".join(argv))  # It names the log that the mistake goes to.
    mistake = ReticleError("bad_usage", usage.explain(argv, command))
    return Invocation(command, {"--port": port.group(1) if port else None}, mistake)


def _parse_run(words: List[str]) -> Invocation:
    """Parse what follows `reticle run`.

    All from the command's name on is the command's, flags that look like ours included.
    """
    flags: Dict[str, Any] = {}
    switches = ("--coverage", "--no-trace")
    while (words and words[0] in switches) or (words[1:] and words[0].partition("=")[0] == "--project"):
        flag, equals, value = words[0].partition("=")
        if equals or flag in switches:
            flags[flag], words = value or True, words[1:]
        else:
            flags[flag], words = words[1], words[2:]
    command = words[1:] if words[:1] == ["--"] else words
    if command and (words[0] == "--" or not words[0].startswith("-")):
        return Invocation("run", {**flags, "COMMAND": command})
    example = "`reticle run` takes the server's command after --, as in `reticle run -- npm run dev`."
    return Invocation("run", {}, ReticleError("bad_usage", example))


def run(invocation: Invocation) -> int:
    if sys.stdout is not None:  # A page's text can hold characters that the terminal's encoding lacks.
        sys.stdout = io.TextIOWrapper(sys.stdout.buffer, sys.stdout.encoding, "backslashreplace", line_buffering=True)
    try:
        # The proxy must go on serving, and the gate must let the agent go, so those two report it themselves.
        if invocation.mistake is not None and invocation.command not in ("mcp", "gate"):
            raise invocation.mistake
        with without_collections():
            command = importlib.import_module(f"reticle.cli.commands.{invocation.command}")
        return int(command.run(invocation))
    except ReticleError as error:
        print(f"reticle: {printable_lines(error.message)}", file=sys.stderr)
    except OSError as error:
        print(f"reticle: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return usage.EXIT_INTERRUPTED
    return usage.EXIT_ERROR
