"""Runs a tool within its time."""

import json
from typing import Any

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.schema import Json, non_empty
from reticle.engine import late
from reticle.files import saving
from reticle.host import log
from reticle.tools import gate
from reticle.tools.registry import Call, all_tools, lookup
from reticle.workspace import Caller


def call(caller: Caller, name: str, arguments: Any, seconds: float) -> Json:
    advice = "Look at the page before trying again."
    overrun = ReticleError("timeout", f"{name} did not finish in {seconds:.0f} s, and its outcome is unknown. {advice}")
    under_way = Call(caller, None, Deadline(seconds - 0.5), [])
    redactor = caller.workspace.server.redactor  # It knows what each page does.
    try:
        with gevent.Timeout(seconds, overrun):
            return gate.success(lookup(name).invoke(under_way, arguments), _extra_keys(under_way), redactor)
    except ReticleError as error:
        return gate.failure(
            error, {} if error.code == "app_failed" else _extra_keys(under_way, has_failed=True), redactor
        )
    except OSError as error:
        return gate.failure(saving.failure(error), {}, redactor)
    except Exception as error:
        log.crash(name)
        fault = f"{name} failed with {type(error).__name__}, which is a fault in reticle."
        return gate.failure(ReticleError("internal", f"{fault} reticle doctor shows the trace."), {}, redactor)


def _extra_keys(call: Call, has_failed: bool = False) -> Json:
    """Return what the reply must tell of its page and of the app's server, whatever was asked."""
    caller = call.caller
    told = non_empty(app=caller.workspace.server.describe_death(), daemon=caller.take_notice())
    if not call.pages:
        return told
    page = call.pages[-1]
    is_heard = not (has_failed and page.is_held)  # A program may catch the error, and the fault would go with it.
    faults = late.take(page, call.deadline) if is_heard and page.actor in (None, caller.agent) else []
    for fault in faults:
        caller.recorder.note_late_fault(page, fault.action, fault.because)
    unrestored = list(page.channel.take_unrestored())
    return {**non_empty(late=[fault.to_json() for fault in faults]), **told, **non_empty(storageState=unrestored)}


def built_catalog() -> bytes:
    """Return what `catalog.json` must hold: a line for each listed tool, and each tool's topic and read-only calls."""
    tools = all_tools()
    listed = ",\n".join(json.dumps(tool.definition(is_brief=True)) for tool in tools if tool.listed)
    topics = json.dumps({tool.name: tool.topic for tool in tools}, indent=0)
    read_only = json.dumps({tool.name: tool.read_only for tool in tools}, indent=0)
    return f'{{"listed": [\n{listed}\n],\n"topics": {topics},\n"readOnly": {read_only}}}\n'.encode()
