"""Where a browser runs: on this machine or on a Grid."""

import json
from abc import ABC, abstractmethod
from typing import List, Optional

from reticle.browser.launch.orphans import Orphans
from reticle.browser.launch.protocols import Protocols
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
    """Return a key that is the same for all connections that may share a browser."""
    return json.dumps([getattr(settings, name) for name in _BROWSER_SETTINGS], sort_keys=True)


def differences(one: Settings, other: Settings) -> List[str]:
    """Return the names of the settings that keep two connections from sharing a browser."""
    return [name for name in _BROWSER_SETTINGS if getattr(one, name) != getattr(other, name)]


class Host(ABC):
    name = "the browser"
    is_remote = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.orphans = Orphans.begin(settings.project)
        self.download_folder = ""  # On the browser's machine.
        self.waiting_for = "the browser is still starting"

    @abstractmethod
    def start(self) -> Protocols:
        """Make a session and connect to it, or raise a ReticleError that says what to fix."""

    def free_slots(self) -> Optional[int]:
        """Return how many more sessions of this browser it would give now, if it has a limit and says so."""
        return None

    def stop(self) -> None:
        self.orphans.clear()
