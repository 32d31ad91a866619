"""A record on disk of all that a browser leaves behind, so that the next daemon can clear up after one that
was killed.
"""

import contextlib
import json
import os
import shutil
from pathlib import Path
from typing import Any, List

import gevent

from reticle.base.schema import Json
from reticle.browser.launch import webdriver
from reticle.host import home, processes

_GRID_SECONDS = 5


class Orphans:
    def __init__(self, path: Path, fields: Json) -> None:
        self._path = path
        self._fields = fields

    @classmethod
    def begin(cls, project: str) -> "Orphans":
        return cls(
            _folder() / f"{os.urandom(16).hex()}.json",
            {"owner": processes.identify(os.getpid()), "project": project, "processes": []},
        )

    def note(self, **fields: Any) -> None:
        self._fields.update(fields)
        home.write_atomically(self._path, json.dumps(self._fields).encode(), 0o600)

    def note_process(self, pid: int) -> processes.Identity:
        identity = processes.identify(pid)
        self.note(processes=[*self._fields["processes"], identity])
        return identity

    def clear(self) -> bool:
        """End and delete it all. Say whether anything was still running."""
        running = [processes.end_process(identity) for identity in self._fields["processes"]]
        if "session" in self._fields:
            with gevent.Timeout(_GRID_SECONDS, False), contextlib.suppress(webdriver.SessionRefused):
                webdriver.end_session(self._fields["grid"], self._fields.pop("session"))
                running.append(True)
        if "scratch" in self._fields:
            shutil.rmtree(self._fields["scratch"], ignore_errors=True)
        with contextlib.suppress(OSError):
            self._path.unlink()
        return any(running)


def _folder() -> Path:
    folder = Path(home.state_dir(), "browsers")
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def reap() -> List[str]:
    """Clear up after daemons that are gone. Return the projects whose browsers were still running."""
    projects = []
    for path in _folder().glob("*.json"):
        with contextlib.suppress(OSError, ValueError, KeyError):
            fields = json.loads(path.read_text(encoding="utf-8"))
            if not processes.is_running(fields["owner"]) and Orphans(path, fields).clear():
                projects.append(fields["project"])
    return projects
