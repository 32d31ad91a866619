"""Streamlit shows a script's exception in the page, and may give a rerun to a thread that is running already."""

import weakref
from typing import Any

from .. import context
from ..context import Handoff
from ..errors import report
from ..hooks import Observation, before, observe

_handoffs: "weakref.WeakKeyDictionary[Any, Handoff]" = weakref.WeakKeyDictionary()  # By the runner's requests.


def patch_errors(module: Any) -> None:
    for name in ("handle_user_script_exception", "handle_uncaught_app_exception"):
        if hasattr(module, name):
            before(module, name, lambda error, *_args, **_kwargs: report.uncaught(error))


def patch_reruns(module: Any) -> None:
    observe(module.ScriptRequests, "request_rerun", _on_request)
    observe(module.ScriptRequests, "on_scriptrunner_ready", _on_take)
    observe(module.ScriptRequests, "on_scriptrunner_yield", _on_take)


def _on_request(requests: Any, *_args: Any, **_kwargs: Any) -> Observation:
    unit = context.current_unit()
    if unit is None:
        return
    replaced = _handoffs.get(requests)
    if replaced is not None and replaced.unit is not unit:
        replaced.unit.add_gap("Streamlit merged its rerun with a later one")
    handoff = _handoffs[requests] = Handoff(unit, "a rerun of the script")
    is_accepted, _ = yield None
    if not is_accepted:
        handoff.release()


def _on_take(requests: Any) -> Observation:
    request, _ = yield None
    if request is not None and requests in _handoffs:
        handoff = _handoffs.pop(requests)
        if request.type.name == "RERUN":
            handoff.take()
        else:
            handoff.release()
