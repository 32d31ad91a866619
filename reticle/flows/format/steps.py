"""The steps that a flow may hold. Each is a tool's name and its arguments, checked as strictly as a live call."""

from typing import Any, Callable, Dict, List, NamedTuple, Optional

from reticle.browser.mocks import parse_rules
from reticle.flows.format import claims, secrets
from reticle.page import navigation
from reticle.page.refs import is_ref
from reticle.page.steps import CLAIM_KEYS, STEP_KEYS, parse_step
from reticle.schema import Json, Key, brief, check, refuse
from reticle.verdict.claims import parse_claim
from reticle.verdict.targets import describe_target, parse_target

_FLAG, _NUMBER, _TEXT = Key("boolean"), Key("integer"), Key("string")
_SIDE = Key("integer", required=True, least=1)
_KEYS: Dict[str, Dict[str, Key]] = {
    "act": {**STEP_KEYS, **CLAIM_KEYS, "element": Key("object")},
    "assert": {
        "predicate": Key("object", required=True, aliases=("until",)),
        "timeout_ms": _NUMBER,
        "since": Key("any"),
    },
    "navigate": {"url": _TEXT, "reload": _FLAG, "hard": _FLAG, "back": _FLAG, "forward": _FLAG, "status": _NUMBER},
    "scroll_to": {"target": Key("object", required=True), "container": _TEXT, "maxScrolls": _NUMBER},
    "viewport": {"width": _SIDE, "height": _SIDE},
    "network_mock": {"mocks": Key("array", required=True, items="any")},
    "clock": {"freeze": _FLAG, "advanceMs": _NUMBER, "reset": _FLAG},
}
_TOOL = Key("string", required=True, choices=tuple(_KEYS))


class FlowStep(NamedTuple):
    number: int  # From 1. Opening the first page is step 0.
    fields: Json
    written: Optional[Json] = None  # The object in the file that it was read from.

    @property
    def tool(self) -> str:
        return str(self.fields["tool"])

    @property
    def tab(self) -> int:
        """0 is the flow's own page, and N the Nth tab that it opened."""
        return int(self.fields.get("tab", 0))

    @property
    def claim(self) -> Optional[Json]:
        return self.fields.get("until", self.fields.get("predicate"))

    def describe(self) -> str:
        fields = self.fields
        if self.tool == "act":
            target = describe_target(fields["target"]) if "target" in fields else brief(fields.get("args"))
            return f"{fields['action']} {target}"
        if self.tool == "navigate":
            return f"open {fields['url']}" if "url" in fields else directions(fields)[0]
        return f"{self.tool} {brief(self.claim or {key: fields[key] for key in fields if key != 'tool'}, 100)}"


def read_step(number: int, given: Any, written: Json) -> FlowStep:
    tool = check({"tool": given.get("tool")} if isinstance(given, dict) else given, {"tool": _TOOL}, "it")["tool"]
    fields = check(given, {"tool": _TOOL, **_KEYS[tool], "tab": _NUMBER, "note": _TEXT}, "it")
    secrets.check_placeholders(fields)
    if "target" in fields:
        fields["target"] = parse_target(fields["target"])
    _check_arguments(tool, with_cursors(fields, lambda since: _earlier_step(since, number)))
    return FlowStep(number, fields, written)


def with_cursors(fields: Json, change: Callable[[Any], Any]) -> Json:
    """Copy a step with `change` applied to its own `since`, and to each in its claim."""
    inner: Json = {
        key: claims.rewritten(fields[key], lambda node: claims.with_since(node, change))
        for key in ("until", "predicate")
        if key in fields
    }
    return {**claims.with_since(fields, change), **inner}


def directions(fields: Json) -> List[str]:
    asked = [key for key in ("url", "back", "forward") if fields.get(key)]
    return asked or ["reload"] * bool(fields.get("reload") or fields.get("hard"))


def _earlier_step(since: Any, number: int) -> int:
    step = since.get("step") if isinstance(since, dict) and len(since) == 1 else None
    if type(step) is not int or not 0 <= step <= number:
        raise refuse(f'"since" is {brief(since)}. In a flow it is {{"step": N}}, with N from 0 to {number}.')
    return step


def _check_arguments(tool: str, fields: Json) -> None:
    claim, named = None, [{"ref": fields.get("ref"), "scope": fields.get("container")}, fields.get("target")]
    if tool == "act":
        step = parse_step(fields)
        claim = step.claim
        named += [{"ref": step.args.get("toRef")}, step.args.get("to")]
        check(fields.get("element", {}), {"role": _TEXT, "name": _TEXT}, '"element"')
    elif tool == "assert":
        claim = parse_claim(fields["predicate"])
    elif tool == "network_mock":
        parse_rules(fields["mocks"])
    elif tool == "navigate" and len(directions(fields)) != 1:
        raise refuse('it needs one of "url", "reload", "back" and "forward".')
    elif "url" in fields:
        navigation.resolve(fields["url"], "http://localhost/")
    named += [keys for leaf in (claim.leaves() if claim else ()) for keys in (leaf.keys, leaf.keys.get("target"))]
    for keys in filter(None, named):
        if keys.get("ref") or is_ref(str(keys.get("scope"))):
            raise refuse("it holds a ref, which means nothing in another page. Name the element by test id or role.")
