"""Carries a unit through a queue, along with the item that it put there.

A worker is a strand that takes items in a loop. It works for an item's unit until it comes back for the next.
Any other taker keeps its own unit, as a queue may also be a pool of connections or a way to pass back a result.
"""

import collections
import sys
import weakref
from typing import Any, Deque, Dict, Optional

from .. import context, frames
from ..context import Handoff
from ..hooks import Observation, before, lookalike, observe, observe_async
from ..units import Hold
from . import idle

_MOST_ITEMS = 10_000  # That are followed in one queue.
_WHAT = "a job in a queue"


class _QueueState:
    """What is known of one queue."""

    def __init__(self) -> None:
        self.workers: weakref.WeakSet[context.Strand] = weakref.WeakSet()
        self.handoffs: Dict[int, Deque[Handoff]] = {}  # By the item's id.

    def pop(self, item: object) -> Optional[Handoff]:
        waiting = self.handoffs.get(id(item))
        handoff = waiting.popleft() if waiting else None
        if not waiting:
            self.handoffs.pop(id(item), None)
        return handoff


_states: "weakref.WeakKeyDictionary[Any, _QueueState]" = weakref.WeakKeyDictionary()


def patch_queue(module: Any) -> None:
    observe(module.Queue, "put", _on_put)
    observe(module.Queue, "get", _on_get)
    before(module.Queue, "task_done", _on_task_done)
    if hasattr(module, "SimpleQueue"):
        module.SimpleQueue = lookalike(module.SimpleQueue)
        for name, observer in (("put", _on_put), ("put_nowait", _on_put), ("get", _on_get), ("get_nowait", _on_get)):
            observe(module.SimpleQueue, name, observer)


def patch_asyncio(module: Any) -> None:
    observe(module.Queue, "put_nowait", _on_put)
    observe_async(module.Queue, "get", _on_wait)
    observe(module.Queue, "get_nowait", _on_get)  # `get` ends in this.
    before(module.Queue, "task_done", _on_task_done)


def _state_of(queue: Any) -> Optional[_QueueState]:
    kind: Any = type(queue)
    if kind.__name__ == "LifoQueue" or kind.__hash__ is not object.__hash__:  # A stack is a pool.
        return None
    return _states.get(queue) or _states.setdefault(queue, _QueueState())


def _on_put(queue: Any, item: object, *_args: Any, **_kwargs: Any) -> Observation:
    unit = context.current_unit()
    state = _state_of(queue) if unit is not None and not unit.has_ended else None
    if unit is None or state is None:
        return
    if len(state.handoffs) >= _MOST_ITEMS or len(state.handoffs.get(id(item), ())) >= _MOST_ITEMS:
        unit.add_gap("it put more items in a queue than are followed")
        return
    handoff = Handoff(unit, _WHAT, is_awaited=any(worker.queue == id(queue) for worker in state.workers))
    state.handoffs.setdefault(id(item), collections.deque()).append(handoff)
    _, error = yield None
    if error is not None:
        state.handoffs[id(item)].remove(handoff)
        handoff.release()


def _on_wait(queue: Any) -> Observation:
    _register_worker(queue)
    yield from ()


def _on_get(queue: Any, *_args: Any, **_kwargs: Any) -> Observation:
    is_worker = _register_worker(queue)
    item, error = yield None
    state = _state_of(queue)
    handoff = state.pop(item) if state is not None and error is None else None
    if handoff is None:
        return
    if not is_worker:
        handoff.release()
        return
    hold = handoff.hold = handoff.hold or Hold(handoff.unit, _WHAT)
    handoff.take()
    if context.current_task() is not None:
        from . import tasks

        tasks.watch(context.current_task(), hold, idle.Starter.QUEUE)


def _on_task_done(queue: Any) -> None:
    strand = context.current_strand()
    if strand.queue == id(queue) and frames.is_called_by_project():
        strand.hold_instead(None)


def _register_worker(queue: Any) -> bool:
    """Return whether the strand that asks for an item is the queue's worker. If so, its last job is done."""
    strand = context.current_strand()
    if strand.queue is None and not strand.is_server:
        state = _state_of(queue)
        if state is not None and _is_in_worker_loop():
            strand.queue = id(queue)
            state.workers.add(strand)
            _hold_waiting_items(state)
    if strand.queue != id(queue):
        return False
    context.finish_work()
    return True


def _hold_waiting_items(state: _QueueState) -> None:
    """Hold the units of the items that were put before the queue had a worker."""
    for waiting in list(state.handoffs.values()):
        for handoff in list(waiting):
            handoff.hold = handoff.hold or Hold(handoff.unit, _WHAT)


def _is_in_worker_loop() -> bool:
    """Return whether the taker is a loop that is not itself a step of the project's work for some unit."""
    callers = [frame.f_code for frame in frames.outwards(sys._getframe())]
    while callers and frames.is_standard(callers[0]):
        del callers[0]
    if not callers or not idle.has_loop(callers[0]):
        return False
    return context.current_unit() is None or not any(frames.is_own(code) for code in callers[1:])
