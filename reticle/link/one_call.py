"""One tool call on a connection of its own, as a shell makes it.

The daemon is nearly always there and well, so what deals with any other case is loaded only when that comes up.
"""

import contextlib
from typing import Any, Dict

from reticle import tools
from reticle.link.dial import Broken
from reticle.link.joining import Joining
from reticle.link.session import Session, outcome_unknown
from reticle.mcp.jsonrpc import Message
from reticle.model.client import ClientKind
from reticle.settings import Settings

_ATTEMPTS = 3
_PROMPT_SECONDS = 0.1


def call_once(settings: Settings, tool: str, arguments: Dict[str, Any]) -> Message:
    """Return a tool's MCP result. If the daemon dies under it, only a read-only call is made again."""
    last_called = None
    for _ in range(_ATTEMPTS):
        joining = Joining(settings=settings, client=ClientKind.SHELL, last_called=last_called)
        with contextlib.closing(_join(joining)) as session:
            try:
                return session.call(tool, arguments)
            except Broken:
                from reticle.daemon.identity import pidfile

                last_called = session.instance
                if not tools.is_read_only(tool, arguments) or not pidfile.died(settings.port):
                    break
    raise outcome_unknown(tool)


def _join(joining: Joining) -> Session:
    with contextlib.suppress(Broken):
        return Session(joining, _PROMPT_SECONDS)

    from reticle.link.starter import Starter

    return Starter().join(joining, Session)
