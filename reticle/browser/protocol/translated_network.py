"""Keeps Chromium from sending a tab's requests to its translating tab, for as long as BiDi has no need of them.

It needs them to hold requests back and to go offline. Otherwise `network.py` reads them at half the cost.
"""

import contextlib
from typing import Dict, Set

from gevent.lock import Semaphore

from reticle.base.errors import ReticleError
from reticle.browser.protocol.rpc import Rpc


class TranslatedNetwork:
    def __init__(self, bidi: Rpc) -> None:
        self._bidi = bidi
        self._sessions: Dict[str, str] = {}  # The translator's own CDP session with each tab.
        self._needs: Set[object] = set()
        self._switching = Semaphore()

    def add_tab(self, top: str) -> None:
        """Take a tab that has no request under way, and whose requests are read over CDP from now on."""
        with self._switching:
            self._sessions[top] = self._bidi.call("goog:cdp.getSession", {"context": top})["session"]
            if not self._needs:
                self._send("Network.disable", self._sessions[top])

    def remove_tab(self, top: str) -> None:
        self._sessions.pop(top, None)

    def require(self, need: object) -> None:
        """Have every tab's requests translated until `need` is released."""
        with self._switching:
            if not self._needs:
                self._send_to_all("Network.enable")
            self._needs.add(need)

    def release(self, need: object) -> None:
        with self._switching:
            if self._needs == {need}:
                self._send_to_all("Network.disable")
            self._needs.discard(need)

    def _send_to_all(self, method: str) -> None:
        for session in list(self._sessions.values()):
            self._send(method, session)

    def _send(self, method: str, session: str) -> None:
        """Send a command, and wait only briefly. A tab that hangs or is loading obeys it later."""
        with contextlib.suppress(ReticleError):
            self._bidi.call("goog:cdp.sendCommand", {"session": session, "method": method, "params": {}}, 2)
