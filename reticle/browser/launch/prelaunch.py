"""Starts --drive's browser while the rest of a new daemon is still loading.

The two take about as long as each other.
"""

from typing import List, Optional

import gevent
from gevent.event import Event

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.launch.driver import Driver
from reticle.browser.launch.host import identity_of
from reticle.browser.launch.local import LocalHost
from reticle.browser.launch.protocols import Protocols
from reticle.settings import Settings

# The connection may come with other settings than the daemon was started with, as when the editor names a root.
_UNCLAIMED_SECONDS = 10
_SENDING_SECONDS = 0.02  # For the request for a session to leave, since the imports that follow do not yield.


class PrelaunchedHost(LocalHost):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._error: Optional[ReticleError] = None
        self._is_under_way = Event()
        self._starting = gevent.spawn(self._start_early)
        self._is_under_way.wait()
        gevent.sleep(_SENDING_SECONDS)

    def start(self) -> Protocols:
        protocols: Protocols = self._starting.get()
        if self._error:
            raise self._error
        return protocols

    def stop(self) -> None:
        self._starting.kill()
        super().stop()

    def _new_session(self, driver: Driver, wanted: Json) -> Json:
        self._is_under_way.set()
        return super()._new_session(driver, wanted)

    def _start_early(self) -> Optional[Protocols]:
        try:
            return super().start()
        except ReticleError as error:
            self._error = error
            super().stop()  # The driver's port must not stay open until the error is asked for.
            return None
        finally:
            self._is_under_way.set()


_unclaimed: List[PrelaunchedHost] = []


def begin(settings: Settings) -> None:
    """Start --drive's browser, unless it needs a Grid's slot or a profile, which a dead daemon's may still hold."""
    if settings.drive and not settings.grid and not settings.profile:
        _unclaimed.append(PrelaunchedHost(settings))
        gevent.spawn_later(_UNCLAIMED_SECONDS, abandon)


def claim(settings: Settings) -> Optional[PrelaunchedHost]:
    return _unclaimed.pop() if _unclaimed and identity_of(_unclaimed[0].settings) == identity_of(settings) else None


def abandon() -> None:
    while _unclaimed:
        _unclaimed.pop().stop()
