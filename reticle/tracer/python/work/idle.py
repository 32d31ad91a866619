"""Decides when a task or a greenlet that has not finished no longer keeps its unit open.

A library's task may be about to run the project's handler, or may be a pool's keeper that never will. So it holds its
unit at first, and lets go once it waits with none of the project's code on its stack while the unit is doing nothing.
"""

import enum
import functools
from types import CodeType, FrameType
from typing import Any, Callable, List, Optional, Set, Tuple

from .. import frames
from ..hooks import guarded
from ..units import Hold

LONGEST_TIMER_SECONDS = 30
_FIRST_CHECK_SECONDS = 0.005
_CHECK_SECONDS = 0.025
_IDLE_WAITS = {"sleep", "wait", "get"}  # In the standard library.

works_for_project: Set[CodeType] = set()  # A library's code that is known to go on to run the project's.

# The frames of a strand that waits, innermost first, and something that is the same as long as that wait lasts.
Wait = Tuple[List[FrameType], object]


@functools.lru_cache(maxsize=1024)
def _loops_and_returns(code: CodeType) -> Tuple[bool, bool]:
    """Return whether code has a loop, and whether it can return."""
    import dis

    instructions = list(dis.get_instructions(code))
    loops = any(
        "JUMP" in step.opname and "NO_INTERRUPT" not in step.opname and step.argval <= step.offset
        for step in instructions
    )
    return loops, any(step.opname in ("RETURN_VALUE", "RETURN_CONST") for step in instructions)


def has_loop(code: CodeType) -> bool:
    return _loops_and_returns(code)[0]


def is_endless(code: Optional[CodeType]) -> bool:
    """Return whether code is a loop with no way out, such as a poller's."""
    return code is not None and _loops_and_returns(code) == (True, False)


class Starter(enum.Enum):
    """Who gave a strand its work."""

    LIBRARY = 1
    PROJECT = 2
    QUEUE = 3  # Its loop may be endless, but its job is not.


class Watch:
    """Looks at a strand from its own event loop, until its hold is released."""

    def __init__(
        self,
        hold: Hold,
        starter: Starter,
        read_wait: Callable[[], Wait],
        call_later: Callable[[float, Callable[[], None]], Any],
    ) -> None:
        self._hold = hold
        self._starter = starter
        self._read_wait = read_wait
        self._call_later = call_later
        self._idle_in: object = None  # The wait in which it was last seen, if the whole unit was idle then.
        call_later(_FIRST_CHECK_SECONDS, self._check)

    @guarded
    def _check(self) -> None:
        if not self._hold.is_held:
            return
        stack, wait = self._read_wait()
        waits_in = stack[0].f_code.co_name if stack and frames.is_standard(stack[0].f_code) else None
        sleeps_long = waits_in == "sleep" and stack[0].f_locals.get("delay", 0) > LONGEST_TIMER_SECONDS
        self._hold.set_idle(sleeps_long or not self._is_working(stack))
        if not self._hold.unit.is_idle:
            self._idle_in = None
        elif waits_in in _IDLE_WAITS or wait == self._idle_in:
            self._hold.release()
            return
        else:  # What it waits for may have just finished.
            self._idle_in = wait
        self._call_later(_CHECK_SECONDS, self._check)

    def _is_working(self, stack: List[FrameType]) -> bool:
        own = [frame.f_code for frame in stack if frames.is_own(frame.f_code) or frame.f_code in works_for_project]
        if own:
            return self._starter is Starter.QUEUE or not is_endless(own[0])
        return self._starter is Starter.PROJECT


def starter_of(code: Optional[CodeType]) -> Starter:
    """Return who is starting a strand that will run this code."""
    return Starter.PROJECT if frames.is_own(code) or frames.is_called_by_project() else Starter.LIBRARY
