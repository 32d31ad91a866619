"""A running browser: one BiDi session, its tabs, and the routing of its events to them."""

import contextlib
from typing import Callable, Dict, Optional

import gevent
from gevent.pool import Group

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.driven import downloads, storage_state
from reticle.browser.driven.connection import PROBE_CHANNEL, Connection
from reticle.browser.driven.tab import DrivenTab
from reticle.browser.driven.workers import Workers
from reticle.browser.launch import prelaunch
from reticle.browser.launch.host import Host
from reticle.browser.launch.local import LocalHost
from reticle.browser.probe import probe_function
from reticle.browser.protocol.cdp import Cdp
from reticle.browser.protocol.intercepts import PAUSED, Intercepts
from reticle.browser.protocol.network import EVENTS_FROM_ELSEWHERE
from reticle.browser.protocol.profiler import Profiler, Scripts
from reticle.browser.protocol.rpc import Refused
from reticle.browser.protocol.translated_network import TranslatedNetwork
from reticle.host import log
from reticle.settings import Settings

_HEARTBEAT_SECONDS = 5
_SILENCE_SECONDS = 15
_EVENTS = ("browsingContext", "network", "script.message", "script.realmCreated")
_CDP_EVENTS = tuple(f"goog:cdp.{method}" for method in EVENTS_FROM_ELSEWHERE)


def host_for(settings: Settings) -> Host:
    if settings.grid:
        from reticle.browser.launch.grid import GridHost

        return GridHost(settings)
    return prelaunch.claim(settings) or LocalHost(settings)


class Browser:
    def __init__(
        self, host: Host, on_popup: Callable[[DrivenTab, Optional[DrivenTab]], None], scripts: Scripts
    ) -> None:
        """Start the browser. `on_popup` is told of each tab that a page opens, and of its opener.

        With the setting `coverage`, what runs is noted in `scripts`.
        """
        self._host = host
        self.settings = host.settings
        self._on_popup = on_popup
        self._tabs: Dict[str, DrivenTab] = {}  # By the id of each of their frames.
        self._greenlets = Group()
        self._is_restored = False
        self._first_tab: Optional[str] = None
        self._spare: Optional[gevent.Greenlet] = None  # It opens the next isolated tab.
        try:
            self._state = storage_state.read(self.settings.storage_state) if self.settings.storage_state else None
            self._connect(scripts)
        except BaseException:
            host.stop()
            raise
        self._greenlets.spawn(self._keep_alive)

    @property
    def closed(self) -> Optional[str]:
        return self._rpc.closed

    def prepare_isolated_tab(self) -> None:
        """Begin to open the next isolated tab, as its process takes long to start.

        That is left for later if it could disturb another page: by taking the focus, or by holding requests back.
        """
        if self._spare is None and self._connection.cdp and not self._state:
            self._spare = self._greenlets.spawn(self._open_spare)

    def open_tab(self, isolated: bool = False) -> DrivenTab:
        """Return a blank tab. An isolated one has cookies and storage of its own."""
        if isolated and self._spare is not None:
            spare, self._spare = self._spare, None
            tab = spare.get()
            if isinstance(tab, DrivenTab) and not tab.closed:
                return tab
        return self._open_tab(isolated)

    def _open_spare(self) -> Optional[DrivenTab]:
        with contextlib.suppress(ReticleError):
            return self._open_tab(isolated=True)
        return None

    def _open_tab(self, isolated: bool) -> DrivenTab:
        user_context = self._rpc.call("browser.createUserContext", {})["userContext"] if isolated else "default"
        if isolated:
            downloads.allow(self._connection, user_context)
        if not isolated and self._first_tab:
            context, self._first_tab = self._first_tab, None
        else:
            context = self._connection.new_context(user_context)
        tab = DrivenTab(self._connection, self._tabs, context, user_context, owns_context=isolated)
        tab.attach_cdp(is_blank=True)
        if self._state and (isolated or not self._is_restored):
            self._is_restored = self._is_restored or not isolated
            tab.unrestored = storage_state.restore(self._state, tab)
        if self.settings.viewport:
            tab.resize(*self.settings.viewport)
        return tab

    def close(self) -> None:
        self._rpc.close("the browser was closed")
        self._stopping.join()

    def _connect(self, scripts: Scripts) -> None:
        self._protocols = protocols = self._host.start()
        self._rpc = protocols.bidi
        cdp = Cdp(protocols.cdp, protocols.translator) if protocols.cdp else None
        network = TranslatedNetwork(self._rpc)
        intercepts = Intercepts(self._rpc, network, is_chromium=self.settings.browser != "firefox")
        self.profiler = Profiler(protocols.coverage, scripts) if protocols.coverage else None
        self._connection = Connection(self._rpc, self._greenlets, self._host, cdp, network, intercepts, self.profiler)
        self._rpc.on_event(self._on_event)
        self._rpc.on_close(self._on_close)
        if self._connection.is_firefox:
            intercepts.hold_challenges()
        self._workers = Workers(self._connection, self._tabs)
        tree = self._rpc.calls(
            [
                ("session.subscribe", {"events": _EVENTS + _CDP_EVENTS if cdp else _EVENTS}),
                ("script.addPreloadScript", {"functionDeclaration": probe_function(), "arguments": [PROBE_CHANNEL]}),
                ("browsingContext.getTree", {"maxDepth": 0}),
            ]
        )[-1]
        self._first_tab = tree["contexts"][0]["context"] if tree["contexts"] else None
        with contextlib.suppress(Refused):  # An older browser keeps no bodies, and claims about them are then unknown.
            self._rpc.call("network.addDataCollector", {"dataTypes": ["response"], "maxEncodedDataSize": 1 << 20})

    def _keep_alive(self) -> None:
        """Ask the browser something now and then. A Grid ends a session that is silent, and leaves its socket open."""
        while not self.closed:
            gevent.sleep(_HEARTBEAT_SECONDS)
            self._connection.check(_SILENCE_SECONDS)

    def _on_close(self) -> None:
        log.event("reticle_browser_closed", why=self.closed)
        for tab in set(self._tabs.values()):
            tab.mark_closed(str(self.closed))
        self._stopping = gevent.spawn(self._stop)

    def _stop(self) -> None:
        self._greenlets.kill()
        self._protocols.close()
        if self.profiler:
            self.profiler.close()
        self._host.stop()

    def _on_event(self, method: str, message: Json) -> None:
        params = message["params"]
        context = params.get("context") or params.get("source", {}).get("context")
        if method == "browsingContext.contextCreated":
            self._adopt(params)
        elif method == "log.entryAdded":
            self._workers.on_log(params)
        elif method in _CDP_EVENTS and self._connection.cdp:
            self._connection.cdp.wire.take_from_elsewhere(params["event"], params["params"])
        elif method == PAUSED:
            self._connection.intercepts.on_paused(params)
        elif context in self._tabs:
            self._tabs[context].on_event(method, context, params)
        elif method == "script.realmCreated":
            self._workers.on_realm(params)
        elif "request" in params:
            self._workers.on_request(method, params)

    def _adopt(self, created: Json) -> None:
        context, parent = created["context"], created.get("parent")
        if parent in self._tabs:
            self._tabs[context] = self._tabs[parent]
        elif not parent and created.get("originalOpener") in self._tabs:
            opener = self._tabs[created["originalOpener"]]
            self._on_popup(opener.adopt_popup(context, created.get("userContext", "default")), opener)
