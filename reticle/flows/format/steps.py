"""The steps that a flow may hold. Each is a command, checked as strictly as a live call."""

import re
from typing import Any, Callable, Mapping, NamedTuple, Optional

from reticle.base.schema import Json, Key, brief, check, convert, is_placeholder, refuse
from reticle.engine.command import Command
from reticle.engine.commands import COMMANDS
from reticle.flows.format import secrets, unique, written_claims
from reticle.flows.tabs import Seat

_TOOL = Key("string", required=True, choices=tuple(COMMANDS))
_OWN_KEYS = {"tool": _TOOL, "as": Key("string"), "tab": Key("integer"), "note": Key("string")}
CLAIM_KEYS = ("until", "predicate")


class FlowStep(NamedTuple):
    number: int  # From 1. Opening the first page is step 0.
    command: Command  # With placeholders in the place of secrets, and step numbers in that of cursors.
    seat: Seat
    fields: Json  # The command's keys, as the file has them.

    @property
    def claim(self) -> Optional[Json]:
        """As the file has it."""
        return next((self.fields[key] for key in CLAIM_KEYS if key in self.fields), None)

    def describe(self) -> str:
        what = f"assert {brief(self.claim, 100)}" if self.command.tool == "assert" else self.command.describe()
        return f"as {self.seat.user}, {what}" if self.seat.user else what

    def playable(self, cursors: Mapping[int, int], values: Mapping[str, str], texts: Mapping[str, str]) -> Command:
        """Return its command for one replay, given each step's cursor, the secrets, and the fresh unique texts."""
        fields = secrets.reveal(
            with_cursors(unique.replaced(self.fields, texts), lambda since: cursors[since["step"]]), values
        )
        return self.command.parse(fields, "it")


def read_step(number: int, given: Any) -> FlowStep:
    tool = check({"tool": convert(given, Key("object"), "it").get("tool")}, {"tool": _TOOL}, "it")["tool"]
    keys = {name: Key("any") if name == "since" else key for name, key in COMMANDS[tool].json_keys().items()}
    checked = check(given, {"tool": _TOOL, **keys, **_OWN_KEYS}, "it")
    secrets.check_placeholders(checked)
    fields = {name: value for name, value in checked.items() if name not in _OWN_KEYS}
    command = COMMANDS[tool].parse(with_cursors(fields, lambda since: _earlier_step(since, number)), "it")
    if any(target.has_ref for target in command.targets):
        raise refuse("it holds a ref, which means nothing in another page. Name the element by test id or role.")
    check_user_name(checked.get("as", ""))
    return FlowStep(number, command, Seat(checked.get("as", ""), checked.get("tab", 0)), fields)


def check_user_name(name: str) -> None:
    if name and not re.fullmatch(r"[^\W\d_][\w-]{0,39}", name):
        raise refuse(f"{brief(name)} cannot name a user. Give up to 40 letters, digits, - and _, with a letter first.")


def with_cursors(fields: Json, change: Callable[[Any], Any]) -> Json:
    """Copy a step with `change` applied to its own `since`, and to each in its claim."""

    def changed(node: Json) -> Json:
        return node if is_placeholder(node.get("since")) else {**node, "since": change(node["since"])}

    claims = {key: written_claims.rewritten(fields[key], changed) for key in CLAIM_KEYS if key in fields}
    return {**changed(fields), **claims}


def _earlier_step(since: Any, number: int) -> int:
    step = since.get("step") if isinstance(since, dict) and len(since) == 1 else None
    if type(step) is not int or not 0 <= step <= number:
        raise refuse(f'"since" is {brief(since)}. In a flow it is {{"step": N}}, with N from 0 to {number}.')
    return step
