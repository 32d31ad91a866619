"""A session with the project's daemon that several threads may share."""

import os
import threading
from typing import Any, Dict, Mapping

from reticle import settings
from reticle.api.arguments import as_json
from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.link.dial import Broken
from reticle.link.joining import Joining
from reticle.link.session import Session, outcome_unknown, reply_of
from reticle.link.starter import Starter
from reticle.model.client import ClientKind

_joining = threading.Lock()
_starters: Dict[int, Starter] = {}  # By port. Each keeps the daemon that it started, to reap it.


class Client:
    def __init__(self, flags: Mapping[str, Any]) -> None:
        """Join the daemon, and start it if need be. `flags` are settings by name, as on the command line."""
        loaded = settings.load(flags, os.environ)
        self.url = loaded.drive
        self._turn = threading.Lock()
        with _joining:
            starter = _starters.setdefault(loaded.port, Starter())
            self._session = starter.join(Joining(settings=loaded.opening_nothing(), client=ClientKind.PROGRAM), Session)

    def call(self, tool: str, arguments: Mapping[str, Any], session_id: str = "") -> Json:
        """Return a tool's reply.

        reticle_run knows the short names, and gives `session_id` only to a tool that takes one.
        """
        wrapped = {"tool": tool, "args": as_json(arguments), "sessionId": session_id or None}
        with self._turn:
            if not self._session.is_open:
                raise ReticleError("session_closed", "this page is closed. Open another with connect().")
            try:
                return reply_of(self._session.call("reticle_run", wrapped))
            except Broken:
                raise outcome_unknown(tool) from None

    def close(self) -> None:
        with self._turn:
            self._session.close()
