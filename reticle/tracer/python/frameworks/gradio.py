"""Gradio keeps its queue of events in a plain list, and answers a failed one by itself."""

import weakref
from typing import Any

from .. import context
from ..context import Handoff
from ..errors import report
from ..hooks import Observation, before, observe_async

_handoffs: "weakref.WeakKeyDictionary[Any, Handoff]" = weakref.WeakKeyDictionary()  # By event.


def patch_queue(module: Any) -> None:
    observe_async(module.Queue, "push", _on_push)
    observe_async(module.Queue, "process_events", _on_process)


def patch_errors(module: Any) -> None:
    before(module, "error_payload", lambda error, *_args, **_kwargs: report.uncaught(error))


def _on_push(queue: Any, *_args: Any, **_kwargs: Any) -> Observation:
    result, error = yield None
    unit = context.current_unit()
    if unit is not None and error is None:
        for events in queue.event_queue_per_concurrency_id.values():
            for event in events.queue:
                if event._id == result[1]:
                    _handoffs[event] = Handoff(unit, "an event in Gradio's queue")


def _on_process(_queue: Any, events: Any, *_args: Any, **_kwargs: Any) -> Observation:
    handoffs = [_handoffs.pop(event) for event in events if event in _handoffs]
    if len(events) == 1 and handoffs:
        handoffs[0].take()
    else:
        for handoff in handoffs:
            handoff.unit.add_gap("Gradio ran it in a batch with other events")
    yield None
    context.finish_work()
    for handoff in handoffs:
        handoff.release()
