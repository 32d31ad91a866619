"""A daemon's workspaces. Connections that agree on the project folder and the browser settings share one."""

import hashlib
import json
import os
from typing import Dict

import gevent

from reticle import home
from reticle.browser import remains
from reticle.page.refs import RefNumbers
from reticle.settings import Settings
from reticle.workspace.caller import Caller
from reticle.workspace.workspace import Workspace

_BROWSER_SETTINGS = ("project", "headless", "browser", "grid", "capabilities", "storage_state", "profile", "viewport", "insecure", "browser_path", "driver_path")


class Workspaces:
    def __init__(self, port: int) -> None:
        self._port = port
        self._by_settings: Dict[str, Workspace] = {}
        self._numbers: Dict[str, RefNumbers] = {}
        self._reaping = gevent.spawn(remains.reap)

    def join(self, settings: Settings, resumed: bool = False) -> Caller:
        """Begin a connection. `resumed` says that it made calls to an earlier daemon."""
        key = json.dumps([getattr(settings, name) for name in _BROWSER_SETTINGS], sort_keys=True)
        if key not in self._by_settings:
            self._by_settings[key] = Workspace(self._ref_numbers(settings.project), self._reaping)
        return Caller(self._by_settings[key], settings, resumed)

    def session_count(self) -> int:
        return sum(len(workspace.pages()) for workspace in self._by_settings.values())

    def close(self) -> None:
        gevent.joinall([self._reaping, *(gevent.spawn(workspace.close) for workspace in self._by_settings.values())])

    def _ref_numbers(self, project: str) -> RefNumbers:
        if project not in self._numbers:
            folder = home.state_dir() / "refs"
            folder.mkdir(mode=0o700, exist_ok=True)
            self._numbers[project] = RefNumbers(folder / f"{self._port}-{hashlib.sha256(os.fsencode(project)).hexdigest()[:16]}")
        return self._numbers[project]
