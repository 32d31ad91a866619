"""Follows a unit into the jobs that it gives to a ThreadPoolExecutor."""

import weakref
from typing import Any

from .. import context, frames
from ..context import Handoff
from ..errors import report
from ..hooks import Observation, before, guarded, observe, observed

_asked: "weakref.WeakSet[Any]" = weakref.WeakSet()  # The futures whose outcome someone has asked for.


def patch(module: Any) -> None:
    observe(module.ThreadPoolExecutor, "submit", _on_submit)
    for name in ("result", "exception", "_get_snapshot"):  # asyncio asks through the last, where there is one.
        if hasattr(module._base.Future, name):
            before(module._base.Future, name, lambda future, *_args, **_kwargs: _asked.add(future))


def _on_submit(*args: Any, **kwargs: Any) -> Observation:
    scope, unit = context.scope.get(), context.current_unit()
    if unit is None or len(args) < 2:
        return
    handoff = Handoff(unit, "an executor's job")

    def on_run(*_args: Any, **_kwargs: Any) -> Observation:
        context.current_strand().origin = handoff.origin
        context.scope.set(unit)
        yield None
        context.finish_work()

    @guarded
    def on_done(future: Any) -> None:
        error = future._exception
        if error is not None and frames.own_traceback(error.__traceback__):
            unit.at_end(lambda: None if future in _asked else report.uncaught(error, unit))
        handoff.release()

    job = observed(args[1], on_run)
    context.scope.set(None)  # The pool's threads and its queue are no part of the unit.
    future, error = yield (args[0], job, *args[2:]), kwargs
    context.scope.set(scope)
    if error is None:
        future.add_done_callback(on_done)
    else:
        handoff.release()
