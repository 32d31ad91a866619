"""Slow work that goes on when the call that asked for it gives up, so that the next call can join it."""

from typing import Callable, Generic, Optional, TypeVar

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError

_T = TypeVar("_T")


class Task(Generic[_T]):
    def __init__(self, work: Callable[[], _T]) -> None:
        self.result: Optional[_T] = None
        self.error: Optional[ReticleError] = None
        self._greenlet = gevent.spawn(self._run, work)

    @property
    def is_done(self) -> bool:
        return bool(self._greenlet.ready())

    def wait(self, deadline: Deadline) -> Optional[_T]:
        """Return the result, or None if it is still under way. Raise its error."""
        self._greenlet.join(deadline.left)
        if self.error:
            raise self.error
        return self._greenlet.get() if self.is_done and self.result is None else self.result

    def discard(self, undo: Callable[[_T], None]) -> None:
        """Have `undo` take the result when it comes. The work is not cut short, which would leave it half done."""
        self._greenlet.link(lambda _: None if self.result is None else undo(self.result))

    def cancel(self) -> None:
        self._greenlet.kill()

    def _run(self, work: Callable[[], _T]) -> None:
        try:
            self.result = work()
        except ReticleError as error:
            self.error = error
