"""Tools that judge a claim with no action."""

from reticle.errors import ReticleError
from reticle.page.steps import DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS
from reticle.schema import Json, Key
from reticle.tools.registry import Call, tool
from reticle.verdict.claims import KINDS, STATES, parse_claim
from reticle.verdict.targets import TARGET_KEYS

_ARGS = {
    "predicate": Key("object", required=True, aliases=("until",)),
    "timeout_ms": Key("integer"),
    "since": Key("integer", "A cursor from an earlier result."),
}
_HINTS = (
    f"An element's state is {'|'.join(STATES)}. equals takes a value, or $gt, $lt, $contains, $length. count is exact. "
    'Example: {"kind":"element","query":{"role":"dialog"},"absent":true}'
)


def _grammar() -> str:
    """Each kind with its keys. An element's target keys are left to reticle_query."""
    flat = {"element": {*TARGET_KEYS, "by"}}
    return " ".join(
        f"{kind}{{{','.join(key for key in keys if key not in flat.get(kind, ()))}}}" for kind, keys in KINDS.items()
    )


@tool(_ARGS, read_only=True, more=f"{_grammar()}. {_HINTS}")
def assert_(call: Call) -> Json:
    """Judge a claim now, counting events since the last action or navigation.

    A predicate has a kind and that kind's keys:
    """
    return _judge(call, 0)


@tool(_ARGS, read_only=True)
def wait_for(call: Call) -> Json:
    """Like reticle_assert, but waits up to timeout_ms (4000) for the claim to hold."""
    return _judge(call, DEFAULT_TIMEOUT_MS)


def _judge(call: Call, default_ms: int) -> Json:
    from reticle.page import proving

    claim, since = parse_claim(call.args["predicate"]), call.args.get("since")
    try:
        page = call.page()
    except ReticleError as error:
        if error.code == "no_session" and (call.caller.lost or call.caller.workspace.loss):
            return proving.unknown(f"the page that the claim is about is gone: {error.message}")
        raise
    if call.caller.lost and not since:
        return proving.unknown(call.caller.lost)
    timeout_ms, recorder = min(call.args.get("timeout_ms", default_ms), MAX_TIMEOUT_MS), call.caller.workspace.recorder
    args = {**call.args, "timeout_ms": timeout_ms}
    return recorder.claim(
        page, args, call.deadline, lambda: proving.check(page, claim, timeout_ms, since, call.deadline)
    )
