"""Finds new targets for steps whose own have moved. It changes nothing else, and keeps only what a replay proves."""

import copy
import json
from pathlib import Path
from typing import Callable, List, NamedTuple, Optional

from reticle.base.errors import ReticleError
from reticle.base.record import Record, key
from reticle.files import jsonc, saving
from reticle.files.textfile import TextFile
from reticle.flows.format import document, secrets
from reticle.flows.format.document import Flow
from reticle.flows.replay.outcome import MOVED, OUT_OF_TIME, FlowOutcome, StepOutcome
from reticle.model.steps.target import Target
from reticle.model.verdict import YES
from reticle.redact import MASK


class Change(Record):
    step: int
    old: Target = key(name="from")
    new: Target = key(name="to")


class Healing(NamedTuple):
    outcome: FlowOutcome
    changes: List[Change]
    applied: bool
    note: str


def heal(flow: Flow, path: Path, replay: Callable[[Flow], FlowOutcome], apply: bool) -> Healing:
    """Propose new targets for a flow, and with `apply` keep those that a replay proves.

    Without `apply`, no element is touched but those that the flow names.
    """
    saved, version = path.read_bytes(), flow.document["version"]
    changes: List[Change] = []
    outcome = replay(flow)
    if outcome.is_error:
        raise ReticleError(outcome.code, outcome.because)
    while outcome.code == MOVED and outcome.failure and all(made.step != outcome.failure.number for made in changes):
        change = _proposal(flow, outcome.failure)
        if change is None:
            break
        changes.append(change)
        if not apply:
            return Healing(outcome, changes, False, 'pass "apply": true to try it, and keep it if the claims then hold')
        if not any(step.claim for step in flow.steps[change.step - 1 :]):
            return Healing(
                outcome, changes, False, "no claim comes after that step, so nothing could prove a new target"
            )
        flow = _retargeted(flow, change.step, change.new)
        outcome = replay(flow)
    if outcome.code == OUT_OF_TIME:
        by_hand = "; make the proposed changes by hand, and verify them" if changes else ""
        return Healing(outcome, changes, False, f"time ran out, so the file is unchanged{by_hand}")
    if not changes:
        return Healing(
            outcome, changes, False, "nothing to heal" if outcome.verified == YES else "no new target mends this"
        )
    if outcome.verified != YES:
        return Healing(outcome, changes, False, "the flow does not pass with the new target, so its file is unchanged")
    _write(flow, path, saved, changes)
    upgrade = "" if version == document.VERSION else f", and upgraded from version {version} to {document.VERSION}"
    return Healing(outcome, changes, True, f"{flow.file} was rewritten{upgrade}")


def _proposal(flow: Flow, failure: StepOutcome) -> Optional[Change]:
    command = flow.steps[failure.number - 1].command
    for target in (candidate.target for candidate in failure.candidates):
        if MASK not in json.dumps(target.to_json()):
            return Change(step=failure.number, old=command.targets[0], new=target)
    return None


def _retargeted(flow: Flow, number: int, target: Target) -> Flow:
    current = document.upgraded(copy.deepcopy(flow.document))
    step = current["steps"][number - 1]
    step["target"] = secrets.map_text(target.to_json(), lambda text, _: secrets.literal(text))
    if target.name is not None:
        step.pop("element", None)
    return document.parse(flow.name, flow.file, current)


def _write(flow: Flow, path: Path, saved: bytes, changes: List[Change]) -> None:
    edits = json.dumps([change.to_json() for change in changes], ensure_ascii=False)
    by_hand = f"The flow passes with these changes; make them by hand: {edits}"
    if path.read_bytes() != saved:
        raise ReticleError("flow_changed", f"{flow.file} was edited meanwhile. {by_hand}")
    file = TextFile.decode(saved, flow.file)
    try:
        text = jsonc.rewrite(file.text, flow.document)
    except ValueError as error:
        raise ReticleError("flow_has_comments", f"{flow.file} cannot be edited in place: {error}. {by_hand}") from None
    saving.replace(path, file.encode(text))
