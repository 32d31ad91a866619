"""Follows a unit into the asyncio tasks and timers that it starts."""

import functools
import sys
import weakref
from typing import Any, List, Optional

from .. import context, frames
from ..context import Handoff
from ..effects import sockets
from ..errors import report
from ..hooks import Observation, guarded, observe, observed
from ..units import Hold, Unit
from . import idle

_CANCEL_CHECK_SECONDS = 0.05

_holds: "weakref.WeakKeyDictionary[Any, weakref.WeakSet[Hold]]" = weakref.WeakKeyDictionary()  # By event loop.


def patch_asyncio(module: Any) -> None:
    _patch_loop(module.BaseEventLoop)


def patch_uvloop(module: Any) -> None:
    _patch_loop(module.Loop)


def _patch_loop(loop_class: Any) -> None:
    observe(loop_class, "create_task", _on_create_task)
    observe(loop_class, "run_in_executor", _on_run_in_executor)
    observe(loop_class, "call_later", functools.partial(_on_timer, False))
    observe(loop_class, "call_at", functools.partial(_on_timer, True))
    observe(loop_class, "run_forever", _on_run)
    if sys.version_info < (3, 7):  # noqa: UP036
        observe(loop_class, "call_soon", _on_call_soon)
    sockets.patch_loop(loop_class)


def _on_call_soon(loop: Any, callback: Any, *args: Any) -> Observation:
    """Run a callback of the project's for its unit, as later Pythons do by themselves."""
    unit = context.current_unit()

    def on_run(*_args: Any) -> Observation:
        context.scope.set(unit)
        yield None
        context.scope.set(None)

    if unit is not None and frames.is_own(frames.code_of(callback)):
        yield (loop, observed(callback, on_run), *args), {}


def _on_run(loop: Any) -> Observation:
    """Release the holds of what a loop leaves undone when it stops."""
    if not loop.is_running():
        yield None
        for hold in list(_holds.pop(loop, ())):
            hold.release()


def _hold_while_running(loop: Any, hold: Optional[Hold]) -> None:
    if hold is not None:
        _holds.setdefault(loop, weakref.WeakSet()).add(hold)


def watch(task: Any, hold: Hold, starter: idle.Starter) -> None:
    """Release a hold when its task is done or idle."""

    def read_wait() -> idle.Wait:
        return _awaiting_frames(task), task._fut_waiter or object()

    _hold_while_running(task._loop, hold)
    scope = context.scope.get()
    context.scope.set(None)  # The callbacks copy the context.
    task.add_done_callback(lambda _: task._loop.call_soon(hold.release))  # After the app's own callbacks.
    idle.Watch(hold, starter, read_wait, task._loop.call_later)
    context.scope.set(scope)


def _on_create_task(_loop: Any, coro: Any, **_kwargs: Any) -> Observation:
    scope = context.scope.get()
    if scope is None:
        return
    unit = scope.unit
    context.scope.set(unit)  # The task stays with this message when its socket goes on to the next.
    task, error = yield None
    context.scope.set(scope)
    if error is not None or unit is None:
        return
    _report_if_never_retrieved(task, unit)
    if sys.version_info < (3, 7):  # noqa: UP036
        context.strand_of(task).variables.update(context.current_strand().variables, reticle_scope=unit)
    if not unit.has_ended:
        strand = context.strand_of(task)
        strand.origin = context.own_frames()
        hold = Hold(unit, "a task")
        strand.hold = strand.hold or hold  # An eager task has begun already.
        watch(task, hold, idle.starter_of(getattr(coro, "cr_code", None)))


def _on_run_in_executor(loop: Any, *_args: Any, **_kwargs: Any) -> Observation:
    unit = context.current_unit()
    if unit is not None and frames.is_called_by_project():
        future, error = yield None
        if error is None:
            _report_if_never_retrieved(future, unit)
            hold = Hold(unit, "an executor's job")
            _hold_while_running(loop, hold)
            future.add_done_callback(hold.release)


def _report_if_never_retrieved(future: Any, unit: Unit) -> None:
    """Report a failure that nothing has asked for by the unit's end. asyncio would wait for the garbage collector."""

    def check() -> None:
        if future._log_traceback and frames.own_traceback(future._exception.__traceback__):
            report.uncaught(future._exception, unit)

    @guarded
    def on_done(_future: Any) -> None:
        if future._log_traceback and unit.has_ended:
            future._loop.call_later(_CANCEL_CHECK_SECONDS, guarded(check))
        elif future._log_traceback:
            unit.at_end(check)

    future.add_done_callback(on_done)


def _on_timer(is_absolute: bool, *args: Any, **kwargs: Any) -> Observation:
    unit = context.current_unit()
    if unit is None or len(args) < 3:
        return
    loop, when, callback = args[:3]
    code = frames.code_of(callback)
    setter = next(frames.outwards(sys._getframe()), None)
    is_own = frames.is_own(code) or (setter is not None and frames.is_own(setter.f_code))
    if not is_own or (code is not None and frames.is_tracer(code)):
        return
    seconds = when - loop.time() if is_absolute else when
    repeats = any(frame.f_code is code for frame in frames.outwards(setter))
    handoff = Handoff(unit, "a timer", is_awaited=seconds <= idle.LONGEST_TIMER_SECONDS and not repeats)

    def on_run(*_args: Any) -> Observation:
        handoff.take()
        _, error = yield None
        report.uncaught(error)
        context.finish_work()

    timer, error = yield (loop, when, observed(callback, on_run), *args[3:]), kwargs
    if error is None:
        _hold_while_running(loop, handoff.hold)
        _release_if_cancelled(loop, timer, handoff.hold)
    else:
        handoff.release()


@guarded
def _release_if_cancelled(loop: Any, timer: Any, hold: Optional[Hold]) -> None:
    if hold is None or not hold.is_held:
        return
    if timer.cancelled() if hasattr(timer, "cancelled") else timer._cancelled:
        hold.release()
    else:
        loop.call_later(_CANCEL_CHECK_SECONDS, _release_if_cancelled, loop, timer, hold)


def _awaiting_frames(task: Any) -> List[Any]:
    """Return the frames of the coroutines that a task is suspended in, innermost first."""
    found = []
    awaited = task._coro
    while awaited is not None:
        frame = getattr(awaited, "cr_frame", None) or getattr(awaited, "gi_frame", None)
        if frame is not None and not frames.is_tracer(frame.f_code):
            found.append(frame)
        awaited = getattr(awaited, "cr_await", None) or getattr(awaited, "gi_yieldfrom", None)
    return found[::-1]
