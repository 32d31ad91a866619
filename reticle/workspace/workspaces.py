"""A daemon's workspaces. Connections that agree on the project folder and the browser settings share one."""

from typing import Dict, Optional

import gevent

from reticle import home
from reticle.browser.launch import orphans, prelaunch
from reticle.browser.launch.host import identity_of
from reticle.page.refs import RefNumbers
from reticle.settings import Settings
from reticle.workspace.caller import Caller
from reticle.workspace.tabs import Tabs
from reticle.workspace.workspace import Workspace


class Workspaces:
    def __init__(self, port: int) -> None:
        self._port = port
        self._by_settings: Dict[str, Workspace] = {}
        self._tabs: Dict[str, Tabs] = {}
        self._reaping = gevent.spawn(orphans.reap)

    def join(self, settings: Settings, resumed: bool = False, url: Optional[str] = None) -> Caller:
        """Begin a connection. `resumed` says that it made calls to an earlier daemon. `url` is the app's, if known."""
        tabs = self.tabs(home.project_id(settings.project))
        tabs.allowed_origins = tuple({*tabs.allowed_origins, *settings.allowed_origins})
        tabs.server.join(settings, url or settings.drive)
        key = identity_of(settings)
        if key not in self._by_settings:
            self._by_settings[key] = Workspace(tabs, self._reaping)
        return Caller(self._by_settings[key], settings, resumed)

    def session_count(self) -> int:
        listed = [each.pages() for each in self._by_settings.values()] + [each.pages() for each in self._tabs.values()]
        return len({page for pages in listed for page in pages})

    def close(self) -> None:
        prelaunch.abandon()
        closing = [each.close for each in self._by_settings.values()] + [
            each.server.close for each in self._tabs.values()
        ]
        gevent.joinall([self._reaping, *map(gevent.spawn, closing)])

    def tabs(self, project_id: str) -> Tabs:
        if project_id not in self._tabs:
            folder = home.state_dir() / "refs"
            folder.mkdir(mode=0o700, exist_ok=True)
            self._tabs[project_id] = Tabs(RefNumbers(folder / f"{self._port}-{project_id}"))
        return self._tabs[project_id]
