"""Follows a unit into the threads that it starts, timers included."""

import sys
from types import FrameType
from typing import Any, Optional

from .. import context, frames
from ..context import Handoff
from ..errors import report
from ..hooks import Observation, observe, observed
from ..units import Hold
from . import greenlets, idle

_BLOCKING_CALLS = {"sleep", "select", "poll", "control", "accept", "recv", "recv_into", "recvfrom", "read_events"}


def patch(threading: Any) -> None:
    def on_start(thread: Any) -> Observation:
        scope, unit = context.scope.get(), context.current_unit()
        is_timer = isinstance(thread, threading.Timer)
        target = thread.function if is_timer else getattr(thread, "_target", None) or thread.run
        if is_timer and _is_interval(thread, threading):
            handoff = Handoff(unit, "a timer", is_awaited=False) if unit else None
        else:
            handoff = Handoff(unit, "a timer" if is_timer else "a thread") if unit else None
        restore = _carry(thread, handoff, target)
        context.scope.set(None)  # gevent starts a greenlet for the thread, which must not count a second time.
        _, error = yield None
        context.scope.set(scope)
        if error is not None:
            restore()

    observe(threading.Thread, "start", on_start)


def _is_interval(timer: Any, threading: Any) -> bool:
    """Return whether a timer is a long one, or repeats the timer that starts it."""
    running = threading.current_thread()
    repeats = isinstance(running, threading.Timer) and frames.code_of(running.function) is frames.code_of(
        timer.function
    )
    return repeats or timer.interval is None or timer.interval > idle.LONGEST_TIMER_SECONDS


def _carry(thread: Any, handoff: Optional[Handoff], target: Any) -> Any:
    """Have a thread run for a unit. Return what takes that back."""
    code = frames.code_of(target)
    starter = idle.starter_of(code) if handoff is not None else idle.Starter.LIBRARY
    previous = vars(thread).get("run")

    def restore() -> None:
        vars(thread).pop("run", None)
        if previous is not None:
            thread.run = previous

    def on_run() -> Observation:
        restore()
        if handoff is not None:
            handoff.take()
        if handoff is not None and handoff.hold is not None:
            if context.current_greenlet() is not None:
                greenlets.watch(context.current_greenlet(), handoff.hold, starter)
            elif starter is idle.Starter.LIBRARY or idle.is_endless(code):
                _ThreadProfiler(handoff.hold, may_run_project=starter is idle.Starter.LIBRARY).start()
        _, error = yield None
        report.uncaught(error)
        context.finish_work()

    vars(thread)["run"] = observed(thread.run, on_run)
    return restore


class _ThreadProfiler:
    """Profiles a library's thread until it runs the project's code, and is waited for, or blocks, and is not."""

    def __init__(self, hold: Hold, may_run_project: bool) -> None:
        self._hold = hold
        self._may_run_project = may_run_project

    def start(self) -> None:
        if sys.getprofile() is None:
            sys.setprofile(self._on_event)
        else:
            self._hold.unit.add_gap("a profiler kept one of its threads from being followed")
            self._hold.release()

    def _on_event(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call":
            if not self._hold.is_held or (self._may_run_project and frames.is_own(frame.f_code)):
                sys.setprofile(None)
        elif event == "c_call" and _blocks(frame, getattr(function, "__name__", "")):
            sys.setprofile(None)
            self._hold.release()


def _blocks(frame: FrameType, function: str) -> bool:
    if function != "acquire":
        return function in _BLOCKING_CALLS
    # The wait of a Condition or an Event. Those for a thread's start or a job's result are short.
    waiters = [caller.f_code.co_name for caller in frames.outwards(frame) if frames.is_standard(caller.f_code)]
    return frame.f_code.co_name == "wait" and not {"start", "result"} & set(waiters[:3])
