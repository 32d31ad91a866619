"""A step as an agent asks for it: a target, an action with its arguments, and perhaps a claim."""

from typing import Dict, NamedTuple, Optional, Sequence

from reticle.schema import Json, Key, check, refuse
from reticle.verdict.claims import Claim, parse_claim
from reticle.verdict.targets import parse_target

DEFAULT_TIMEOUT_MS = 4000
MAX_TIMEOUT_MS = 50_000

_POINTER = ("visible", "enabled", "still", "hit")
_KEYBOARD = ("visible", "enabled", "editable", "hit")
_MODIFIERS = Key("array")
_CLICK = {
    "button": Key("string", choices=("left", "middle", "right")),
    "modifiers": _MODIFIERS,
    "holdMs": Key("integer"),
}
DIALOG_KEYS = {"dialog": Key("string", choices=("accept", "dismiss")), "promptText": Key("string")}
_ANY_ACTION = {**DIALOG_KEYS, "confirmDangerous": Key("any"), "native": Key("any")}


class Action(NamedTuple):
    needs: Sequence[str]  # What must be so of the target first.
    args: Dict[str, Key] = {}  # noqa: RUF012
    on_field: bool = False  # Whether a label or a wrapper stands for its control.


ACTIONS = {
    "click": Action(_POINTER, _CLICK),
    "dblclick": Action(_POINTER, _CLICK),
    "hover": Action(("visible", "still", "hit")),
    "focus": Action(("visible", "enabled"), on_field=True),
    "blur": Action((), on_field=True),
    "fill": Action(_KEYBOARD, {"value": Key("string", required=True, aliases=("text",))}, on_field=True),
    "type": Action(_KEYBOARD, {"text": Key("string", required=True, aliases=("value",))}, on_field=True),
    "clear": Action(_KEYBOARD, on_field=True),
    "select": Action(_POINTER, {"value": Key("any", required=True)}, on_field=True),
    "check": Action(_POINTER, on_field=True),
    "uncheck": Action(_POINTER, on_field=True),
    "submit": Action(("visible", "enabled")),
    "press": Action(
        ("visible", "enabled"),
        {"text": Key("string", required=True, aliases=("key",)), "modifiers": _MODIFIERS},
        on_field=True,
    ),
    "upload": Action((), {"path": Key("any"), "name": Key("string"), "content": Key("string"), "type": Key("string")}),
    "scrollIntoView": Action(("visible",)),
    "drag": Action(_POINTER, {"toRef": Key("string"), "to": Key("object")}),
}

STEP_KEYS = {
    "ref": Key("string"),
    "target": Key("object", "As in reticle_query."),
    "action": Key("string", required=True, choices=tuple(ACTIONS)),
    "args": Key("object"),
}
CLAIM_KEYS = {
    "until": Key("object", "The claim: a predicate, as in reticle_assert.", aliases=("predicate",)),
    "timeout_ms": Key("integer"),
}


class Step(NamedTuple):
    target: Optional[Json]  # A key may be pressed with no target.
    action: str
    args: Json
    claim: Optional[Claim] = None
    timeout_ms: int = DEFAULT_TIMEOUT_MS
    claimed: Optional[Json] = None  # The claim as it was written, for a flow to keep.


def parse_step(fields: Json) -> Step:
    """Read arguments that have been checked against STEP_KEYS and CLAIM_KEYS."""
    action = fields["action"]
    if "ref" in fields and "target" in fields:
        raise refuse('both "ref" and "target" are given. Keep one.')
    if "ref" not in fields and "target" not in fields and action != "press":
        raise refuse(
            f'{action} needs a "ref" from a snapshot, or a "target" such as {{"role": "button", "name": "Save"}}.'
        )
    target = (
        {"ref": fields["ref"]} if "ref" in fields else parse_target(fields["target"]) if "target" in fields else None
    )
    args = check(fields.get("args", {}), {**ACTIONS[action].args, **_ANY_ACTION}, f"the args of {action}")
    claim = parse_claim(fields["until"], "until") if "until" in fields else None
    return Step(
        target,
        action,
        args,
        claim,
        min(fields.get("timeout_ms", DEFAULT_TIMEOUT_MS), MAX_TIMEOUT_MS),
        fields.get("until"),
    )
