"""Where a browser runs: on this machine or on a Grid."""

import json
from abc import ABC, abstractmethod
from typing import Any, List, NamedTuple, Optional, Sequence

from reticle.browser.launch.orphans import Orphans
from reticle.settings import Settings

_BROWSER_SETTINGS = (
    "project",
    "headless",
    "browser",
    "grid",
    "coverage",
    "capabilities",
    "storage_state",
    "profile",
    "viewport",
    "insecure",
    "browser_path",
    "driver_path",
)


def identity_of(settings: Settings) -> str:
    """The same for all connections that may share a browser."""
    return json.dumps([getattr(settings, name) for name in _BROWSER_SETTINGS], sort_keys=True)


def differences(one: Settings, other: Settings) -> List[str]:
    """The names of the settings that keep two connections from sharing a browser."""
    return [name for name in _BROWSER_SETTINGS if getattr(one, name) != getattr(other, name)]


class Sockets(NamedTuple):
    bidi: str
    cdp: Optional[str] = None  # Chromium's own protocol, where it can be reached.
    headers: Sequence[str] = ()
    fallbacks: Sequence[Any] = ()  # Other `Sockets` to try, in turn. A hosted grid serves them on another host.


class Host(ABC):
    name = "the browser"
    is_remote = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.orphans = Orphans.begin(settings.project)
        self.waiting_for = "the browser is still starting"

    @abstractmethod
    def start(self) -> Sockets:
        """Make a session, or raise a ReticleError that says what to fix."""

    def free_slots(self) -> Optional[int]:
        """How many more sessions of this browser it would give now, if it has a limit and says so."""
        return None

    def stop(self) -> None:
        self.orphans.clear()
