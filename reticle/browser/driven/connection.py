"""The connection that a browser's tabs share."""

import contextlib
from typing import Iterator, NamedTuple, Optional

from gevent.pool import Group

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.errors import Closed, NoAnswer
from reticle.browser.launch.host import Host
from reticle.browser.protocol.cdp import Cdp
from reticle.browser.protocol.intercepts import Intercepts
from reticle.browser.protocol.profiler import Profiler
from reticle.browser.protocol.rpc import Refused, Rpc
from reticle.browser.protocol.translated_network import TranslatedNetwork

PROBE_CHANNEL = {"type": "channel", "value": {"channel": "reticle"}}
_GRID_SECONDS = 8


class Connection(NamedTuple):
    rpc: Rpc
    greenlets: Group
    host: Host
    cdp: Optional[Cdp]
    translated_network: TranslatedNetwork
    intercepts: Intercepts
    profiler: Optional[Profiler]

    @property
    def is_firefox(self) -> bool:
        return self.host.settings.browser == "firefox"

    def through_cdp(self, context: str, method: str, params: Json) -> None:
        """Send a CDP command by way of Chromium's BiDi, which needs no socket of its own."""
        session = self.rpc.call("goog:cdp.getSession", {"context": context})["session"]
        self.rpc.call("goog:cdp.sendCommand", {"session": session, "method": method, "params": params})

    def cdp_for(self, frame: str) -> Optional[Cdp]:
        return self.cdp if self.cdp and self.cdp.reaches(frame) else None

    def new_context(self, user_context: str, in_background: bool = False) -> str:
        # A window each, since a tab behind another draws no frames. But a new window takes Firefox's focus.
        kind = "tab" if in_background and self.is_firefox else "window"
        asked = {"type": kind, "userContext": user_context, "background": in_background}
        return str(self.rpc.call("browsingContext.create", asked, 40)["context"])

    def attempt(self, method: str, params: Json) -> None:
        """Send a command whose subject may have gone away meanwhile."""
        with contextlib.suppress(ReticleError):
            self.rpc.call(method, params, 5)

    def check(self, seconds: float) -> None:
        """Find out whether the browser still answers, and close it if not. A cut cable says nothing by itself."""
        try:
            self.rpc.call("browsingContext.getTree", {"maxDepth": 0}, seconds)
        except (NoAnswer, Refused):
            self.rpc.close(f"{self.host.name} stopped answering")
        except Closed:
            pass

    @contextlib.contextmanager
    def checking_on_silence(self) -> Iterator[None]:
        """Raise Closed in place of NoAnswer if it is the Grid that is silent, and not the page."""
        try:
            yield
        except NoAnswer:
            if self.host.is_remote:
                self.check(_GRID_SECONDS)
            if self.rpc.closed:
                raise Closed(self.rpc.closed) from None
            raise

    def later(self, method: str, params: Json) -> None:
        self.greenlets.spawn(self.attempt, method, params)
