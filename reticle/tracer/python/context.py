"""Knows which unit the running code works for.

A strand is a thread, an asyncio task or a gevent greenlet. The unit is kept in a context variable, which asyncio and
many libraries pass on by themselves. Python 3.6 has none, so there it is kept in the strand.
"""

import _thread
import os
import sys
import weakref
from typing import TYPE_CHECKING, Any, List, Optional

from . import frames, link
from .frames import Place
from .units import Hold, Unit

if TYPE_CHECKING:
    from typing_extensions import Protocol

    class Scope(Protocol):
        """A unit, or a WebSocket. A socket's unit is that of its latest message."""

        @property
        def unit(self) -> Optional[Unit]: ...


class Strand:
    def __init__(self) -> None:
        self.hold: Optional[Hold] = None
        self.origin: List[Place] = []  # The project's frames that started its work, or that queued it.
        self.is_server = False  # It runs a request, or reads a socket's messages.
        self.queue: Optional[int] = None  # The id of the queue that it takes its jobs from.
        self.variables: Any = {}

    def hold_instead(self, hold: Optional[Hold]) -> None:
        previous, self.hold = self.hold, hold
        if previous is not None:
            previous.release()


class _StrandVariable:
    """What is used of a ContextVar, for Python 3.6."""

    def __init__(self, name: str, default: Any) -> None:
        self._name = name
        self._default = default

    def get(self) -> Any:
        return current_strand().variables.get(self._name, self._default)

    def set(self, value: Any) -> None:
        current_strand().variables[self._name] = value


if sys.version_info >= (3, 7):  # noqa: UP036
    from contextvars import ContextVar as _Variable  # novermin
else:
    _Variable = _StrandVariable

scope: Any = _Variable("reticle_scope", default=None)
# True during a call that is reported as a whole, so that the calls under it are not.
is_covered: Any = _Variable("reticle_is_covered", default=False)

_thread_state = _thread._local()
_strands: "weakref.WeakKeyDictionary[Any, Strand]" = weakref.WeakKeyDictionary()


def current_unit() -> Optional[Unit]:
    current: Optional[Scope] = scope.get()
    return None if current is None else current.unit


def running_loop() -> Any:
    asyncio: Any = sys.modules.get("asyncio")
    return asyncio._get_running_loop() if hasattr(asyncio, "Task") else None


def current_task() -> Any:
    loop = running_loop()
    if loop is None:
        return None
    asyncio = sys.modules["asyncio"]
    return (getattr(asyncio, "current_task", None) or asyncio.Task.current_task)(loop)


def current_greenlet() -> Any:
    """Return the greenlet that gevent is running, if any."""
    greenlet = sys.modules["greenlet"].getcurrent() if "gevent.hub" in sys.modules else None
    return None if greenlet is None or greenlet.parent is None else greenlet


def strand_of(runner: Any) -> Strand:
    """Return the strand of a task or a greenlet."""
    return _strands.get(runner) or _strands.setdefault(runner, Strand())


def current_strand() -> Strand:
    runner = current_task() or current_greenlet()
    if runner is not None:
        return strand_of(runner)
    if not hasattr(_thread_state, "strand"):
        _thread_state.strand = Strand()
    strand: Strand = _thread_state.strand
    return strand


def own_frames(most: int = frames.MOST_FRAMES) -> List[Place]:
    """Return the project's frames on the stack, or else those that handed this work to a library's strand."""
    return frames.own_stack(most) or current_strand().origin


def forget_on_fork() -> None:
    def in_child() -> None:
        link.leave_parent(may_close=True)
        scope.set(None)

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=in_child)  # novermin


class Handoff:
    """Work of a unit that one strand leaves for another."""

    def __init__(self, unit: Unit, what: str, is_awaited: bool = True) -> None:
        self.unit = unit
        self.hold = Hold(unit, what) if is_awaited else None
        self.origin = own_frames()

    def take(self) -> Strand:
        """Make it the current strand's work, in the place of any other."""
        strand = current_strand()
        strand.origin = self.origin
        strand.hold_instead(self.hold)
        scope.set(self.unit)
        return strand

    def release(self, *_: object) -> None:
        if self.hold is not None:
            self.hold.release()


def finish_work() -> None:
    """Say that the current strand has done what it took on."""
    strand = current_strand()
    strand.origin = []
    scope.set(None)
    strand.hold_instead(None)
