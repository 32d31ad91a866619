"""What all of a daemon's routes share."""

import os
from typing import TYPE_CHECKING, Optional

from reticle.daemon.lifetime import Lifetime
from reticle.host import log
from reticle.model.client import ClientKind
from reticle.settings import Settings
from reticle.workspace import Workspaces

if TYPE_CHECKING:
    from reticle.daemon.verify import VerifyPorts
    from reticle.workspace import Caller


class Daemon:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.instance = os.urandom(8).hex()
        self.lifetime = Lifetime(settings.idle_shutdown_ms / 1000)
        self.workspaces = Workspaces(settings.port)
        self.verify_ports: Optional[VerifyPorts] = None
        self._own_caller: Optional[Caller] = None

    def join(self, settings: Settings, client: ClientKind, resumed: bool = False) -> "Caller":
        """Take on one connection's settings. Whatever they ask to have running starts here."""
        log.conceal(*settings.secrets.values(), settings.http_token)
        with self.lifetime.busy():
            caller = self.workspaces.join(settings, resumed=resumed, client=client)
            if settings.http:
                from reticle.daemon import verify  # Brings all of replay with it.

                self.verify_ports = self.verify_ports or verify.VerifyPorts(self.lifetime)
                self.verify_ports.open(caller)
            return caller

    def own_caller(self) -> "Caller":
        """Return the caller for requests that belong to no session. Like `reticle call`s, they are one agent."""
        if self._own_caller is None:
            self._own_caller = self.join(self.settings, ClientKind.SHELL)
        return self._own_caller
