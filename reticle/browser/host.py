"""Where a browser runs: on this machine or on a Grid."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Optional, Sequence

from reticle.browser.remains import Remains
from reticle.settings import Settings


class Sockets(NamedTuple):
    bidi: str
    cdp: Optional[str] = None  # Chromium's own protocol, where it can be reached.
    headers: Sequence[str] = ()


class Host(ABC):
    name = "the browser"
    is_remote = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.remains = Remains.begin(settings.project)
        self.waiting_for = "the browser is still starting"

    @abstractmethod
    def start(self) -> Sockets:
        """Make a session, or raise a ReticleError that says what to fix."""

    def stop(self) -> None:
        self.remains.clear()
