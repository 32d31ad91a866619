"""`reticle gate`: an editor's stop hook. It always exits 0, as some editors take another code for a hold."""

import json
import os
import sys
import threading

from reticle import settings
from reticle.cli import usage
from reticle.cli.invocation import Invocation
from reticle.proof import gate

_SECONDS = 15


def run(invocation: Invocation) -> int:
    watchdog = threading.Timer(_SECONDS, os._exit, [usage.EXIT_YES])
    watchdog.daemon = True
    watchdog.start()
    try:
        sent = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
        event = json.loads(sent) if sent.strip() else {}
        is_named = settings.named_project(invocation.flags, os.environ)
        root = None if is_named else gate.project_around(gate.folder_in(event))
        answer = gate.answer(event, invocation.settings(root))
    except Exception as error:  # Whatever fails in the gate itself, the agent may go.
        print(f"reticle gate: letting the agent go: {getattr(error, 'message', repr(error))}", file=sys.stderr)
        return usage.EXIT_YES
    if answer:
        print(json.dumps(answer))
    return usage.EXIT_YES
