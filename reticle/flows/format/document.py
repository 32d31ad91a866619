"""A flow as its file holds it: reading one of any version, and laying one out so that it reads well in a diff."""

import json
from typing import Any, List, NamedTuple, Sequence, Tuple

from reticle.base.errors import ReticleError
from reticle.base.schema import Json, Key, brief, convert, refuse
from reticle.compat.flows import Located, Today, steps_of
from reticle.flows.format import secrets, unique
from reticle.flows.format.steps import FlowStep, read_step
from reticle.verdict.predicates import KINDS

VERSION = 4
MAX_STEPS = 1000
MAX_USERS = 8
# The keys at the top that came with each version. In an older file they are the user's own, and are ignored.
_ADDED_IN = {"setup": 3, "unique": 3, "startAs": 4}
_WIDTH = 110
# Other keys are kept and ignored. These look like checks, so to ignore one would be to lose it.
_CLAIM_LIKE = ("expect", "until", "predicate", "assert", "success")


class Flow(NamedTuple):
    name: str
    file: str  # From the project folder.
    document: Json  # As the file has it.
    start: FlowStep
    steps: List[FlowStep]
    setup: Sequence[str] = ()
    unique: Sequence[str] = ()

    @property
    def claims(self) -> int:
        return sum(step.claim is not None for step in self.steps)

    @property
    def users(self) -> List[str]:
        """The one who opens the first page is first. The flow's own page has no name."""
        return list(dict.fromkeys(step.seat.user for step in (self.start, *self.steps)))

    @property
    def variables(self) -> List[str]:
        return secrets.variables_in([step.fields for step in (self.start, *self.steps)])


def parse(name: str, file: str, document: Any) -> Flow:
    """Check all of a flow, or say where in its file it is wrong."""
    try:
        current, located = _upgraded(document)
        steps = [_read(number, step) for number, step in enumerate(located, 1)]
        setup, texts = (convert(current.get(key) or [], Key("array"), f'"{key}"') for key in ("setup", "unique"))
        flow = Flow(name, file, document, _start(current), steps, setup, texts)
        unique.check(flow.unique, [step.fields for step in flow.steps])
        if len(flow.users) > MAX_USERS:
            raise refuse(f"it has more than {MAX_USERS} users. Split it.")
        return flow
    except ReticleError as error:
        raise ReticleError("bad_flow", f"{file}: {error.message}") from None
    except (RecursionError, OverflowError):
        raise ReticleError("bad_flow", f"{file}: a value is nested too deeply, or too large. Simplify it.") from None


def upgraded(document: Json) -> Json:
    """Return a flow of any version as one of today's, which says the same."""
    return _upgraded(document)[0]


def _upgraded(document: Any) -> Tuple[Json, List[Located]]:
    """Return it with its steps, each with its place in the file. No other code knows of older versions."""
    version = _checked_version(document)
    current = {
        f"{key}-ignored" if _ADDED_IN.get(key, 0) > version else key: value
        for key, value in document.items()
        if key != "success"
    }
    if version == 1:
        located = list(steps_of(document, Today(KINDS, secrets.with_variable_for_masks)))
    else:
        located = [Located(f"step {at}", step) for at, step in enumerate(document["steps"], 1)]
    return {**current, "version": VERSION, "steps": [step.fields for step in located]}, located


def dump(document: Json) -> bytes:
    # Half an emoji is not valid UTF-8, and its escape is valid JSON.
    return (_laid_out(document, 0, 0) + "\n").encode("utf-8", "backslashreplace")


def _checked_version(document: Any) -> int:
    if not isinstance(document, dict) or "version" not in document:
        raise refuse(f'it is not a flow, which is an object with "version": {VERSION} and "steps".')
    version = convert(document["version"], Key("integer", least=1), '"version"')
    if version > VERSION:
        raise refuse(f'"version" is {version}, and this reticle reads up to {VERSION}. Upgrade reticle.')
    if not isinstance(document.get("steps"), list):
        raise refuse(f'"steps" must be an array, not {brief(document.get("steps"))}.')
    if len(document["steps"]) > MAX_STEPS:
        raise refuse(f"it has more than {MAX_STEPS} steps. Split it.")
    for key in _CLAIM_LIKE:
        if key in document and (version, key) != (1, "success"):
            raise refuse(f'"{key}" is not read at the top of a version {version} flow. Put the claim in a step.')
    return int(version)


def _start(document: Json) -> FlowStep:
    """Return the step that opens the first page. With no startPath, the replay's own URL is opened as it is."""
    fields = {"tool": "navigate", "url": document.get("startPath") or "/", "status": document.get("startStatus")}
    return _read(0, Located('"startPath"', {**fields, "as": document.get("startAs")}))


def _read(number: int, located: Located) -> FlowStep:
    try:
        return read_step(number, located.fields)
    except ReticleError as error:
        raise refuse(f"{located.place}: {error.message}") from None


def _laid_out(value: Any, depth: int, used: int) -> str:
    """Return a value as JSON. A step has a line for each key. Deeper values stay on one line while they fit."""
    line = json.dumps(value, ensure_ascii=False)
    if not value or not isinstance(value, (dict, list)) or (depth > 2 and used + len(line) <= _WIDTH):
        return line
    indent = "  " * (depth + 1)
    if isinstance(value, list):
        brackets, entries = "[]", [(indent, item) for item in value]
    else:
        brackets, entries = "{}", [(f"{indent}{json.dumps(key, ensure_ascii=False)}: ", value[key]) for key in value]
    lines = ",\n".join(lead + _laid_out(item, depth + 1, len(lead)) for lead, item in entries)
    return f"{brackets[0]}\n{lines}\n{indent[2:]}{brackets[1]}"
