"""What a project folder has, whatever a connection's settings: its server, its browsers and the user's own tabs."""

import os
from collections import OrderedDict
from typing import Dict, List, Optional, Tuple

from gevent.event import Event

from reticle.backend.server import AppServer
from reticle.backend.traces.units import Units
from reticle.browser.driven.browser import Browser
from reticle.browser.own_tab.tab import OwnTab
from reticle.browser.protocol.profiler import Profiler
from reticle.model.coverage import Script
from reticle.page.page import Page
from reticle.page.refs import RefNumbers
from reticle.proof.keeper import Keeper
from reticle.proof.lines import Lines
from reticle.settings import Settings


class Project:
    def __init__(self, numbers: RefNumbers, units: Units) -> None:
        self.numbers = numbers
        self.server = AppServer(units)
        self.scripts: OrderedDict[str, Script] = OrderedDict()  # What all of the project's browsers have run.
        self.allowed_origins: Tuple[str, ...] = ()
        self.tab_connected = Event()
        self._tabs: Dict[str, Page] = {}  # By the name that a tab keeps across its page loads.
        self._browsers: List[Browser] = []
        self._keeper: Optional[Keeper] = None

    def keeper(self, settings: Settings) -> Keeper:
        """Return what enters the project's verdicts in its history."""
        if self._keeper is None:
            lines = Lines(settings.project, self.server.output, self.scripts, self._profilers)
            self._keeper = Keeper(settings.project, lines)
        return self._keeper

    def finish_history(self) -> None:
        if self._keeper:
            self._keeper.close()

    def add_browser(self, browser: Browser) -> None:
        self._browsers = [*self.browsers(), browser]

    def browsers(self) -> List[Browser]:
        return [browser for browser in self._browsers if not browser.closed]

    def collect_coverage(self) -> None:
        for profiler in self._profilers():
            profiler.collect()

    def _profilers(self) -> List[Profiler]:
        return [browser.profiler for browser in self.browsers() if browser.profiler]

    def tab(self, name: str) -> OwnTab:
        self.tab_pages()
        if name not in self._tabs:
            # A page takes its settings from the connection that uses it.
            self._tabs[name] = Page(
                f"t{os.urandom(2).hex()}", "tab", OwnTab(), Settings(project=""), self.numbers, self.server
            )
        self.tab_connected.set()
        channel = self._tabs[name].channel
        assert isinstance(channel, OwnTab)
        return channel

    def tab_pages(self) -> List[Page]:
        self._tabs = {name: page for name, page in self._tabs.items() if not page.channel.closed}
        return list(self._tabs.values())
