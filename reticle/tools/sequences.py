"""Runs the steps of one call in a row, and sums up their results."""

import functools
from typing import Dict, List, Optional, Sequence

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.engine import late
from reticle.engine.commands.act import Act
from reticle.engine.runner import Failure, Runner
from reticle.model.result import Effects, Result
from reticle.model.verdict import Reason, Verdict
from reticle.tools.registry import Call
from reticle.tools.replies import Reply, StepFailed
from reticle.verdict.steps import not_judged, of_late_fault, of_sequence

_LEAST_STEP_SECONDS = 4


def run(call: Call, steps: Sequence[Act]) -> Reply:
    results: List[Result] = []
    runner = Runner()
    numbers: Dict[int, int] = {}  # Of each action's step.
    for number, step in enumerate(steps, 1):
        if call.deadline.left < _LEAST_STEP_SECONDS:
            cut_short = not_judged(f"time ran out before step {number}", f"send steps {number} to {len(steps)} again")
            return _failed(runner.held, results, steps) or _summary(cut_short, results, len(steps))
        try:
            result = call.run(step, functools.partial(runner.take, number, step))
        except ReticleError as error:
            if runner.held:
                break
            raise StepFailed(error, number, len(steps)) from None
        if result.failed:
            return _failed(runner.held or Failure(number, result), results, steps)
        results.append(result)
        numbers[call.pages[-1].window.action] = number
    return _failed(runner.held or _late_failure(call, numbers, results), results, steps) or _passed(results, steps)


def _late_failure(call: Call, numbers: Dict[int, int], results: List[Result]) -> Optional[Failure]:
    """Return the first step whose work went wrong while later ones were taken."""
    faults = late.take(call.pages[-1], call.deadline, among=numbers)
    if not faults:
        return None
    number, others = numbers[faults[0].action], [f"later, {fault.because}" for fault in faults[1:]]
    verdict = of_late_fault(faults[0].because, faults[0].source)._replace(notes=others)
    return Failure(number, results[number - 1].replace(verdict=verdict))


def _failed(failure: Optional[Failure], completed: List[Result], steps: Sequence[Act]) -> Json:
    """Return the reply for a step that failed, or nothing.

    If its failure was held in case of a retry, the steps after it count as completed.
    """
    if not failure or not failure.result.verdict:
        return {}
    number, verdict = failure.number, failure.result.verdict
    verdict = verdict._replace(reason=Reason(f"step {number}: {verdict.reason}"))
    completed = completed[:-1] if len(completed) == number else completed
    return {"since": failure.result.since, **_summary(verdict, completed, len(steps)), "step": number}


def _passed(results: List[Result], steps: Sequence[Act]) -> Json:
    proofs = [result.verdict for step, result in zip(steps, results) if step.claim and result.verdict]
    if not proofs:
        return {"ok": True, "completed": len(results), **_remarks(results)}
    return _summary(of_sequence(proofs), results, len(steps))


def _summary(verdict: Verdict, completed: List[Result], total: int) -> Json:
    return {**verdict.to_json(), "completed": len(completed), "of": total, **_remarks(completed)}


def _remarks(results: List[Result]) -> Json:
    """Return what each step caused, if it had no claim, and its notes."""
    told = []
    for number, result in enumerate(results, 1):
        caused = (result.effects or Effects()).replace(signals=(), pending=())
        notes = result.verdict.notes if result.verdict and not result.effects else result.notes
        caused = caused.replace(wrote=dict(result.rows) if result.rows and number < len(results) else caused.wrote)
        remark = {**caused.to_json(), **Result(notes=notes).to_json()}
        if remark:
            told.append({"step": number, **remark})
    return {**({"steps": told} if told else {}), **({"since": results[0].since} if results else {})}
