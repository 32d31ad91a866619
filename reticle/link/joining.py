"""What a client tells the daemon as it connects."""

import re
from typing import Any, Callable, List, Optional

from reticle import __version__
from reticle.base.struct import Struct
from reticle.daemon import wire
from reticle.mcp.jsonrpc import Message
from reticle.model.client import ClientKind
from reticle.settings import Settings, to_wire


class Joining(Struct):
    settings: Settings
    client: ClientKind
    last_called: Optional[str] = None  # The instance that was last sent a tool call.
    replaced: Optional[str] = None  # The version of an older daemon that was just ended with pages open.

    def ask(self, request: Callable[[str, Message], Any]) -> str:
        """Join by `request`, and return the daemon's instance."""
        params = {
            "settings": to_wire(self.settings),
            "client": self.client.value,
            "version": __version__,
            "lastCalled": self.last_called,
            "replaced": self.replaced,
        }
        return str(request(wire.JOIN, params)["instance"])


def is_older(version: str) -> bool:
    return _numbers(version) < _numbers(__version__)


def _numbers(version: str) -> List[int]:
    return [int(number) for number in re.findall(r"[0-9]+", version)[:3]]
