"""A daemon's workspaces. Connections that agree on the project folder and the browser settings share one."""

from pathlib import Path
from typing import Dict, Optional

import gevent

from reticle.backend.traces.listener import Listener
from reticle.browser.launch import orphans, prelaunch
from reticle.browser.launch.host import identity_of
from reticle.host import home
from reticle.model.client import ClientKind
from reticle.page.refs import RefNumbers
from reticle.settings import Settings
from reticle.workspace.caller import Caller
from reticle.workspace.project import Project
from reticle.workspace.workspace import Workspace


class Workspaces:
    def __init__(self, port: int) -> None:
        self._port = port
        self._by_settings: Dict[str, Workspace] = {}
        self._projects: Dict[str, Project] = {}
        self._tracers = Listener()
        self._reaping = gevent.spawn(orphans.reap)

    def join(
        self,
        settings: Settings,
        resumed: bool = False,
        url: Optional[str] = None,
        client: ClientKind = ClientKind.EDITOR,
    ) -> Caller:
        """Begin a connection. `resumed` says that it made calls to an earlier daemon. `url` is the app's, if known."""
        project = self.project(home.project_id(settings.project))
        project.allowed_origins = tuple({*project.allowed_origins, *settings.allowed_origins})
        self._tracers.start()
        project.server.join(settings, url or settings.drive)
        key = identity_of(settings)
        if key not in self._by_settings:
            self._by_settings[key] = Workspace(project, self._reaping)
        return Caller(self._by_settings[key], settings, resumed, client)

    def session_count(self) -> int:
        driven = {page for workspace in self._by_settings.values() for page in workspace.pages()}
        return len(driven.union(*(project.tab_pages() for project in self._projects.values())))

    def close(self) -> None:
        prelaunch.abandon()
        for project in self._projects.values():
            project.finish_history()
        self._tracers.close()
        closing = [workspace.close for workspace in self._by_settings.values()] + [
            project.server.close for project in self._projects.values()
        ]
        gevent.joinall([self._reaping, *map(gevent.spawn, closing)])

    def project(self, project_id: str) -> Project:
        if project_id not in self._projects:
            folder = Path(home.state_dir(), "refs")
            folder.mkdir(mode=0o700, exist_ok=True)
            self._projects[project_id] = Project(RefNumbers(folder / f"{self._port}-{project_id}"), self._tracers.units)
        return self._projects[project_id]
