"""The user's own tabs. They belong to a project folder, whatever browser settings a connection has."""

import os
from collections import OrderedDict
from typing import Dict, List, Tuple

from gevent.event import Event

from reticle.app.server import AppServer
from reticle.browser.own_tab.tab import OwnTab
from reticle.model.coverage import Script
from reticle.page.page import Page
from reticle.page.refs import RefNumbers
from reticle.settings import Settings


class Tabs:
    def __init__(self, numbers: RefNumbers) -> None:
        self.numbers = numbers
        self.server = AppServer()
        self.scripts: OrderedDict[str, Script] = OrderedDict()  # What all of the project's browsers have run.
        self.allowed_origins: Tuple[str, ...] = ()
        self.any_came = Event()
        self._pages: Dict[str, Page] = {}  # By the name that a tab keeps across its page loads.

    def tab(self, name: str) -> OwnTab:
        self.pages()
        if name not in self._pages:
            # A page takes its settings from the connection that uses it.
            self._pages[name] = Page(
                f"t{os.urandom(2).hex()}", "tab", OwnTab(), Settings(project=""), self.numbers, self.server
            )
        self.any_came.set()
        channel = self._pages[name].channel
        assert isinstance(channel, OwnTab)
        return channel

    def pages(self) -> List[Page]:
        self._pages = {name: page for name, page in self._pages.items() if not page.channel.closed}
        return list(self._pages.values())
