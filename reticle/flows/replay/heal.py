"""Finds new targets for steps whose own have moved. It changes nothing else, and keeps only what a replay proves."""

import copy
import json
from pathlib import Path
from typing import Callable, List, Optional

from reticle import home
from reticle.errors import ReticleError
from reticle.flows.format import document, secrets, version1
from reticle.flows.format.document import Flow
from reticle.flows.replay.outcome import MOVED, FlowOutcome, StepOutcome
from reticle.redact import MASK
from reticle.schema import Json
from reticle.verdict.logic import YES


def heal(flow: Flow, path: Path, replay: Callable[[Flow], FlowOutcome], apply: bool) -> Json:
    """Without `apply`, no element is touched but those that the flow names."""
    saved = path.read_bytes()
    changes: List[Json] = []
    outcome = replay(flow)
    if outcome.is_error:
        raise ReticleError(outcome.code, outcome.because)
    while outcome.code == MOVED and outcome.failure and all(each["step"] != outcome.failure.number for each in changes):
        change = _proposal(flow, outcome.failure)
        if change is None:
            break
        changes.append(change)
        if not apply:
            return _told(outcome, changes, False, 'pass "apply": true to try it, and keep it if the claims then hold')
        if not any(step.claim for step in flow.steps[change["step"] - 1 :]):
            return _told(outcome, changes, False, "no claim comes after that step, so nothing could prove a new target")
        flow = _retargeted(flow, change["step"], change["to"])
        outcome = replay(flow)
    if not changes:
        return _told(
            outcome, changes, False, "nothing to heal" if outcome.verified == YES else "no new target mends this"
        )
    if outcome.verified != YES:
        return _told(outcome, changes, False, "the flow does not pass with the new target, so its file is unchanged")
    _write(flow, path, saved, changes)
    return _told(outcome, changes, True, f"{flow.file} was rewritten")


def _proposal(flow: Flow, failure: StepOutcome) -> Optional[Json]:
    step = flow.steps[failure.number - 1]
    for target in (candidate["target"] for candidate in failure.candidates):
        can_be_kept = MASK not in json.dumps(target) and (
            not document.is_version_1(flow.document) or version1.anchor_for(target)
        )
        if can_be_kept:
            return {"step": step.number, "from": step.fields["target"], "to": target}
    return None


def _retargeted(flow: Flow, number: int, target: Json) -> Flow:
    twin = document.parse(flow.name, flow.file, copy.deepcopy(flow.document))
    step = twin.steps[number - 1]
    assert step.written is not None
    if document.is_version_1(flow.document):
        # Such a file names a secret after its anchor, so the name is written out before the anchor changes.
        if MASK in json.dumps(step.written.get("args")):
            step.written["args"] = step.fields["args"]
        step.written["anchor"] = version1.anchor_for(target)
    else:
        step.written["target"] = secrets.map_text(target, lambda text, _: secrets.literal(text))
        if "name" in target:
            step.written.pop("element", None)
    return document.parse(twin.name, twin.file, twin.document)


def _write(flow: Flow, path: Path, saved: bytes, changes: List[Json]) -> None:
    by_hand = f"The flow passes with these changes; make them by hand: {json.dumps(changes, ensure_ascii=False)}"
    if path.read_bytes() != saved:
        raise ReticleError("flow_changed", f"{flow.file} was edited meanwhile. {by_hand}")
    try:
        json.loads(saved)
    except ValueError:
        raise ReticleError(
            "flow_has_comments", f"{flow.file} is not plain JSON, and would lose its comments. {by_hand}"
        ) from None
    home.write_atomically(path, document.dump(flow.document))


def _told(outcome: FlowOutcome, changes: List[Json], applied: bool, note: str) -> Json:
    told = {**outcome.to_json(), "pass": outcome.verified == YES, "applied": applied, "note": note}
    return {**told, **({"changes" if applied else "proposals": changes} if changes else {})}
