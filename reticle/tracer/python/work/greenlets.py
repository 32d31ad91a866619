"""Follows a unit into the gevent greenlets that it spawns."""

import functools
import sys
from typing import Any, Callable

from .. import context, frames
from ..context import Handoff
from ..errors import report
from ..hooks import Observation, guarded, observed
from ..units import Hold, Unit
from . import idle


def patch(module: Any) -> None:
    module.Greenlet.add_spawn_callback(_on_spawn)


def watch(greenlet: Any, hold: Hold, starter: idle.Starter) -> None:
    loop = sys.modules["gevent"].get_hub().loop

    def read_wait() -> idle.Wait:
        stack = list(frames.outwards(greenlet.gr_frame))
        return stack, [(frame.f_code, frame.f_lasti) for frame in stack]

    def call_later(seconds: float, callback: Callable[[], None]) -> None:
        def fire() -> None:
            timer.close()
            callback()

        timer = loop.timer(seconds, ref=False)
        timer.start(fire)

    idle.Watch(hold, starter, read_wait, call_later)


@guarded
def _on_spawn(greenlet: Any) -> None:
    unit = context.current_unit()
    if unit is None:
        return
    handoff = Handoff(unit, "a greenlet")
    starter = idle.starter_of(frames.code_of(greenlet._run))

    def on_run(*_args: Any, **_kwargs: Any) -> Observation:
        handoff.take()
        _, error = yield None
        worked_for = context.current_unit()
        if error is not None and worked_for is not None:
            _report_unless_raised_again(error, worked_for)
        context.finish_work()

    greenlet._run = observed(greenlet._run, on_run)
    greenlet.rawlink(handoff.release)  # It may be killed before it runs.
    if handoff.hold is not None:
        watch(greenlet, handoff.hold, starter)


def _report_unless_raised_again(error: BaseException, unit: Unit) -> None:
    """Report a greenlet's exception at the unit's end, unless `get` has passed it to the project by then."""

    def check(depth: int) -> None:
        if len(frames.own_traceback(error.__traceback__)) == depth:
            report.uncaught(error, unit)

    unit.at_end(functools.partial(check, len(frames.own_traceback(error.__traceback__))))
