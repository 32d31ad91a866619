"""Tools that judge a claim with no action."""

from reticle.base.errors import ReticleError
from reticle.engine.commands.assertion import Assert
from reticle.model.result import Result
from reticle.model.steps.step import DEFAULT_TIMEOUT_MS
from reticle.tools.registry import Call, tool
from reticle.tools.replies import Reply, of_result
from reticle.verdict.predicates import KINDS
from reticle.verdict.predicates.element import FLAT_KEYS, STATES
from reticle.verdict.steps import not_judged

_HINTS = (
    f"An element's state is {'|'.join(STATES)}. equals takes a value, or $gt, $lt, $contains, $length. count is exact. "
    'A text, count or value may be {"$from":{store,path}} or {"$from":{urlContains,path}}. '
    'Example: {"kind":"element","query":{"role":"dialog"},"absent":true}'
)


def _grammar() -> str:
    """Return each kind with its keys. An element's target keys are left to reticle_query."""
    keys = {
        kind: claim.json_keys(["since", *(FLAT_KEYS if kind == "element" else ())]) for kind, claim in KINDS.items()
    }
    return " ".join(f"{kind}{{{','.join(names)}}}" for kind, names in keys.items())


@tool(read_only=True, more=f"{_grammar()}. {_HINTS}")
def assert_(call: Call, args: Assert) -> Reply:
    """Judge a claim now, counting events since the last action or navigation.

    A predicate has a kind and that kind's keys:
    """
    return of_result(_judge(call, args, 0))


@tool(read_only=True, rare=("since",))
def wait_for(call: Call, args: Assert) -> Reply:
    """Like reticle_assert, but waits up to timeout_ms (4000) for the claim to hold."""
    return of_result(_judge(call, args, DEFAULT_TIMEOUT_MS))


def _judge(call: Call, command: Assert, default_ms: int) -> Result:
    try:
        page = call.page()
    except ReticleError as error:
        if error.code == "no_session" and (call.caller.unavailable or call.caller.workspace.loss):
            return _unknown(f"the page that the claim is about is gone: {error.message}")
        raise
    if call.caller.unavailable and not command.since:
        return _unknown(call.caller.unavailable)
    if command.timeout_ms is None:
        command = command.replace(timeout_ms=default_ms)
    return call.run(command, command.run, page)


def _unknown(fact: str) -> Result:
    return Result(verdict=not_judged(fact), since=0)
