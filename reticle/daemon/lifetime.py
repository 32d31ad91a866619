"""When the daemon ends: on request, or after a stretch with no work."""

import contextlib
import time
from typing import Iterator, Optional

import gevent
from gevent.event import Event


class Lifetime:
    def __init__(self, idle_seconds: float) -> None:
        """Start counting idle time. With `idle_seconds` of 0 the daemon never idles out."""
        self.end_reason: Optional[str] = None
        self._idle_seconds = idle_seconds
        self._jobs = 0
        self._last_work = time.monotonic()
        self._ended = Event()

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        """Keep the daemon from idling out during a job, and count the idle time from its end."""
        self._jobs += 1
        try:
            yield
        finally:
            self._jobs -= 1
            self._last_work = time.monotonic()
            if self.end_reason and not self._jobs:
                self._ended.set()

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def end(self, reason: str) -> None:
        self.end_reason = self.end_reason or reason
        self._ended.set()

    def drain(self, seconds: float) -> None:
        """End once the jobs under way have, or after `seconds`."""
        self.end_reason = self.end_reason or "upgrade"
        gevent.spawn_later(seconds if self._jobs else 0, self._ended.set)

    def wait(self) -> None:
        """Block until it is time to exit."""
        while not self._ended.wait(self._idle_time_left()):
            if self._idle_time_left() == 0:
                self.end("idle")

    def _idle_time_left(self) -> Optional[float]:
        if not self._idle_seconds:
            return None
        idle_for = 0 if self._jobs else time.monotonic() - self._last_work
        return max(0, self._idle_seconds - idle_for)
